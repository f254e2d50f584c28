"""Numerators and denominators of the partial sums and products of simple fractions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate, count, islice, product
from math import comb, factorial
from operator import add, mul
from typing import NamedTuple

from flint import fmpq, fmpz

from nextterm.classics.primitives import nth_prime
from nextterm.core import Candidate, Effort, Language, Terms
from nextterm.rules import notation
from nextterm.rules.evidence import information, propose
from nextterm.streams import StreamingRule

ORDER = 55

KEY_TERMS = 3
KEY_STARTS = 4
SEARCH = 14.0


class Factor(NamedTuple):
    """An integer function of k, in the notation that the OEIS and PARI share, and in Python."""

    text: str
    python: str
    value: Callable[[int], int]


def _linear(slope: int, intercept: int) -> Factor:
    text = notation.bracketed(notation.combination([(slope, "k"), (intercept, "")], space=""))
    return Factor(
        f"({text})" if slope > 1 and not intercept else text, f"({text})", lambda k: slope * k + intercept
    )


def _power(base: int, intercept: int = 0) -> Factor:
    text = notation.bracketed(notation.shifted(f"{base}^k", intercept))
    return Factor(text, text.replace("^", "**"), lambda k: base**k + intercept)


K = _linear(1, 0)
SIGN = Factor("(-1)^k", "(-1)**k", lambda k: (-1) ** k)
FACTORIAL = Factor("k!", "factorial(k)", factorial)
CENTRAL = Factor("binomial(2*k,k)", "comb(2*k, k)", lambda k: comb(2 * k, k))
_PRIME = "next(islice((p for p in count(2) if all(p % d for d in range(2, isqrt(p) + 1))), k - 1, None))"
PRIME, BELOW_PRIME, ABOVE_PRIME = (
    Factor(
        notation.bracketed(notation.shifted("prime(k)", shift)),
        notation.shifted(_PRIME, shift),
        lambda k, shift=shift: int(nth_prime(k)) + shift,  # type: ignore[misc]
    )
    for shift in (0, -1, 1)
)
FIBONACCI = Factor("fibonacci(k)", "sum(comb(k - 1 - j, j) for j in range(k))", lambda k: int(fmpz.fib_ui(k)))  # type: ignore[arg-type]
PHI = Factor("eulerphi(k)", "sum(gcd(j, k) == 1 for j in range(k))", lambda k: int(fmpz(k).euler_phi()))
SIGMA = Factor(
    "sigma(k)", "sum(d for d in range(1, k + 1) if k % d == 0)", lambda k: int(fmpz(k).divisor_sigma(1))
)

Summand = tuple[tuple[Factor, int], ...]  # factors with their exponents


@dataclass(frozen=True)
class Series:
    """The sum or the product of `summand` over k = first..n, times n^outer."""

    summand: Summand
    first: int = 1
    is_product: bool = False
    outer: int = 0

    def values(self) -> Iterator[fmpq]:
        def summand(k: int) -> fmpq:
            value = fmpq(1)
            for factor, exponent in self.summand:
                value *= fmpq(factor.value(k)) ** exponent
            return value

        totals = accumulate(map(summand, count(self.first)), mul if self.is_product else add)
        return (
            (total * fmpq(n) ** self.outer for n, total in enumerate(totals, self.first))
            if self.outer
            else totals
        )

    def text(self) -> str:
        above, below = (
            [
                notation.power(factor.text, sign * exponent)
                for factor, exponent in self.summand
                if sign * exponent > 0
            ]
            for sign in (1, -1)
        )
        divisor = f"({'*'.join(below)})" if len(below) > 1 else "".join(below)
        return ("*".join(above) or "1") + f"/{divisor}" * bool(below)


def _summands() -> Iterator[tuple[Summand, int]]:
    """Each with the least k for which it is defined."""
    for slope, highest in ((1, 10), (2, 8), (3, 3), (4, 3), (5, 1)):
        for intercept, exponent in product(range(1, max(slope, 2)), range(1, highest + 1)):
            yield (((K, -exponent),), 1) if slope == 1 else (((_linear(slope, intercept), -exponent),), 0)
    for base, sign, (line, first) in product((2, 3, 4), (1, -1), ((K, 1), (_linear(2, 1), 0))):
        yield ((_power(base), sign), (line, -1)), first
    for factor, exponent in product(
        (PRIME, BELOW_PRIME, ABOVE_PRIME, FIBONACCI, PHI, SIGMA, _power(2, -1)), (1, 2)
    ):
        yield ((factor, -exponent),), 1
    for factor, sign in product((PRIME, PHI, SIGMA), (1, -1)):
        yield ((factor, sign), (K, -sign)), 1
    for factor, exponent, first in product((FACTORIAL, CENTRAL), (1, 2), (0, 1)):
        yield ((factor, -exponent),), first
    for exponent in (1, 2, 3):
        yield ((K, -exponent), (CENTRAL, -1)), 1
    for base in (2, 3, 4, 5, 8, 9, 16, 25):
        yield ((_power(base), 1), (FACTORIAL, -1)), 0
        yield ((CENTRAL, 1), (_power(base), -1)), 0
        yield ((CENTRAL, 1), (_linear(1, 1), -1), (_power(base), -1)), 0


def _all_series() -> Iterator[Series]:
    for summand, first in _summands():
        for signed in (summand, ((SIGN, 1), *summand)):
            for outer in (0, 1, -1) if summand in (((K, -1),), ((K, -2),)) else (0,):
                yield Series(signed, first, outer=outer)
    for slope in range(2, 7):
        for intercept in (intercept for intercept in range(-slope - 1, slope) if intercept % slope):
            yield Series(((_linear(slope, intercept), 1), (_linear(slope, 0), -1)), is_product=True)
    for factor, other in ((BELOW_PRIME, PRIME), (ABOVE_PRIME, PRIME), (ABOVE_PRIME, BELOW_PRIME)):
        yield Series(((factor, 1), (other, -1)), is_product=True)


def _parts(values: Iterator[fmpq], part: str) -> Iterator[int]:
    return (int(value.p if part == "numerator" else value.q) for value in values)


@cache
def _index() -> dict[Terms, list[tuple[Series, str, int]]]:
    """Where each run of a few absolute values stands, near the start of a series."""
    index: dict[Terms, list[tuple[Series, str, int]]] = {}
    for series in _all_series():
        values = list(islice(series.values(), KEY_STARTS + KEY_TERMS))
        for part in ("numerator", "denominator"):
            sizes = tuple(map(abs, _parts(iter(values), part)))
            for start in range(KEY_STARTS):
                index.setdefault(sizes[start : start + KEY_TERMS], []).append((series, part, start))
    return index


PYTHON = """\
from fractions import Fraction
from itertools import count, islice
from math import comb, factorial, gcd, isqrt, prod


def a(n):
{head}    value = {outer}{total}({summand} for k in range({first}, {last} + 1))
    return {result}
"""


@dataclass(frozen=True)
class FractionPart(StreamingRule):
    """Term i is the numerator or denominator of value i + shift of the series; before the series it is `head`."""

    series: Series
    part: str
    absolute: bool
    shift: int
    length: int
    head: Terms

    def terms(self, start: int) -> Iterator[int]:
        parts = islice(_parts(self.series.values(), self.part), start + self.shift, None)
        return map(abs, parts) if self.absolute else parts

    def stream(self, count: int) -> Iterator[int]:
        return islice(self.terms(self.length), count)

    def _last(self, offset: int) -> str:
        return notation.shifted("n", self.series.first + self.shift - offset)

    def _formula(self, offset: int, total: str) -> str:
        last = notation.bracketed(self._last(offset))
        outer = {0: "", 1: f"{last}*", -1: f"(1/{last})*"}[self.series.outer]
        return f"abs({self.part}({outer}{total}))" if self.absolute else f"{self.part}({outer}{total})"

    def describe(self, offset: int = 0) -> str:
        series = self.series
        operator = "Product" if series.is_product else "Sum"
        total = f"{operator}_{{k={series.first}..{self._last(offset)}}} {series.text()}"
        return f"a(n) = {self._formula(offset, total)}{notation.initial_values(self.head, offset)}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        series, last = self.series, self._last(offset)
        total = "prod" if series.is_product else "sum"
        if language == "pari":
            formula = self._formula(offset, f"{total}(k={series.first}, {last}, {series.text()})")
            return (
                f"a(n) = if(n == {offset}, {self.head[0]}, {formula});\n"
                if self.head
                else f"a(n) = {formula};\n"
            )
        if language == "python":
            result = f"abs(value.{self.part})" if self.absolute else f"value.{self.part}"
            return PYTHON.format(
                head="".join(f"    if n == {offset}:\n        return {term}\n" for term in self.head),
                result=result,
                outer=f"Fraction({last}) ** {series.outer} * " * bool(series.outer),
                total=total,
                summand=" * ".join(
                    f"Fraction({factor.python}) ** {exponent}" for factor, exponent in series.summand
                ),
                first=series.first,
                last=last,
            )
        return None


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    score = information(terms[1:]) - SEARCH
    key = tuple(map(abs, terms[1 : 1 + KEY_TERMS]))
    for series, part, start in _index().get(key, ()) if score > 0 else ():
        for absolute in (False, True):
            rule = FractionPart(series, part, absolute, start - 1, len(terms), ())
            if all(map(int.__eq__, terms[1:], rule.terms(1))):
                if not start or next(rule.terms(0)) != terms[0]:
                    rule = replace(rule, head=terms[:1])
                yield from propose(rule, "fraction", score, spare=len(terms) - 1, skipped=len(rule.head))
                break
