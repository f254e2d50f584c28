"""Polynomials, and quasi-polynomials of a short period, after any leading terms."""

from collections.abc import Iterator
from math import log2

from flint import fmpz_poly

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.rational import ONE_MINUS_X, rational_candidates

ORDER = 1
AFTER_TRANSFORMS = True

HIGHEST_DEGREE = 60
PERIODS = (1, 2, 3, 4)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    series = fmpz_poly(list(terms))
    for period in PERIODS[: 1 if effort == "quick" else None]:
        step, differences = ONE_MINUS_X.inflate(period), series
        shortest, best = len(terms), 0
        for times in range(min(len(terms), HIGHEST_DEGREE) // period + 1):
            if len(differences) < shortest:
                shortest, best = len(differences), times
            differences = differences.mul_low(step, len(terms))
        if shortest < len(terms) and (best or period == 1):
            family = "polynomial" if period == 1 else "quasipolynomial"
            yield from rational_candidates(terms, step**best, 0, family, log2(1 + best) + 2 * log2(period))
