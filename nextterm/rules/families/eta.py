"""Eta quotients: the generating function is a product of powers of (1 - x^d)*(1 - x^2d)*... for a few d."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import lcm, log2

from nextterm.core import Candidate, Effort, Rule, Terms
from nextterm.rules import notation
from nextterm.rules.evidence import bits, information, propose
from nextterm.transforms import Chain, InverseEuler, Moebius

ORDER = 22

EXPONENTS = Chain(InverseEuler(), Moebius())
FEWEST_TERMS = 8
MOST_TERMS = 1_000
BITS_A_ZERO = 4.0  # what a vanishing exponent is worth at most, however large the term
SEARCH = 5.0


@dataclass(frozen=True)
class EtaQuotient(Rule):
    """`tail` follows the leading 1. powers[d] is the power of E(x^d)."""

    tail: Terms
    powers: dict[int, int]

    def extend(self, count: int) -> list[int]:
        return EXPONENTS.restore(self.tail, [0] * min(count, MOST_TERMS))

    def describe(self, offset: int = 0) -> str:
        above, below = (
            [
                notation.power(f"E({notation.power('x', d)})", sign * power)
                for d, power in self.powers.items()
                if sign * power > 0
            ]
            for sign in (1, -1)
        )
        text = notation.product([notation.power("x", offset), *above]) or "1"
        if below:
            text += f"/({notation.product(below)})" if len(below) > 1 else f"/{below[0]}"
        return f"G.f.: {text}, where E(x) = Product_{{k>=1}} (1-x^k)"


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    # The coefficients of an eta quotient grow as exp(c*sqrt(n)) at most.
    if len(terms) < FEWEST_TERMS or terms[0] != 1 or terms[-1].bit_length() > 20 * len(terms) ** 0.5:
        return
    exponents = EXPONENTS.apply(terms[1:])
    if exponents is None or 2 * exponents.count(0) < len(exponents):
        return
    powers = {d: -exponent for d, exponent in enumerate(exponents, 1) if exponent}
    if not powers:
        return
    level, spare = lcm(*powers), exponents.count(0)
    size = bits(*powers.values()) + min(2 * log2(level) + len(powers), len(powers) * log2(len(terms)))
    score = min(information(terms), BITS_A_ZERO * spare + information(terms) / 8) - size - SEARCH
    # The powers stand at the divisors of the level, so the next one may well be the first unseen.
    if level % len(terms) == 0 or (2 * level % len(terms) == 0):
        score = min(score, 4.0)
    yield from propose(
        EtaQuotient(terms[1:], powers), "eta", score, spare=spare, size=size, unknowns=len(powers)
    )
