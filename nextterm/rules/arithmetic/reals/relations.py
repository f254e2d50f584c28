"""A real number as a root of an integer relation between terms, which LLL finds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import gcd, log2

from flint import arb, ctx, fmpz_mat

from nextterm.rules.arithmetic.operators import PRODUCT
from nextterm.rules.arithmetic.reals.terms import ONE, Real, X
from nextterm.rules.evidence import bits
from nextterm.rules.notation import combination, power

GUARD_BITS = 64
LLL_DELTA = 0.85


def ball(number: Fraction) -> arb:
    return arb(number.numerator) / number.denominator


@dataclass(frozen=True)
class Equation:
    """The sum of coefficient*term is zero."""

    summands: tuple[tuple[int, Real], ...]

    @property
    def cost(self) -> float:
        return sum(bits(coefficient) + term.cost / 2 for coefficient, term in self.summands)

    def residual(self, x: arb) -> arb:
        return sum((coefficient * term.at(x) for coefficient, term in self.summands), arb(0))

    def root(self, near: Fraction, accuracy: int) -> arb | None:
        """A ball about 2^-accuracy wide in which the residual changes sign, by the secant method."""
        with ctx.workprec(accuracy + GUARD_BITS):
            before = ball(near).mid()
            radius, x = abs(before) * arb(2) ** -accuracy, (before * (1 + arb(2) ** -40)).mid()
            earlier = self.residual(before)
            for _ in range(30):
                residual = self.residual(x)
                step = (residual * (x - before) / (residual - earlier)).mid()
                before, earlier, x = x, residual, (x - step).mid()
                if not x.is_finite():
                    return None
                if abs(step) < radius:
                    return (
                        arb(x, radius) if self.residual(x - radius) * self.residual(x + radius) < 0 else None
                    )
        return None

    def _sum(self, summands: Sequence[tuple[int, Real]]) -> str:
        return combination(
            (factor, "" if term is ONE else term.at_least(PRODUCT)) for factor, term in summands
        )

    def _polynomial(self) -> dict[int, int] | None:
        """The coefficient of each exponent, if all terms are powers of x, without a common power."""
        if not all(re.fullmatch(r"1|x(\^\d+)?", term.text) for _, term in self.summands):
            return None
        exponents = [0 if term is ONE else int(term.text[2:] or 1) for _, term in self.summands]
        return {exponent - min(exponents): factor for exponent, (factor, _) in zip(exponents, self.summands)}

    @property
    def left_side(self) -> str:
        sign = 1 if self.summands[0][0] > 0 else -1
        if polynomial := self._polynomial():
            return combination(
                (sign * factor, power("x", exponent)) for exponent, factor in polynomial.items()
            )
        return self._sum([(sign * factor, term) for factor, term in self.summands])

    def closed_form(self) -> str | None:
        """x, if the equation is linear in it or in a power of it."""
        if (polynomial := self._polynomial()) and len(polynomial) == 2:
            degree = max(polynomial)
            radicand = Fraction(-polynomial[0], polynomial[degree])
            base = radicand if radicand.denominator == 1 else f"({radicand})"
            return {1: f"{radicand}", 2: f"sqrt({radicand})"}.get(degree, f"{base}^(1/{degree})")
        with_x = [(factor, term) for factor, term in self.summands if term.has_x]
        if len(with_x) > 1 or with_x[0][1] is not X:
            return None
        divisor = with_x[0][0]
        rest = [(-factor if divisor > 0 else factor, term) for factor, term in self.summands if term is not X]
        text = self._sum(rest)
        return text if abs(divisor) == 1 else f"{text if len(rest) == 1 else f'({text})'}/{abs(divisor)}"


def find_equation(terms: Sequence[Real], values: Sequence[arb], accuracy: int) -> Equation | None:
    """A relation between the values, good to `accuracy` bits, that is much smaller than chance allows."""
    if not all(value.is_finite() for value in values):
        return None
    largest = max(abs(value).mid() for value in values)
    scale, size = arb(2) ** accuracy / largest, len(terms)
    lattice = fmpz_mat(size, size + 1)
    for row, value in enumerate(values):
        lattice[row, row], lattice[row, size] = 1, (value * scale).mid().floor().unique_fmpz() or 0
    reduced = lattice.lll(False, LLL_DELTA)
    found = [int(reduced[0, column]) for column in range(size)]
    used = [(factor // gcd(*found), term) for factor, term in zip(found, terms) if factor]
    if size / 2 * log2(sum(factor * factor for factor in found) + 1) > accuracy - 8 - size / 2:
        return None
    return Equation(tuple(used)) if len(used) > 1 and any(term.has_x for _, term in used) else None
