"""Linear recurrences whose coefficients are polynomials in n, with or without a polynomial added."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.recurrence import fit_recurrence

ORDER = 20

HIGHEST_DEGREE = 12
SEARCH = 4.0


class Search(NamedTuple):
    most_unknowns: int
    freedom: int  # unknowns beyond the equations, left to the search for small coefficients
    skipped: int


SEARCHES = {
    "quick": (Search(16, 3, 1),),
    "normal": (Search(48, 1, 2), Search(36, 6, 0)),
    "full": (Search(90, 2, 3), Search(90, 5, 1), Search(90, 9, 0)),
}


@cache
def _shapes(length: int, search: Search) -> list[tuple[int, int, bool, int]]:
    """Order, degree, whether a polynomial is added, and equations, of each shape that no other one holds."""
    shapes = []
    for added in (False, True):
        lowest = 0
        for order in range(length // 2, 0, -1):
            equations = length - order - search.skipped
            blocks = order + 1 + added
            unknowns = min(equations + min(search.freedom, equations // 2 + 1), search.most_unknowns)
            degree = min(unknowns // blocks - 1, HIGHEST_DEGREE)
            if degree > lowest and equations >= 3 and not (added and order > 2):
                lowest = degree
                shapes.append((order, degree, added, min(equations, blocks * (degree + 1) + 1)))
    return sorted(shapes, key=lambda shape: shape[0] + shape[2])


def grows_steadily(terms: Terms) -> bool:
    """Whether the later terms mostly outgrow those four places back, as those of a recurrence do."""
    late = list(map(abs, terms[len(terms) // 3 :]))
    return sum(after < before for before, after in zip(late, late[4:])) <= len(late) // 10


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    # What grows slowly and is holonomic is nearly always rational.
    size = max(map(abs, terms[-4:])).bit_length()
    if size < len(terms) / 4 or not grows_steadily(terms):
        return
    # Only large terms hold enough information to single out small coefficients.
    for search in SEARCHES[effort][: 1 if size < len(terms) * 0.6 else None]:
        for order, degree, added, equations in _shapes(len(terms), search):
            products = [()] * added + [(lag,) for lag in range(order + 1)]
            for candidate in fit_recurrence(terms, products, degree, equations, "holonomic", SEARCH):
                yield candidate
                if candidate.evidence["spare"] >= 2 or candidate.score > 20:
                    return
