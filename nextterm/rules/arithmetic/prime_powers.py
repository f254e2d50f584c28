"""The values of a multiplicative or additive function at prime powers, guessed from the first few."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

from flint import fmpz_poly

from nextterm.classics.primitives import factor
from nextterm.rules.notation import polynomial, weighted_sum

MODULI = (1, 4, 3, 8, 5, 12, 7, 24)
IRREGULAR_PRIMES = (2, 3)  # with those that divide the modulus, they may break the pattern
_P, _ZERO, _UNIT = fmpz_poly([0, 1]), fmpz_poly(), fmpz_poly([1])
_ROOTS = (_ZERO, _UNIT, _P, -_UNIT, _P**2, -_P, _P**3, _P**4, 2 * _UNIT)


@dataclass(frozen=True)
class PrimeValues:
    """a(p) is the polynomial of the class of p."""

    modulus: int
    classes: dict[int, fmpz_poly]

    def at(self, p: int) -> int | None:
        formula = self.classes.get(p % self.modulus)
        return None if formula is None else int(formula(p))

    def describe(self) -> str:
        texts = {residue: polynomial(formula, "p", " ") for residue, formula in sorted(self.classes.items())}
        if self.modulus == 1:
            return f"a(p) = {texts[0]}"
        return ", ".join(
            f"a(p) = {text} if p mod {self.modulus} = {residue}" for residue, text in texts.items()
        )


def _polynomials(p: int, value: int) -> Iterator[fmpz_poly]:
    """A constant, and then the polynomial whose coefficients are the balanced digits of the value in base p."""
    yield fmpz_poly([value])
    digits: list[int] = []
    while value and len(digits) < 40:
        value, digit = divmod(value + p // 2, p)
        digits.append(digit - p // 2)
    yield fmpz_poly(digits)


def guess_prime_values(values: dict[int, int]) -> tuple[PrimeValues, list[int]] | None:
    """From the values at rising primes. Also gives the primes that confirm the guess."""
    for modulus in MODULI:
        groups: dict[int, list[int]] = {}
        for p in values:
            if p not in IRREGULAR_PRIMES and modulus % p:
                groups.setdefault(p % modulus, []).append(p)
        classes = {}
        for residue, primes in groups.items():
            fitting = (
                each
                for each in _polynomials(primes[-1], values[primes[-1]])
                if all(each(p) == values[p] for p in primes)
            )
            if (formula := next(fitting, None)) is None:
                break
            classes[residue] = formula
        else:
            confirming = [p for primes in groups.values() for p in primes[:-1]]
            if len(confirming) > len(groups):
                return PrimeValues(modulus, classes), confirming
    return None


@dataclass(frozen=True)
class PowerStep:
    """a(p^e) = (r + s)*a(p^(e-1)) - r*s*a(p^(e-2)) for e >= 2, where the roots r and s depend on p.

    Without a second root, r + s = a(p): the sums over divisors, and the completely multiplicative functions.
    """

    root: fmpz_poly
    other_root: fmpz_poly | None

    def at(self, p: int, first: int, last: int, before: int) -> int:
        root = int(self.root(p))
        other = first - root if self.other_root is None else int(self.other_root(p))
        return (root + other) * last - root * other * before

    def right_side(self, first: str, last: str, before: str) -> str:
        if self.other_root is not None:
            return weighted_sum(
                [(self.root + self.other_root, last), (-self.root * self.other_root, before)], "p"
            )
        others = [(-self.root, f"{first}*{before}"), (self.root**2, before)]
        return weighted_sum([(_UNIT, f"{first}*{last}"), *others], "p")


_STEPS = [
    *(PowerStep(root, None) for root in _ROOTS[:4]),
    *(PowerStep(*roots) for roots in combinations_with_replacement(_ROOTS, 2)),
]


def guess_power_step(values: dict[int, int], neutral: int) -> tuple[PowerStep, bool] | None:
    """A step that gives all the higher powers in `values`, or all the odd ones; and whether it serves for 2."""
    powers = [(q, factor(q)[0][0]) for q in values if factor(q)[0][1] > 1]
    for with_two in (True, False):
        tested = [(q, p) for q, p in powers if with_two or p > 2]
        for step in _STEPS if len(tested) >= 3 else ():
            expected = (
                step.at(p, values[p], values[q // p], values.get(q // p // p, neutral)) for q, p in tested
            )
            if all(value == values[q] for value, (q, _) in zip(expected, tested)):
                return step, with_two
    return None
