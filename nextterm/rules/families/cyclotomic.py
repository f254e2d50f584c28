"""Quasi-polynomials with too few terms for their recurrence: the denominator is built from factors 1 - x^k."""

from collections.abc import Iterator
from functools import cache
from math import log2, prod

import numpy as np
from flint import fmpz_poly

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.rational import ONE_MINUS_X, rational_candidates

ORDER = 25

FEWEST_TERMS = 12
MOST_TERMS = 130
LARGEST_BITS = 44
MOST_FACTORS = 12
BEAM = {"quick": 1, "normal": 3, "full": 8}

Factors = tuple[tuple[int, ...], int]  # each k of a factor (1 - x^k)/(1 - x), and the power of 1 - x


@cache
def _earlier(length: int) -> np.ndarray:
    """For each k, the position k before each term; -1 where there is none."""
    return np.maximum(np.arange(length) - np.arange(1, 2 * length // 3)[:, None], -1)


def _denominator(periods: tuple[int, ...], ones: int) -> fmpz_poly:
    factors = [ONE_MINUS_X.inflate(period) // ONE_MINUS_X for period in periods]
    return prod(factors, start=ONE_MINUS_X**ones)


def _smoothest_difference(terms: Terms) -> tuple[np.ndarray, int]:
    """The differences that leave the later terms smallest, and their order."""
    series, order = np.array(terms, dtype=float), 0
    half = len(terms) // 2
    while order < half:
        following = series.copy()
        following[1:] -= series[:-1]
        if np.abs(following[half:]).sum() >= np.abs(series[half:]).sum():
            break
        series, order = following, order + 1
    return series, order


def _search(series: np.ndarray, ones: int, width: int) -> Iterator[tuple[fmpz_poly, float]]:
    """Denominators that leave a numerator ending in zeros, each with its cost in bits.

    A beam search: each step multiplies by 1 - x^k or (1 - x^k)/(1 - x), and keeps the smallest products.
    Floats are enough to steer by, since the caller confirms exactly.
    """
    earlier = _earlier(len(series))
    emphasis = np.linspace(0.1, 1, len(series)) ** 2
    beam = series[None]
    factors: list[Factors] = [((), ones)]
    smallest = np.sqrt(np.abs(series)) @ emphasis
    for _ in range(MOST_FACTORS):
        padded = np.hstack([beam, np.zeros((len(beam), 1))])
        products = beam[:, None] - padded[:, earlier]
        products = np.stack([products.cumsum(axis=2), products], axis=2).reshape(-1, len(series))
        sizes = np.sqrt(np.abs(products)) @ emphasis
        sizes[:: 2 * len(earlier)] = np.inf  # (1 - x)/(1 - x)
        best = np.argsort(sizes)[: 2 * width]
        chosen: dict[Factors, int] = {}
        for index in best.tolist():
            parent, move = divmod(index, 2 * len(earlier))
            periods = tuple(sorted((*factors[parent][0], move // 2 + 1))) if move > 1 else factors[parent][0]
            chosen.setdefault((periods, factors[parent][1] + move % 2), index)
        factors = list(chosen)[:width]
        beam = products[[chosen[key] for key in factors]]
        for (periods, count), product in zip(factors, beam):
            if not product[-3:].any():
                yield (
                    _denominator(periods, count),
                    sum(2 + log2(period) for period in periods) + log2(2 + count),
                )
        if sizes[best[0]] > 0.97 * smallest or not beam[0, len(series) // 2 :].any():
            return
        smallest = sizes[best[0]]


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if not FEWEST_TERMS <= len(terms) <= MOST_TERMS or max(map(abs, terms)).bit_length() > LARGEST_BITS:
        return
    found = []
    for denominator, cost in _search(*_smoothest_difference(terms), BEAM[effort]):
        found += rational_candidates(terms, denominator, 0, "quasipolynomial", cost)
    yield from sorted(found, key=lambda candidate: -candidate.score)[:2]
