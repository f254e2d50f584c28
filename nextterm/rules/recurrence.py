"""Recurrences that are polynomial in n and in earlier terms, and linear in a(n)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from math import log2, prod
from typing import Any

import numpy as np
from flint import fmpz, fmpz_poly

from nextterm.core import Candidate, Language, Number, Terms
from nextterm.rules import notation, programs
from nextterm.rules.evidence import bits, net_evidence, propose, spare_equations, surprises
from nextterm.rules.solve import Ring, find_relation
from nextterm.streams import StreamingRule

Lags = tuple[int, ...]  # a product of terms: (0, 2) is a(n)*a(n-2), and () is 1
Parts = dict[Lags, fmpz_poly]  # a sum of such products, each times a polynomial in n, that equals zero

INTEGRAL_TERMS = 4  # further terms that must be integers before a recurrence is believed


def _sides(parts: Parts, values: Sequence[int], n: int) -> tuple[int, int]:
    """The factor of a(n), and what their product must equal."""
    factor = rest = 0
    for lags, weight in parts.items():
        summand = int(weight(n)) * prod([values[n - lag] for lag in lags if lag])
        if 0 in lags:
            factor += summand
        else:
            rest -= summand
    return factor, rest


@dataclass(frozen=True)
class Recurrence(StreamingRule):
    """`parts` holds from position `start` on, with n counted from 0."""

    terms: Terms
    parts: Parts
    start: int

    def stream(self, count: int) -> Iterator[int]:
        values: list[Any] = list(self.terms)
        multiplies_terms = max(map(len, self.parts)) > 1
        for n in range(len(values), len(values) + count):
            factor, rest = _sides(self.parts, values, n)
            value, remainder = divmod(rest, factor) if factor else (0, 1)
            if remainder:
                return
            yield int(value)
            # FLINT multiplies and divides long numbers far faster than Python does.
            values.append(fmpz(value) if multiplies_terms else value)

    def _equation(self, offset: int, term: Callable[[int], str]) -> tuple[str, str]:
        """Both sides as text, with the one that holds a(n) first and positive."""
        parts = [(lags, weight(fmpz_poly([-offset, 1]))) for lags, weight in self.parts.items()]
        parts.sort(key=lambda part: (-len(part[0]), part[0]))
        sign = next(1 if weight.leading_coefficient() > 0 else -1 for lags, weight in parts if 0 in lags)
        left = [(sign * weight, notation.product(map(term, lags))) for lags, weight in parts if 0 in lags]
        right = [
            (-sign * weight, notation.product(map(term, lags))) for lags, weight in parts if 0 not in lags
        ]
        return notation.weighted_sum(left, "n"), notation.weighted_sum(right, "n")

    def describe(self, offset: int = 0) -> str:
        left, right = self._equation(offset, lambda lag: f"a({notation.shifted('n', -lag)})")
        return f"{left} = {right}{notation.initial_values(self.terms[: self.start], offset)}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        factor, rest = self._equation(
            offset, lambda lag: programs.stored_term(language, lag, offset) if lag else ""
        )
        step = programs.quotient(rest, factor, language)
        return programs.recurrence_program(language, self.terms[: self.start], step, offset)


@cache
def _powers(ring: Ring, length: int, degree: int) -> np.ndarray:
    return ring.array(n**exponent for n in range(length) for exponent in range(degree + 1)).reshape(
        length, -1
    )


def _simplified(parts: Parts) -> Parts:
    """The same relation with no common factor, and shifted so that it holds a(n)."""
    common = reduce(fmpz_poly.gcd, parts.values())
    shift = min((lag for lags in parts for lag in lags), default=0)
    later = fmpz_poly([shift, 1])
    return {tuple(lag - shift for lag in lags): (weight // common)(later) for lags, weight in parts.items()}


def spare_in(parts: Parts, terms: Sequence[Number], start: int, unknowns: int) -> int:
    """The equations from `start` on, less the unknowns. One in which every summand is 0 does not count."""
    telling = [
        n
        for n in range(start, len(terms))
        if any(all(terms[n - lag] for lag in lags) and weight(n) for lags, weight in parts.items())
    ]
    order, width = max(max(lags, default=0) for lags in parts), max(map(len, parts.values()))
    return spare_equations(terms, telling, order, unknowns, width)


def _candidates(terms: Terms, parts: Parts, unknowns: int, family: str, search: float) -> list[Candidate]:
    """Confirms a relation on the terms, from the last one back, and weighs it."""
    if len(parts) < 2 or any(lags.count(0) > 1 for lags in parts):
        return []
    order = max(lag for lags in parts for lag in lags)
    if (
        len(Recurrence(terms, parts, order).extend(INTEGRAL_TERMS)) < INTEGRAL_TERMS
        and terms[-1].bit_length() < 1 << 14
    ):
        return []
    start = len(terms)
    while start > order:
        factor, rest = _sides(parts, terms, start - 1)
        if not factor or factor * terms[start - 1] != rest:
            break
        start -= 1
    if not any(terms[start - order :]) or start == len(terms):
        return []
    spare, skipped = spare_in(parts, terms, start, unknowns), start - order
    size = bits(*(int(coefficient) for weight in parts.values() for coefficient in weight.coeffs()))
    score = net_evidence(surprises(terms)[start:], spare, size, search + 2 * log2(1 + skipped))
    rule = Recurrence(terms, parts, start)
    return propose(rule, family, score, spare=spare, size=size, skipped=skipped, unknowns=unknowns)


def fit_recurrence(
    terms: Terms, products: Sequence[Lags], degree: int, equations: int, family: str, search: float
) -> list[Candidate]:
    """A recurrence in these products, simplest first, that holds for the last `equations` terms at least."""
    first = len(terms) - equations

    def build(ring: Ring) -> np.ndarray:
        values = ring.array((*terms, 1))
        blocks = None
        for place in range(max(map(len, products))):
            # A product with too few factors is filled up with the 1 that follows the terms.
            lags = np.array([lags[place] if place < len(lags) else -len(terms) for lags in products])
            factor = values[np.minimum(np.arange(first, len(terms))[:, None] - lags, len(terms))]
            blocks = factor if blocks is None else ring.times(blocks, factor)
        assert blocks is not None
        return ring.pair_columns(blocks, _powers(ring, len(terms), degree)[first:])

    relation = find_relation(build)
    if relation is None:
        return []
    weights = [fmpz_poly(relation[low : low + degree + 1]) for low in range(0, len(relation), degree + 1)]
    parts = _simplified({lags: weight for lags, weight in zip(products, weights) if weight})
    used = (
        max(place for place, weight in enumerate(weights) if weight)
        + 1
        - (products[0] == () and not weights[0])
    )
    unknowns = used * (max(weight.degree() for weight in weights) + 1) - 1
    return _candidates(terms, parts, unknowns, family, search)
