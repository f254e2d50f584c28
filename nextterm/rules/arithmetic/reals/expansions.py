"""Ways to read terms as a real number, and to expand a real number into terms."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, islice, takewhile
from math import log2
from operator import mul

from flint import arb

from nextterm.core import Terms
from nextterm.rules.notation import shifted

Interval = tuple[Fraction, Fraction]


class Expansion(ABC):
    @abstractmethod
    def interval(self, terms: Terms) -> Interval:
        """The ends, in either order, of the numbers whose expansion starts with `terms`."""

    @abstractmethod
    def _terms(self, numerator: int, denominator: int) -> Iterator[int]: ...

    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def pari(self, position: str) -> str:
        """The term at `position`, from 0, of the number x."""

    @abstractmethod
    def python(self, position: str) -> str:
        """Statements that return the term at `position`, from 0, of the fraction x."""

    def scalings(self) -> list[Expansion]:
        """The same terms with the point elsewhere, starting with itself."""
        return [self]

    def expand(self, number: arb, count: int) -> list[int]:
        """At most `count` terms: those on which both ends of the ball agree."""
        ends = (end.fmpq() for end in (number.lower(), number.upper()))
        pairs = zip(*(self._terms(int(end.p), int(end.q)) for end in ends))
        return [low for low, _ in takewhile(lambda pair: pair[0] == pair[1], islice(pairs, count))]


@dataclass(frozen=True)
class Digits(Expansion):
    """The first term counts base^point."""

    base: int
    point: int = 0

    def interval(self, terms: Terms) -> Interval:
        unit = Fraction(self.base) ** (self.point - len(terms) + 1)
        *_, whole = accumulate(terms, lambda value, digit: value * self.base + digit)
        return whole * unit, (whole + 1) * unit

    def _terms(self, numerator: int, denominator: int) -> Iterator[int]:
        numerator, denominator = (
            numerator * self.base ** max(0, -self.point),
            denominator * self.base ** max(0, self.point),
        )
        while True:
            digit, rest = divmod(numerator, denominator)
            yield digit
            numerator = rest * self.base

    def title(self) -> str:
        return "the decimal digits" if self.base == 10 else f"the base-{self.base} digits"

    def pari(self, position: str) -> str:
        return f"floor(x*{self.base}^({shifted(position, -self.point)}))%{self.base}"

    def python(self, position: str) -> str:
        return f"return int(x * Fraction({self.base}) ** ({shifted(position, -self.point)})) % {self.base}"

    def scalings(self) -> list[Expansion]:
        return [Digits(self.base, point) for point in (0, -1, 1, -2, 2, -3)]


@dataclass(frozen=True)
class ContinuedFraction(Expansion):
    def interval(self, terms: Terms) -> Interval:
        p, q, p_before, q_before = 1, 0, 0, 1
        for term in terms:
            p, q, p_before, q_before = term * p + p_before, term * q + q_before, p, q
        return Fraction(p, q), Fraction(p + p_before, q + q_before)

    def _terms(self, numerator: int, denominator: int) -> Iterator[int]:
        while denominator:
            term, rest = divmod(numerator, denominator)
            yield term
            numerator, denominator = denominator, rest

    def title(self) -> str:
        return "the continued fraction"

    def pari(self, position: str) -> str:
        # contfrac would keep every remainder on the stack.
        return f"my(q=2^(getlocalbitprec() - 64), p=floor(x*q)); for(i=1, {position}, [p, q]=[q, p%q]); p\\q"

    def python(self, position: str) -> str:
        return f"p, q = x.as_integer_ratio()\nfor _ in range({position}):\n    p, q = q, p % q\nreturn p // q"


@dataclass(frozen=True)
class Engel(Expansion):
    """1/a + 1/(a*b) + 1/(a*b*c) + ..."""

    def interval(self, terms: Terms) -> Interval:
        *_, product = accumulate(terms, mul)
        *_, numerator = accumulate(terms[1:], lambda total, term: total * term + 1, initial=1)
        return Fraction(numerator, product), Fraction(numerator, product) + Fraction(
            1, product * (terms[-1] - 1)
        )

    def _terms(self, numerator: int, denominator: int) -> Iterator[int]:
        while numerator > 0:
            term = -(-denominator // numerator)
            yield term
            numerator = numerator * term - denominator

    def title(self) -> str:
        return "the Engel expansion"

    def pari(self, position: str) -> str:
        return f"for(i=1, {position}, x=x*ceil(1/x) - 1); ceil(1/x)"

    def python(self, position: str) -> str:
        return f"for _ in range({position}):\n    x = -1 % x\nreturn -(-1 // x)"


def precision(interval: Interval) -> float:
    """Bits, relative to the size of the number."""
    ratio = abs(interval[0] / (interval[1] - interval[0]))
    return log2(ratio.numerator + 1) - log2(ratio.denominator)


def readings(terms: Terms) -> Iterator[Expansion]:
    """The expansions that the terms could be, judged by how they are distributed."""
    tail = terms[1:]
    if len(terms) < 6 or min(terms) < 0 or max(terms) >= 1 << 64:
        return
    base, kinds = max(tail) + 1, len(set(tail))
    commonest = max(map(tail.count, set(tail))) / len(tail)
    if terms[0] < 10 >= base and kinds >= min(8, len(tail) // 3) and commonest < 0.2 + 3 / len(tail):
        yield Digits(10)
    elif (
        terms[0] < base <= 60 and kinds >= 0.7 * base > 1 and commonest < 1 / base + 0.12 and len(terms) >= 40
    ):
        yield Digits(base)
    if min(tail) >= 1 and base > 6 and abs(tail.count(1) / len(tail) - 0.415) < 1.5 / len(tail) ** 0.5:
        yield ContinuedFraction()
    rising = terms[0] >= 1 and all(a <= b for a, b in zip(terms, tail))
    if rising and len(terms) >= 15 and 0.5 < log2(terms[-1]) / len(terms) < 2.5:
        growth = [after / before for before, after in zip(terms[-11:], terms[-10:])]
        if max(growth) > 3.5 and min(growth) < 1.4 and len({round(ratio, 1) for ratio in growth}) > 6:
            yield Engel()
