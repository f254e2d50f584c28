"""Linear recurrences too long for the terms to determine, but with small or palindromic coefficients."""

from collections.abc import Iterator

import numpy as np
from flint import fmpz_poly
from numpy.lib.stride_tricks import sliding_window_view

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.families.holonomic import grows_steadily
from nextterm.rules.rational import rational_candidates
from nextterm.rules.solve import Ring, find_relation

ORDER = 35

MOST_TERMS = 60
LARGEST_BITS = 300
FREEDOMS = (4, 11)  # unknowns beyond the equations
SEARCH = 5.0


def _windows(ring: Ring, terms: Terms, order: int, skipped: int) -> np.ndarray:
    return sliding_window_view(ring.array(terms[skipped:]), order + 1)[:, ::-1]


def _palindromic(terms: Terms) -> Iterator[Candidate]:
    # Every reciprocal polynomial divides a palindromic one of even degree.
    half = len(terms) // 3

    def build(ring: Ring) -> np.ndarray:
        windows = _windows(ring, terms, 2 * half, 0)
        return (windows + windows[:, ::-1])[:, half::-1]

    if relation := find_relation(build):
        outward = fmpz_poly(relation).coeffs()
        denominator = fmpz_poly([*outward[:0:-1], 2 * outward[0], *outward[1:]])
        denominator //= denominator.content()
        if abs(denominator[0]) == 1:
            yield from rational_candidates(
                terms, denominator * denominator[0], len(outward) - 1, "short_linear", SEARCH
            )


def _small(terms: Terms, freedom: int) -> Iterator[Candidate]:
    order = (len(terms) + freedom - 2) // 2
    relation = find_relation(lambda ring: _windows(ring, terms, order, 1))
    if relation:
        denominator = fmpz_poly(relation[next(lag for lag, weight in enumerate(relation) if weight) :])
        if denominator[0] == 1:
            yield from rational_candidates(terms, denominator, denominator.degree(), "short_linear", SEARCH)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    size = max(map(abs, terms)).bit_length()
    if not 7 <= len(terms) <= MOST_TERMS or not len(terms) / 3 <= size <= LARGEST_BITS:
        return
    if not grows_steadily(terms):
        return
    yield from _palindromic(terms)
    for freedom in sorted({min(freedom, len(terms) // 2) for freedom in FREEDOMS}):
        yield from _small(terms, freedom)
