"""Listing the numbers that meet conditions, and the rule that a sequence is such a list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice

import numpy as np

from nextterm.classics import OutOfReach
from nextterm.core import Language, Rule, Terms
from nextterm.rules.arithmetic.expressions import Call, Expression, N, Not, Operation, apply
from nextterm.rules.arithmetic.formulas import definition_of_a, from_index, values_of
from nextterm.rules.arithmetic.functions import Undefined
from nextterm.rules.arithmetic.loda import in_loda
from nextterm.rules.arithmetic.programs import glossary, program
from nextterm.transforms.base import shifted

LARGEST_BLOCK = 1 << 16
STEPS_AN_EXACT_TEST = 200  # a step is one number screened in an array
STEPS_A_TERM = 20_000_000
MOST_STEPS = 1_000_000_000


def holds(condition: Expression, n: int) -> bool:
    """Raises OutOfReach if that is too costly to tell."""
    try:
        return bool(condition.at(n))
    except Undefined:
        return False


def all_of(conditions: Sequence[Expression]) -> Expression:
    return reduce(lambda both, other: apply("and", both, other), conditions)


def screened(condition: Expression, numbers: np.ndarray) -> np.ndarray:
    """1 where it holds, 0 where it does not, and NaN where only `holds` can tell."""
    with np.errstate(all="ignore"):
        return condition.over(numbers)


def members(conditions: Sequence[Expression], first: int, stride: int, steps: int) -> Iterator[int]:
    """Those of first, first + stride, ... that meet the conditions, until `steps` are spent."""
    size = 256
    while steps > 0 and first + size * stride < 2**50:
        numbers = first + stride * np.arange(size, dtype=float)
        doubts = np.zeros(size, dtype=np.int64)  # a bit for each condition that is still undecided
        for place, condition in enumerate(conditions):
            verdicts = screened(condition, numbers)
            kept = verdicts != 0
            numbers, doubts = numbers[kept], doubts[kept] | np.isnan(verdicts[kept]) << place
            if not len(numbers):
                break
        for n, doubt in zip(numbers.astype(np.int64).tolist(), doubts.tolist()):
            steps -= STEPS_AN_EXACT_TEST * doubt.bit_count()
            try:
                if not doubt or all(holds(each, n) for i, each in enumerate(conditions) if doubt >> i & 1):
                    yield n
            except OutOfReach:
                return
            if steps < 0:
                return
        first, steps, size = first + size * stride, steps - size, min(4 * size, LARGEST_BLOCK)


def _guards(expression: Expression, first: int) -> Iterator[Expression]:
    """Conditions under which the expression is defined from `first` on. A program must test them before it."""
    if isinstance(expression, Operation) and expression.sign == "and":
        yield from _guards(expression.left, first)
        yield from (apply("or", Not(expression.left), each) for each in _guards(expression.right, first))
        return
    for inner in vars(expression).values():
        if isinstance(inner, Expression):
            yield from _guards(inner, first)
    match expression:
        case Operation("/", dividend, divisor):
            yield apply("divides", divisor, dividend)
        case Call(function, argument) if function.name != "isprime":
            line = argument.as_line()
            if not (line and line[0] >= 0 and argument.at(first) >= function.least):
                yield apply(">=", argument, function.least)


@dataclass(frozen=True)
class Listing(Rule):
    """After `head`, the terms are form(k) for each k from `first` on that meets the conditions.

    `last` is the k of the last given term. The conditions leave only one k in `stride`.
    """

    conditions: tuple[Expression, ...]
    first: int
    last: int
    stride: int = 1
    form: Expression = N
    head: Terms = ()

    def stream(self, count: int, steps: int | None = None) -> Iterator[int]:
        steps = STEPS_A_TERM * count if steps is None else steps
        numbers = members(self.conditions, self.last + self.stride, self.stride, steps)
        return values_of(self.form, islice(numbers, count))

    def following(self, count: int, steps: int) -> list[int]:
        return list(self.stream(count, steps))

    def extend(self, count: int) -> list[int]:
        return self.following(count, min(MOST_STEPS, STEPS_A_TERM * count))

    @property
    def _condition(self) -> Expression:
        return all_of(self.conditions or [apply(">=", N, self.first)])

    def describe(self, offset: int = 0) -> str:
        such_that = f" such that {self._condition.write('text', 'k')}" if self.conditions else ""
        numbers = f"the numbers k >= {self.first}{such_that}"
        listed = numbers if self.form == N else f"{self.form.write('text', 'k')} for {numbers}"
        return f"a(n){from_index(self.head, offset)} lists {listed}{glossary([self._condition, self.form])}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        guarded = [part for each in self.conditions for part in (*_guards(each, self.first), each)]
        test = all_of(list(dict.fromkeys(guarded))) if guarded else self._condition
        condition, form = (
            each.write("python" if language == "loda" else language, "k") for each in (test, self.form)
        )
        position, before = shifted(-offset - len(self.head)), self.first - self.stride
        if language == "loda":
            listed = f"({form} for k in count({self.first}, {self.stride}) if {condition})"
            return in_loda(f"nth({listed}, {position})", offset, self.head)
        if language == "python":
            search = (
                f"def listed(index, found=[]):\n"
                f"    k = found[-1] if found else {before}\n"
                f"    while len(found) <= index:\n"
                f"        k += {self.stride}\n"
                f"        if {condition}:\n"
                f"            found.append(k)\n"
                f"    k = found[index]\n"
                f"    return {form}\n\n\n"
            )
        else:
            search = (
                f"found = List([{before}]);\n"
                f"listed(j) = my(k=found[#found]); while(#found < j+2, until({condition}, k+={self.stride}); "
                f"listput(~found, k)); k=found[j+2]; {form};\n"
            )
        main = search + definition_of_a(language, self.head, offset, f"listed({position})")
        return program(language, [self._condition, self.form], main)
