"""Linear recurrences with constant coefficients, after any number of leading terms that do not obey them."""

from collections.abc import Iterator
from math import log2

from flint import fmpz_mat, fmpz_poly, nmod_poly

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.rational import rational_candidates
from nextterm.rules.solve import lift

ORDER = 2
AFTER_TRANSFORMS = True

PRIME = 4_611_686_018_427_377_339  # a safe prime of 62 bits
LARGEST_SMALL = PRIME >> 22
LARGEST_SYSTEM = 1 << 20  # bits in a matrix that is solved exactly
MOST_FITS = 3


def _pade_denominators(terms: Terms) -> Iterator[tuple[int, nmod_poly]]:
    """Each denominator that the terms determine modulo the prime, with its spare equations.

    Euclid's algorithm on x^n and the series gives them all, from the longest numerator to the shortest.
    """
    before, numerator = nmod_poly([1], PRIME).left_shift(len(terms)), nmod_poly(list(terms), PRIME)
    earlier, denominator = nmod_poly([], PRIME), nmod_poly([1], PRIME)
    while numerator:
        quotient, remainder = divmod(before, numerator)
        spare = quotient.degree() - 1
        # With a far shorter numerator and nothing spare, the denominator is just the reciprocal series.
        if denominator[0] and len(denominator) > 1 and (spare or 2 * len(numerator) >= len(denominator)):
            yield spare, denominator
        before, numerator = numerator, remainder
        earlier, denominator = denominator, earlier - quotient * denominator


def _exact_denominator(terms: Terms, order: int) -> fmpz_poly | None:
    if order > 2 and order**2 * max(map(abs, terms)).bit_length() > LARGEST_SYSTEM:
        return None
    windows = [terms[n - order : n + 1][::-1] for n in range(max(order, len(terms) - order), len(terms))]
    kernel, nullity = fmpz_mat(windows).nullspace()
    denominator = fmpz_poly([kernel[lag, 0] for lag in range(order + 1)])
    if nullity != 1 or abs(denominator[0]) != denominator.content():
        return None
    return denominator // denominator[0]


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    fits = []
    for spare, residues in _pade_denominators(terms):
        # By Fatou's lemma the denominator of a series of integers has integer coefficients and starts with 1.
        # That is evidence even where no equation is spare.
        order = residues.degree()
        if abs(lift(int(residues[order] / residues[0]), PRIME)) < LARGEST_SMALL or spare:
            coefficients = [lift(int(value), PRIME) for value in (residues * (1 / residues[0])).coeffs()]
            if max(map(abs, coefficients)) < LARGEST_SMALL:
                fits.append((spare, fmpz_poly(coefficients)))
            elif spare and order < len(terms) and (exact := _exact_denominator(terms, order)):
                fits.append((spare, exact))
    for _, denominator in sorted(fits, key=lambda fit: (-fit[0], -len(fit[1])))[:MOST_FITS]:
        order = denominator.degree()
        yield from rational_candidates(terms, denominator, order, "linear", 1 + log2(order))
