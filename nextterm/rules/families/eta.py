"""Eta quotients: the generating function is a product of powers of (1 - x^d)*(1 - x^2d)*... for a few d."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from math import lcm, log2

from nextterm.core import Candidate, Effort, Language, Rule, Terms
from nextterm.rules import notation, programs
from nextterm.rules.evidence import bits, information, propose
from nextterm.transforms import Chain, InverseEuler, Moebius

ORDER = 22

EXPONENTS = Chain(InverseEuler(), Moebius())
FEWEST_TERMS = 8
MOST_TERMS = 1_000
BITS_A_ZERO = 4.0  # what a vanishing exponent is worth at most, however large the term
SEARCH = 5.0

PYTHON_SIGMA = """\
from functools import cache


@cache
def sigma(k):
    return sum(d for d in range(1, k + 1) if k % d == 0)


"""


@dataclass(frozen=True)
class EtaQuotient(Rule):
    """`tail` follows the leading 1. powers[d] is the power of E(x^d)."""

    tail: Terms
    powers: dict[int, int]

    def extend(self, count: int) -> list[int]:
        return EXPONENTS.restore(self.tail, [0] * min(count, MOST_TERMS))

    def stream(self, count: int) -> Iterator[int]:
        exponents = [0] * (len(self.tail) + count)
        for d, power in self.powers.items():
            exponents[d - 1 :: d] = [exponent - power for exponent in exponents[d - 1 :: d]]
        return islice(InverseEuler().far_backward(exponents), len(self.tail), None)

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

    def code(self, language: Language, offset: int = 0) -> str | None:
        place = notation.bracketed(notation.shifted("n", -offset))
        if language == "pari":
            factors = (
                notation.power(f"eta({notation.power('x', d)} + O(x^({place}+{d + 1})))", power)
                for d, power in self.powers.items()
            )
            return f"a(n) = my(x = 'x); polcoef({'*'.join(factors)}, {place});\n"
        # The logarithmic derivative gives each coefficient from the earlier ones.
        weight = notation.combination(
            (-power * d, f"(sigma(k//{d}) if k%{d} == 0 else 0)" if d > 1 else "sigma(k)")
            for d, power in self.powers.items()
        )
        summand = f"({weight})*{programs.term_at(language, 'n-k', 0, offset)}"
        step = f"{programs.total(language, 'k', '1', place, summand)} // {place}"
        program = programs.recurrence_program(language, [1], step, offset)
        return f"{PYTHON_SIGMA}{program}" if language == "python" else program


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
