"""A classic, from any of its first indices on, up to an affine map: a(n) = (p*c(n+s) + q)/r."""

from bisect import insort
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from math import lcm

import numpy as np

from nextterm.classics import CLASSICS, Classic
from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic.expressions import Expression, Number, call
from nextterm.rules.arithmetic.formulas import MOST_SKIPPED, fit
from nextterm.rules.arithmetic.functions import named
from nextterm.rules.arithmetic.stored import stored
from nextterm.rules.evidence import bits

ORDER = 5
ALWAYS = True
AFTER_TRANSFORMS = True

SHIFTS = 40
COMPARED = 40  # terms that are compared modulo the prime, before the exact check
PRIME = 2**31 - 1
MOST_FITS = 6


@stored
def classic_residues() -> np.ndarray:
    """[classic, MOST_SKIPPED + position], with noise where there is no term."""
    width = MOST_SKIPPED + SHIFTS + COMPARED
    table = np.random.default_rng(0).integers(PRIME, size=(len(CLASSICS), width))
    for row, classic in zip(table, CLASSICS.values()):
        residues = [term % PRIME for term in classic.terms(width - MOST_SKIPPED)]
        row[MOST_SKIPPED : MOST_SKIPPED + len(residues)] = residues
    return table


@cache
def _rows() -> list[Classic]:
    return list(CLASSICS.values())


def _matches(terms: Terms, first: int, base: int, other: int) -> Iterator[tuple[Classic, int]]:
    """Classics, each with the position of terms[0] in it, of which terms[first:] seem an affine image."""
    table = classic_residues()
    rises = [(term - terms[base]) % PRIME for term in terms]

    def agree(at_base: np.ndarray, at_other: np.ndarray, at_third: np.ndarray, rise: object) -> np.ndarray:
        step = at_other - at_base
        return (step != 0) & (((at_third - at_base) * rises[other] - step * rise) % PRIME == 0)

    third = next(place for place in range(len(terms) - 1, -1, -1) if place not in (base, other))
    columns = (table[:, place : place + MOST_SKIPPED + SHIFTS] for place in (base, other, third))
    rows, shifts = np.nonzero(agree(*columns, rises[third]))  # type: ignore[call-arg]
    if len(rows):
        windows = table[rows[:, None], shifts[:, None] + np.arange(len(terms))]
        fits = agree(windows[:, [base]], windows[:, [other]], windows[:, first:], np.array(rises[first:]))
        for match in np.flatnonzero(fits.all(axis=1)):
            yield _rows()[rows[match]], int(shifts[match]) - MOST_SKIPPED


def _affine_image(name: str, start: int, terms: Terms, base: int, other: int) -> tuple[Expression, float]:
    at_base, at_other = (named(name).at(start + place) for place in (base, other))
    scale = Fraction(terms[other] - terms[base], at_other - at_base)
    shift = terms[base] - scale * at_base
    divisor = lcm(scale.denominator, shift.denominator)
    factor, addend = int(scale * divisor), int(shift * divisor)
    scaled = factor * call(name)
    expression = (Number(addend) + scaled if factor < 0 else scaled + addend) / divisor
    return expression, sum(2 + bits(number) for number in (factor - 1, addend, divisor - 1) if number)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    first, compared = min(MOST_SKIPPED, len(terms) // 5), terms[:COMPARED]
    base = len(compared) - 1
    other = next(
        (place for place in range(base, first - 1, -1) if (terms[place] - terms[base]) % PRIME), None
    )
    if len(terms) < 4 or other is None:
        return
    matches = [
        (named(classic.name).cost + bits(shift) - 1, at, classic.name, classic.offset + shift)
        for at, (classic, shift) in enumerate(_matches(compared, first, base, other))
        if shift + other >= 0 and classic.offset + shift + base <= classic.reach
    ]
    options: list[tuple[float, int, int, Expression]] = []
    for least_cost, at, name, start in sorted(matches):
        # A few terms match many classics, whose own terms are costly.
        if len(options) >= MOST_FITS and least_cost > options[MOST_FITS - 1][0]:
            break
        expression, cost = _affine_image(name, start, terms, base, other)
        insort(options, (least_cost + cost, at, start, expression))
    for cost, _, start, expression in options[:MOST_FITS]:
        yield from (each for each in fit(expression, start, terms, "classic", cost) if each.score > -4)
