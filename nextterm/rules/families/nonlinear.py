"""Recurrences in products of earlier terms: iterated polynomials, Somos sequences and their kin."""

from collections.abc import Iterator

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.recurrence import Lags, fit_recurrence

ORDER = 30

FREEDOM = 2  # unknowns beyond the equations, left to the search for small coefficients
SEARCH = 6.0
LARGEST_BITS = 400_000


def _somos(order: int) -> list[Lags]:
    return [*((lag, order - lag) for lag in range(order // 2 + 1)), ()]


# Products, simplest first, of which as many are used as the terms allow, and the degree in n.
EXPLOSIVE: list[tuple[list[Lags], int]] = [
    ([(0,), (1, 1), (1,), (), (1, 1, 1), (1, 1, 1, 1)], 0),
    ([(0,), (1, 2), (1,), (2,), (), (1, 1), (2, 2), (1, 1, 2), (1, 2, 2), (2, 2, 2)], 0),
    ([(0,), (1, 1), (2, 2), (2,), (1,), (3, 3), (3,)], 0),
    ([(0,), (1, 2), (3,), (1, 3), (2, 3), (1,), (2,), (1, 2, 3), ()], 0),
    ([(0,), (1, 1), (1,), ()], 1),
    ([(0, 2), (1, 1), (1,), (), (1, 1, 1), (1, 1, 2), (1, 2), (1, 1, 1, 1)], 0),
]
GRADUAL: list[tuple[list[Lags], int]] = [
    ([(0, 2), (1, 1), (1, 2), (1,), ()], 2),
    ([(0, 3), (1, 2), (1,), (2,), (), (1, 1), (2, 2), (1, 3), (2, 3), (1, 1, 2), (1, 2, 2)], 0),
    ([(0, 4), (1, 3), (2, 2), (2,), (), (1,), (3,), (1, 2), (2, 3), (1, 2, 3)], 0),
    *((_somos(order), 0) for order in range(5, 10)),
]


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if len(terms) < 5:
        return
    half, before, last = (
        max(map(abs, terms[:end])).bit_length() for end in ((len(terms) + 1) // 2, -2, None)
    )
    if not 8 <= last <= LARGEST_BITS:
        return
    shapes = EXPLOSIVE * (last > 1.4 * before) + GRADUAL * (last > 2.6 * half and last > len(terms) / 2)
    for products, degree in shapes:
        equations = len(terms) - max(lag for lags in products[:4] for lag in lags) - (len(terms) > 8)
        used = [lags for lags in products if max(lags, default=0) <= len(terms) - equations]
        used = used[: (equations + FREEDOM) // (degree + 1)]
        if len(used) >= 2 and equations >= 3:
            equations = min(equations, len(used) * (degree + 1) + 1)
            for candidate in fit_recurrence(terms, used, degree, equations, "nonlinear", SEARCH):
                yield candidate
                if candidate.evidence["spare"] >= 2:
                    return
