"""Recurrences through an arithmetic function, a remainder or a floor: a(n) = a(n-1) + digit_sum(a(n-1))."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from math import gcd

import numpy as np

from nextterm.core import Candidate, Effort, Language, Terms
from nextterm.rules.arithmetic.expressions import Call, Expression, N, Number, Style, Written, call
from nextterm.rules.arithmetic.formulas import BITS_A_SKIP, is_disguise, values_of
from nextterm.rules.arithmetic.functions import common_functions, common_table, table_rows
from nextterm.rules.arithmetic.loda import in_loda
from nextterm.rules.arithmetic.operators import ATOM, EXACT_FLOATS, MOST_POWER_BITS
from nextterm.rules.arithmetic.programs import glossary, program
from nextterm.rules.evidence import information, propose
from nextterm.rules.notation import initial_values
from nextterm.rules.programs import recurrence_program, stored_term
from nextterm.streams import StreamingRule

ORDER = 56

FIRST = 3  # the place from which a recurrence must hold
PROBED = 12
FEWEST_PROBED = 5
FEWEST_TERMS = 5
MOST_TRIED = 6
SEARCH_COST = 6.0


class Place(int):
    """The place of a term, from 0, that carries the terms before it for `Earlier` to read."""

    terms: list[int]


@dataclass(frozen=True)
class Earlier(Expression):
    lag: int
    own_cost: float = field(default=1.5, repr=False)

    def at(self, n: int) -> int:
        assert isinstance(n, Place)
        return n.terms[n - self.lag]

    def written(self, style: Style, variable: Written) -> Written:
        return Written(f"a(n-{self.lag})", ATOM)


LAST, SECOND, THIRD = map(Earlier, (1, 2, 3))


def _places(terms: list[int], places: range) -> Iterator[Place]:
    for place in map(Place, places):
        place.terms = terms
        yield place


@dataclass(frozen=True)
class Iteration(StreamingRule):
    """Each term after the first `given` is the expression at its place."""

    expression: Expression
    terms: Terms
    given: int

    def stream(self, count: int) -> Iterator[int]:
        terms = list(self.terms)
        for value in values_of(self.expression, _places(terms, range(len(terms), len(terms) + count))):
            terms.append(int(value))
            yield terms[-1]
            if value.bit_length() > MOST_POWER_BITS:
                return

    def describe(self, offset: int = 0) -> str:
        text = self.expression.write("text", "n", -offset)
        return f"a(n) = {text}{initial_values(self.terms[: self.given], offset)}{glossary([self.expression])}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        step = self.expression.write("python" if language == "loda" else language, "n", -offset)
        if language == "loda":
            return in_loda(step, offset, self.terms[: self.given])
        step = re.sub(r"\ba\(n-(\d)\)", lambda lag: stored_term(language, int(lag[1]), offset), step)
        main = recurrence_program(language, self.terms[: self.given], step, offset)
        return main and program(language, [self.expression], main.rstrip())


@cache
def _linear_forms() -> tuple[np.ndarray, np.ndarray]:
    """Coefficients of a(n-1), a(n-2), a(n-3), the place and 1: for a function's argument, and beside it."""
    multiples = [(k, 0, 0, 0, 0) for k in range(1, 11)] + [
        (k, 0, 0, 0, c) for k in (1, 2, 3) for c in (1, -1)
    ]
    shifts = [(1, 0, 0, 0, c) for c in range(2, 11)]
    mixed = [(1, 1, 0, 0, 0), (1, 1, 0, 0, 1), (1, 1, 0, 0, -1), (1, 1, 1, 0, 0), (0, 1, 0, 0, 0)]
    with_place = [(1, 0, 0, 1, 0), (1, 0, 0, 1, 1)]
    beside = [
        (0, 0, 0, 0),
        (1, 0, 0, 0),
        (0, 1, 0, 0),
        (1, 1, 0, 0),
        (2, 0, 0, 0),
        (0, 0, 0, 1),
        (1, 0, 0, 1),
    ]
    return np.array([*multiples, *shifts, *mixed, *with_place]), np.array([(*each, 0) for each in beside])


def _combination(coefficients: list[int]) -> Expression:
    parts = (factor * part for factor, part in zip(coefficients, (LAST, SECOND, THIRD, N)))
    return sum(parts, Number(0)) + coefficients[4]


def _through_functions(terms: Terms) -> Iterator[Expression]:
    """A linear form plus or minus a function of another, plus a constant."""
    values = np.array([term if abs(term) < EXACT_FLOATS / 16 else np.nan for term in terms[: FIRST + PROBED]])
    places = np.arange(FIRST, len(values))
    inputs = np.array([values[places - 1], values[places - 2], values[places - 3], places, places * 0 + 1])
    inner, outer = _linear_forms()
    functions = common_functions()
    calls = common_table()[table_rows(inner @ inputs)].transpose(0, 2, 1)
    changes, wanted = np.diff(calls), np.diff(values[places] - outer @ inputs)
    wanted = np.concatenate([wanted, -wanted])
    # The first two changes leave few pairs to compare in full.
    first = (changes[:, :, None, 0] == wanted[:, 0]) & (changes[:, :, None, 1] == wanted[:, 1])
    argument, function, target = np.nonzero(first)
    misfits = changes[argument, function] - wanted[target]
    fits = ~(abs(misfits) > 0).any(axis=1) & ((misfits == 0).sum(axis=1) >= FEWEST_PROBED - 1)
    for hit in np.flatnonzero(fits & (abs(wanted[target]) > 0).any(axis=1))[: 5 * MOST_TRIED].tolist():
        side, form = divmod(int(target[hit]), len(outer))
        sign, at_first = 1 - 2 * side, calls[argument[hit], function[hit], 0]
        constant = int(values[FIRST] - outer[form] @ inputs[:, 0] - sign * float(at_first))
        called = Call(functions[function[hit]], _combination(inner[argument[hit]].tolist()))
        yield _combination(outer[form].tolist()) + sign * called + constant


@cache
def _fixed_forms() -> list[Expression]:
    names = ("digit_sum", "reverse", "sigma", "phi", "tau", "prime", "gpf")
    sums = [call(name, LAST) + call(name, SECOND) for name in names]
    products = [LAST * call(name, LAST) for name in ("digit_sum", "reverse", "tau", "next_prime")]
    return [*sums, *products, call("next_prime", LAST * SECOND), call("next_prime", LAST**2)]


@cache
def _familiar_forms() -> list[Expression]:
    """For terms that are too few to be probed."""
    alone = [call(name, LAST) for name in ("collatz", "aliquot_sum", "digit_square_sum", "sigma", "prime")]
    added = [LAST + call(name, LAST) for name in ("digit_sum", "reverse", "digit_product")]
    return [*alone, *added]


def _modular(terms: Terms) -> Iterator[Expression]:
    """Linear recurrences and powers modulo a number."""
    top, steps = max(terms[FIRST:]), [after - before for before, after in pairwise(terms[1:20])]
    if min(terms) < 0 or min(steps) >= 0:
        return
    modulus = gcd(*(a * c - b * b for a, b, c in zip(steps, steps[1:], steps[2:])))
    for multiple in (1, 2, 3, 4) if modulus > top else ():
        if modulus % multiple == 0 and (divisor := modulus // multiple) > top:
            for before, after in [pair for pair in pairwise(steps) if gcd(pair[0], divisor) == 1][:1]:
                factor = after * pow(before, -1, divisor) % divisor
                yield (factor * LAST + (terms[-1] - factor * terms[-2]) % divisor) % divisor
    for p, q, r in ((1, 1, 0), (1, 1, 1), (2, 1, 0), (1, 2, 0), (0, 1, 1), (1, 0, 1)):
        quadruples = zip(terms[:20], terms[1:], terms[2:], terms[3:])
        if (modulus := gcd(*(p * c + q * b + r * a - d for a, b, c, d in quadruples))) > top:
            yield _combination([p, q, r, 0, 0]) % modulus
    if terms[:2] == (0, 1):
        for power in range(2, 21):
            if (modulus := gcd(*(n**power - terms[n] for n in (2, 3, 5, 7)))) > top:
                yield N**power % gcd(modulus, *(n**power - term for n, term in enumerate(terms)))


def _rounded(terms: Terms) -> Iterator[Expression]:
    """floor((p*a(n-1) + c)/q), and Pisot's floor(a(n-1)^2/a(n-2) + c)."""
    if terms[-3] < 100 or not terms[-3] < terms[-2] < terms[-1]:
        return
    if 0 < abs(terms[-2] ** 2 - terms[-1] * terms[-3]) < terms[-3]:
        yield from (LAST**2 // SECOND, (2 * LAST**2 + SECOND) // (2 * SECOND), (LAST**2 - 1) // SECOND + 1)
    for q in range(2, 13):
        p = (2 * q * terms[-1] + terms[-2]) // (2 * terms[-2])
        excess = [q * after - p * before for before, after in pairwise(terms[-PROBED:])]
        if gcd(p, q) == 1 and 0 < max(excess) - min(excess) < q:
            yield (p * LAST + max(excess)) // q


def _fit(expression: Expression, terms: Terms) -> list[Candidate]:
    known, given = list(terms), FIRST if len(terms) >= FIRST + FEWEST_PROBED else 1
    values = values_of(expression, _places(known, range(given, len(terms))))
    if any(term != next(values, None) for term in terms[given:]):
        return []
    if is_disguise(expression, list(_places(known, range(given, len(terms))))):
        return []
    order = max((part.lag for part in expression.parts() if isinstance(part, Earlier)), default=0)
    while given > order and [terms[given - 1]] == list(
        values_of(expression, _places(known, range(given - 1, given)))
    ):
        given -= 1
    size, skipped = expression.cost + SEARCH_COST, given - order
    # Once the iteration returns to an earlier state, the terms confirm nothing more.
    fresh = given + len({terms[place - order : place + 1] for place in range(given, len(terms))})
    score = information(terms[:fresh], given) - size - BITS_A_SKIP * skipped
    rule = Iteration(expression, terms, given)
    return propose(rule, "iteration", score, spare=fresh - given, size=size, skipped=skipped)


def _options(terms: Terms) -> Iterator[Expression]:
    if terms[FIRST] > 10:
        yield call("said_aloud", LAST)
    if max(map(abs, terms[:40])).bit_length() > 2000:
        return
    if len(terms) < FIRST + FEWEST_PROBED:
        yield from _familiar_forms()
        return
    fitted = [*_through_functions(terms), *_modular(terms), *_rounded(terms)]
    yield from sorted(fitted, key=lambda option: option.cost)[:MOST_TRIED]
    if 0 < min(terms[1:3]) <= max(terms[:3]) < 1 << 16:
        yield from _fixed_forms()


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    for expression in _options(terms) if len(terms) >= FEWEST_TERMS else ():
        if found := _fit(expression, terms):
            yield from found
            return
