"""Linear recurrences whose coefficients are polynomials in n, with or without a polynomial added."""

from collections.abc import Iterator
from functools import cache

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.recurrence import fit_recurrence

ORDER = 20

MOST_UNKNOWNS = {"quick": 16, "normal": 48, "full": 90}
HIGHEST_DEGREE = 12
FREEDOM = 3  # unknowns beyond the equations, left to the search for small coefficients
SKIPPED = 1
SEARCH = 4.0


@cache
def _shapes(length: int, most_unknowns: int) -> list[tuple[int, int, bool, int]]:
    """Order, degree, whether a polynomial is added, and equations, of each shape that no other one holds."""
    shapes = []
    for added in (False, True):
        lowest = 0
        for order in range(length // 2, 0, -1):
            equations = length - order - SKIPPED
            blocks = order + 1 + added
            degree = min(min(equations + FREEDOM, most_unknowns) // blocks - 1, HIGHEST_DEGREE)
            if degree > lowest and equations >= 3 and not (added and order > 2):
                lowest = degree
                shapes.append((order, degree, added, min(equations, blocks * (degree + 1) + 1)))
    return sorted(shapes, key=lambda shape: shape[0] + shape[2])


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if max(map(abs, terms[-4:])).bit_length() < len(terms) / 4:
        return  # what grows this slowly and is holonomic is nearly always rational
    for order, degree, added, equations in _shapes(len(terms), MOST_UNKNOWNS[effort]):
        products = [()] * added + [(lag,) for lag in range(order + 1)]
        for candidate in fit_recurrence(terms, products, degree, equations, "holonomic", SEARCH):
            yield candidate
            if candidate.evidence["spare"] >= 2:
                return
