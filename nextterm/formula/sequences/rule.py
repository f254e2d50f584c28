"""The rule that a formula gives the terms, and the exact check of one against all of them."""

import math
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from nextterm.classics import OutOfReach
from nextterm.core import Language, Rule, Terms
from nextterm.formula.sequences.nodes import MOST_BITS, Context, Least, Term, point, reindexed
from nextterm.rules.arithmetic.expressions import Expression
from nextterm.rules.arithmetic.formulas import definition_of_a, from_index
from nextterm.rules.arithmetic.programs import glossary, program
from nextterm.rules.notation import initial_values, shifted
from nextterm.rules.programs import recurrence_program

CHECKING_STEPS = 30_000
STEPS_A_TERM = 30_000
MOST_EXTENDING_STEPS = 2_000_000

_TABLE = {
    "python": "def T(n, k):\n    return int({body})\n\n\ndef cell(i):\n"
    "    n = (math.isqrt(8 * i + 1) - 1) // 2\n    return T(n, i - n * (n + 1) // 2)\n\n\n",
    "pari": "T(n, k) = {body};\ncell(i) = my(n = (sqrtint(8*i + 1) - 1)\\2); T(n, i - n*(n+1)/2);\n",
}


def value_at(expression: Expression, position: int, context: Context, is_table: bool) -> int | None:
    """The term at a position from 0, if it is defined and in reach."""
    n, k = context.start + position, 0
    if is_table:
        n = (math.isqrt(8 * position + 1) - 1) // 2
        k = position - n * (n + 1) // 2
    try:
        return int(expression.at(point(n, k, context)))
    except OutOfReach:
        return None


@dataclass(frozen=True)
class SequenceFormula(Rule):
    """The expression gives all but the first `given` terms. For it, the first term has the index `start`."""

    expression: Expression
    start: int
    terms: Terms
    given: int
    is_table: bool = False

    def stream(self, count: int, steps: int = sys.maxsize) -> Iterator[int]:
        context = Context(list(self.terms), self.start, min(STEPS_A_TERM * count, steps))
        for position in range(len(self.terms), len(self.terms) + count):
            if (value := value_at(self.expression, position, context, self.is_table)) is None:
                return
            context.terms.append(value)
            yield value
            if value.bit_length() > 10 * MOST_BITS:
                return

    def extend(self, count: int) -> list[int]:
        return list(self.stream(count, MOST_EXTENDING_STEPS))

    @property
    def is_recursive(self) -> bool:
        parts = self.expression.parts()
        return any(isinstance(part, Term) or (isinstance(part, Least) and part.unused) for part in parts)

    def _for(self, offset: int) -> Expression:
        return reindexed(self.expression, 0 if self.is_table else self.start - offset)

    def describe(self, offset: int = 0) -> str:
        text, head, names = (
            self._for(offset).write("text"),
            self.terms[: self.given],
            glossary([self.expression]),
        )
        if self.is_table:
            since = f" from a({offset + self.given}) on" if head else ""
            return f"Triangle read by rows{since}: T(n,k) = {text} for 0 <= k <= n{names}"
        ending = initial_values(head, offset) if self.is_recursive else from_index(head, offset)
        return f"a(n) = {text}{ending}{names}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        if language == "loda":
            return None
        body, head = self._for(offset).write(language), self.terms[: self.given]
        whole = f"int({body})" if language == "python" else body  # a condition gives a bool
        if self.is_table:
            cell = f"cell({shifted('n', -offset)})"
            main = _TABLE[language].format(body=body) + definition_of_a(language, head, offset, cell)
        elif self.is_recursive:
            main = (recurrence_program(language, head, whole, offset) or "").rstrip()
        else:
            main = definition_of_a(language, head, offset, whole)
        return program(language, [self.expression], main)

    def row_lengths(self, count: int) -> list[int] | None:
        return list(range(1, (math.isqrt(8 * count - 7) + 3) // 2)) if self.is_table and count else None


def checked(expression: Expression, start: int, terms: Terms, is_table: bool) -> SequenceFormula | None:
    """The rule, if the expression gives all the terms but a few at the beginning."""
    given, context = min(3 + (len(terms) >= 40), len(terms) // 4), Context(list(terms), start, CHECKING_STEPS)

    def holds(position: int) -> bool:
        return value_at(expression, position, context, is_table) == terms[position]

    # A formula that only looks right mostly fails on the last terms.
    if not all(map(holds, [len(terms) - 1, len(terms) - 2, *range(given, len(terms) - 2)])):
        return None
    while given and holds(given - 1):
        given -= 1
    return SequenceFormula(expression, start, terms, given, is_table)
