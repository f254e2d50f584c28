"""Digits, continued fractions and Engel expansions of real constants, named by integer relations."""

from collections.abc import Iterator
from fractions import Fraction

from flint import ctx

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic.reals.bases import Basis, all_bases, simplest_bases
from nextterm.rules.arithmetic.reals.expansions import Digits, Expansion, precision, readings
from nextterm.rules.arithmetic.reals.relations import GUARD_BITS, ball, find_equation
from nextterm.rules.arithmetic.reals.roots import ExpandedRoot
from nextterm.rules.arithmetic.reals.table import famous_constants, related_constants
from nextterm.rules.arithmetic.reals.terms import ONE, Real, X
from nextterm.rules.evidence import information, propose

ORDER = 60

MOST_TERMS = 120  # that the number is read from; the others only check it
TABLE_BITS = 48  # the precision that a look-up in the table needs
SEARCH_COST = 6.0


class _Search:
    """The number that the terms expand, under each scaling, and the values of terms at it."""

    def __init__(self, terms: Terms, reading: Expansion) -> None:
        self.terms, self.scalings = terms, reading.scalings()
        intervals = [scaling.interval(terms[:MOST_TERMS]) for scaling in self.scalings]
        self.numbers = [sum(interval, Fraction(0)) / 2 for interval in intervals]
        self.accuracy = int(precision(intervals[0]))

    def rule(self, terms: list[Real], scaling: int, accuracy: int) -> ExpandedRoot | None:
        accuracy = min(accuracy, self.accuracy)
        with ctx.workprec(accuracy + GUARD_BITS):
            x = ball(self.numbers[scaling])
            equation = find_equation(terms, [term.at(x) for term in terms], accuracy)
        return ExpandedRoot(equation, self.scalings[scaling], self.terms) if equation else None

    def candidates(self, basis: Basis) -> list[Candidate]:
        accuracy = basis.bits_a_term * len(basis.terms)
        for scaling in range(min(basis.scalings, len(self.scalings))):
            if (rule := self.rule(basis.terms, scaling, accuracy)) and rule.extend(1):
                # With the point in its true place, the same terms give a simpler equation.
                used = [term for _, term in rule.equation.summands]
                others = (self.rule(used, other, accuracy) for other in range(len(self.scalings)))
                for simplest in sorted(filter(None, [rule, *others]), key=lambda each: each.equation.cost):
                    cost = simplest.equation.cost + SEARCH_COST
                    known = min(
                        information(self.terms),
                        self.accuracy * len(self.terms) / len(self.terms[:MOST_TERMS]),
                    )
                    spare = len(self.terms) * max(0.0, 1 - cost / known)
                    if found := propose(simplest, "constant", known - cost, spare=spare, size=cost):
                        return found
        return []


def _bases(search: _Search, reading: Expansion, effort: Effort) -> Iterator[Basis]:
    scalings = len(search.scalings)
    if search.accuracy >= TABLE_BITS:
        for constant in related_constants([float(number) for number in search.numbers])[:4]:
            yield Basis([X, constant, ONE], 20, scalings)
    else:
        famous = famous_constants()
        yield from (Basis([X, constant], 24, 2) for constant in famous)
        yield from (Basis([X, ONE / constant], 24, 2) for constant in famous[:2])
        yield from (Basis([X, constant, ONE], 16, 2) for constant in famous[:7])
    is_usual = not isinstance(reading, Digits) or reading.base == 10
    if is_usual and search.accuracy >= 2 * TABLE_BITS and effort != "quick":
        yield from all_bases()
    else:
        yield from simplest_bases()


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    for reading in readings(terms):
        search = _Search(terms, reading)
        if search.accuracy >= 14 and 1e-30 < search.numbers[0] < 1e6:
            for basis in _bases(search, reading, effort):
                if found := [each for each in search.candidates(basis) if each.score > -2]:
                    yield from found
                    return
