"""A table of simple constants, in which a number is looked up by its first 12 digits."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from math import ceil, floor, gcd

import numpy as np
from flint import ctx

from nextterm.rules.arithmetic.reals.terms import (
    CATALAN,
    EULER,
    FUNCTIONS,
    ONE,
    PHI,
    PI,
    E,
    Real,
    asin,
    atan,
    cos,
    fraction,
    gamma,
    log,
    sin,
    sqrt,
    tan,
    whole,
    zeta,
)
from nextterm.rules.arithmetic.stored import stored

TOLERANCE = 1e-12


def _coprime_pairs(most: int) -> list[tuple[int, int]]:
    return [(p, q) for p, q in product(range(1, most + 1), repeat=2) if gcd(p, q) == 1]


@cache
def famous_constants() -> list[Real]:
    roots = [sqrt(whole(k)) for k in (2, 3, 5, 6, 7, 8, 10)]
    logarithms = [log(whole(k)) for k in (2, 3, 5, 10)]
    return [PI, E, PHI, EULER, *roots, *logarithms, PI**2, sqrt(PI), log(PI), zeta(whole(3)), CATALAN]


def _constants() -> Iterator[Real]:
    famous = famous_constants()
    yield from famous
    core = [ONE, whole(2), whole(3), fraction(1, 2), PI / 2, PI / 4, PI * 2, *famous[:7], famous[11]]
    arguments = [
        *famous,
        *core[4:7],
        *map(whole, range(13, 101)),
        *(fraction(*pair) for pair in _coprime_pairs(12)),
    ]
    arguments += [PI * p / q for p, q in _coprime_pairs(6)] + [sqrt(whole(k)) * PI for k in (2, 3, 5, 163)]
    yield from (outer(argument) for argument in arguments for outer in FUNCTIONS)
    yield from (
        outer(inner(argument)) for argument in core for inner in FUNCTIONS[:25] for outer in FUNCTIONS[:25]
    )
    for left, right in permutations([*famous, *core[:4], sin(ONE), cos(ONE)], 2):
        for joined in (left + right, left - right, left * right, left / right, left**right):
            yield from (joined, sqrt(joined), log(joined), ONE / joined)
    yield from (log(whole(k)) / log(whole(base)) for base in range(2, 25) for k in range(2, 51))
    yield from (whole(k) ** fraction(1, root) for root in range(4, 25) for k in range(2, 101))
    yield from (each(PI * degrees / 180) for each in (sin, tan) for degrees in range(1, 90))
    yield from (gamma(fraction(p, 24)) for p in range(1, 24))
    for p, q in _coprime_pairs(9):
        yield from (
            each(argument) / PI
            for each in (asin, atan)
            for argument in (fraction(p, q), sqrt(fraction(p, q)))
        )


@cache
def all_constants() -> list[Real]:
    return list(_constants())


@stored
def constant_keys() -> np.ndarray:
    """[kind, 0] are sorted keys and [kind, 1] the places of their constants.

    The keys of kind 0 are logarithms, and those of kind 1 are fractional parts.
    """
    with ctx.workprec(80):
        values = np.array([float(constant.value) for constant in all_constants()])
    costs = np.array([constant.cost for constant in all_constants()])
    with np.errstate(all="ignore"):
        usable = np.flatnonzero(
            (abs(np.log(abs(values))) < 45) & (abs(values * 5040 - np.round(values * 5040)) > 1e-7)
        )
    keys = np.stack([np.log(abs(values[usable])), values[usable] % 1])
    orders = [np.lexsort((costs[usable], np.round(kind, 12))) for kind in keys]
    return np.array([[np.round(kind[order], 12), usable[order]] for kind, order in zip(keys, orders)])


@cache
def _ratios() -> np.ndarray:
    pairs = [*_coprime_pairs(24), *((k, 1) for k in range(25, 101)), *((1, k) for k in range(25, 181))]
    return np.log([p / q for p, q in pairs])


def related_constants(readings: list[float]) -> list[Real]:
    """Constants c such that a reading is nearly r*c or r + c/k for a simple fraction r, simplest first."""
    numbers = np.array(readings)[:, None]
    multiples = numbers * np.arange(1, 13)
    wanted = (np.log(numbers) + _ratios(), np.concatenate([multiples, -multiples]) % 1)
    places: set[float] = set()
    for (keys, indices), queries in zip(constant_keys(), wanted):
        first = keys.searchsorted(queries.ravel() - TOLERANCE).clip(max=len(keys) - 1)
        places.update(indices[first[abs(keys[first] - queries.ravel()) < TOLERANCE]])
    return sorted((all_constants()[int(place)] for place in sorted(places)), key=lambda each: each.cost)


def _simplest_fraction(low: Fraction, high: Fraction) -> Fraction:
    if ceil(low) <= high:
        return Fraction(ceil(low))
    return floor(low) + 1 / _simplest_fraction(1 / (high % 1), 1 / (low % 1))


def simplest_between(low: float, high: float) -> Real:
    """For positive bounds: a fraction, or a constant of the table, perhaps plus a whole number or scaled."""
    ratio = _simplest_fraction(Fraction(low), Fraction(high))
    options = [fraction(ratio.numerator, ratio.denominator)]
    (logarithms, by_size), (fractional_parts, by_part) = constant_keys()

    def cheapest(keys: np.ndarray, places: np.ndarray, first: float, last: float) -> list[Real]:
        found = places[keys.searchsorted(first - TOLERANCE) : keys.searchsorted(last + TOLERANCE)]
        return sorted((all_constants()[int(place)] for place in found), key=lambda each: each.cost)[:2]

    if options[0].cost > 9:
        for p, q in _coprime_pairs(4):
            for constant in cheapest(logarithms, by_size, *np.log([low * q / p, high * q / p])):
                scaled = constant * p if p > 1 else constant
                options.append(scaled / q if q > 1 else scaled)
        for constant in cheapest(fractional_parts, by_part, low % 1, high % 1):
            shift = round(low - float(constant.value))
            options.append(constant + shift if shift > 0 else constant - -shift)
    with ctx.workprec(80):
        inside = [option for option in options[1:] if low <= float(option.value) <= high]
    return min([options[0], *inside], key=lambda option: option.cost)
