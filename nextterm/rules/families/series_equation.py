"""Algebraic, differential and Mahler equations of the ordinary and the exponential generating function."""

from collections.abc import Iterator
from itertools import combinations_with_replacement

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.families.holonomic import grows_steadily
from nextterm.rules.series import EquationFitter, Factor, GeneratingFunction, Product

ORDER = 40

FEWEST_TERMS = 8
MOST_TERMS = 70
LARGEST_BITS = 2_000
MOST_UNKNOWNS = {"quick": 16, "normal": 42, "full": 66}
FREEDOM = {
    "quick": 2,
    "normal": 4,
    "full": 8,
}  # unknowns beyond the equations, left to the search for small coefficients
SEARCH = 7.0

A, SLOPE, CURVATURE, SQUARED, CUBED = Factor(), Factor(1), Factor(2), Factor(power=2), Factor(power=3)


def _products(factors: list[Factor], degree: int) -> list[Product]:
    return [product for size in range(degree + 1) for product in combinations_with_replacement(factors, size)]


ALGEBRAIC = [_products([A], degree) for degree in (2, 3, 4, 6)]
RICCATI: list[Product] = [(), (A,), (SLOPE,), (A, A), (A, SLOPE)]
FIRST_ORDER = [*_products([A, SLOPE], 2), (A, A, A), (A, A, SLOPE), (A, A, A, A), (A, A, A, SLOPE)]
SECOND_ORDER = _products([A, SLOPE, CURVATURE], 2)
# The logarithm of an e.g.f. is often simpler than the function: these are linear equations for A'/A.
LOGARITHMIC: list[Product] = [(A, A), (A, SLOPE), (SLOPE, SLOPE), (A, CURVATURE)]
MAHLER: list[list[Product]] = [[(), (A,), (SQUARED,), (CUBED,)], _products([A, SQUARED], 2)]


def _searches(terms: Terms) -> Iterator[tuple[GeneratingFunction, list[list[Product]]]]:
    """The equations that suit how fast the terms grow."""
    half = len(terms) // 2
    early, late = (max(map(abs, part)).bit_length() for part in (terms[:half], terms[half:]))
    if late < len(terms) / 8:
        return
    if late < len(terms) / 3:
        yield GeneratingFunction(terms), MAHLER[:1]
    elif late < 2.3 * early and late < 8 * len(terms):
        yield GeneratingFunction(terms), [*ALGEBRAIC, MAHLER[1]]
        if late > 2 * len(terms):
            yield GeneratingFunction(terms, exponential=True), [FIRST_ORDER, SECOND_ORDER]
    else:
        yield GeneratingFunction(terms), [*ALGEBRAIC, FIRST_ORDER]
        for first in (0, 1):
            shapes = [RICCATI, LOGARITHMIC, FIRST_ORDER, SECOND_ORDER]
            yield GeneratingFunction(terms, exponential=True, first=first), shapes


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if not FEWEST_TERMS <= len(terms) <= MOST_TERMS or max(map(abs, terms)).bit_length() > LARGEST_BITS:
        return
    if not grows_steadily(terms):
        return
    for function, shapes in _searches(terms):
        fitter = EquationFitter(function)
        for products in shapes:
            order = max(factor.derivative for product in products for factor in product)
            unknowns = min(len(function) - order + FREEDOM[effort], MOST_UNKNOWNS[effort])
            for candidate in (
                fitter.fit(products, unknowns // len(products) - 1, SEARCH)
                if unknowns >= len(products)
                else ()
            ):
                yield candidate
                if candidate.evidence["spare"] >= 2:
                    return
