"""The rule that a(n) is an expression in n, and the fitting of one to the terms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from nextterm.classics import OutOfReach
from nextterm.core import Candidate, Language, Terms
from nextterm.rules.arithmetic.expressions import Call, Expression
from nextterm.rules.arithmetic.functions import DECIMAL
from nextterm.rules.arithmetic.loda import in_loda
from nextterm.rules.arithmetic.programs import glossary, program
from nextterm.rules.evidence import information, propose
from nextterm.streams import StreamingRule
from nextterm.transforms.base import shifted

MOST_SKIPPED = 3
BITS_A_SKIP = 1.5


def values_of(expression: Expression, indices: Iterable[int]) -> Iterator[int]:
    """Ends at the first value that is out of reach."""
    try:
        yield from map(expression.at, indices)
    except OutOfReach:
        return


def from_index(head: Terms, offset: int) -> str:
    return f" for n >= {offset + len(head)}" if head else ""


def definition_of_a(language: Language, head: Terms, offset: int, body: str) -> str:
    """a(n) = `body`, except that the first terms are `head`."""
    start = offset + len(head)
    if language == "python":
        listed = f"    if n < {start}:\n        return {list(head)}[{shifted(-offset)}]\n" if head else ""
        return f"def a(n):\n{listed}    return {body}"
    return (
        f"a(n) = if(n < {start}, {list(head)}[{shifted(1 - offset)}], {body});" if head else f"a(n) = {body};"
    )


@dataclass(frozen=True)
class Formula(StreamingRule):
    """Term i of `length` terms is the expression at `start` + i, except for those in `head`."""

    expression: Expression
    start: int
    length: int
    head: Terms = ()

    def stream(self, count: int) -> Iterator[int]:
        following = self.start + self.length
        return values_of(self.expression, range(following, following + count))

    def describe(self, offset: int = 0) -> str:
        text = self.expression.write("text", "n", self.start - offset)
        return f"a(n) = {text}{from_index(self.head, offset)}{glossary([self.expression])}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        body = self.expression.write("python" if language == "loda" else language, "n", self.start - offset)
        if language == "loda":
            return in_loda(body, offset, self.head)
        return program(language, [self.expression], definition_of_a(language, self.head, offset, body))


def is_disguise(expression: Expression, indices: Sequence[int]) -> bool:
    """Whether a function of the digits is given single digits only, on which it is a mere power."""
    calls = [part for part in expression.parts() if isinstance(part, Call) and part.function.name in DECIMAL]
    return any(all(k < 10 for k in values_of(each.argument, reversed(indices))) for each in calls)


def fit(expression: Expression, start: int, terms: Terms, family: str, cost: float) -> list[Candidate]:
    """The candidate of a formula, if it gives all the terms but a few at the beginning."""
    most_skipped = min(MOST_SKIPPED, len(terms) // 5)
    values = values_of(expression, range(start + most_skipped, start + len(terms)))
    if any(term != next(values, None) for term in terms[most_skipped:]):
        return []
    if is_disguise(expression, range(start + most_skipped, start + len(terms))):
        return []
    skipped = most_skipped
    while skipped and next(values_of(expression, [start + skipped - 1]), None) == terms[skipped - 1]:
        skipped -= 1
    rule = Formula(expression, start, len(terms), terms[:skipped])
    score = information(terms, skipped) - cost - BITS_A_SKIP * skipped
    return propose(rule, family, score, spare=len(terms) - skipped, size=cost, skipped=skipped)
