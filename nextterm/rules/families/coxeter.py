"""Growth series of Coxeter groups in which every two generators obey the same relation (s*t)^m = 1."""

from collections.abc import Iterator

from flint import fmpz_poly

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.rational import rational_candidates

ORDER = 12

SEARCH = 16.0


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    """Such a series is geometric up to x^m, where it falls short by one word for each pair of generators.

    Its recurrence has order m + 1, so once m passes half the terms no general fit can find it.
    """
    if len(terms) < 5 or terms[0] != 1 or terms[1] < 3:
        return
    ratio = terms[1] - 1
    pairs = terms[1] * ratio // 2
    m = next((n for n in range(2, len(terms)) if terms[n] != ratio * terms[n - 1]), None)
    if m and terms[m] == ratio * terms[m - 1] - pairs:
        denominator = fmpz_poly([1, -ratio]) + fmpz_poly([pairs - 1, ratio - pairs]).left_shift(m)
        yield from rational_candidates(terms, denominator, 0, "linear", SEARCH)
