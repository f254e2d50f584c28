"""A table of simple constants, in which a number is looked up by its first 12 digits."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import permutations, product
from math import ceil, floor, gcd, prod
from operator import add, mul, sub, truediv
from typing import Any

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


def _recipes() -> Iterator[tuple[Callable[..., Real], list[Any]]]:
    """Each makes a constant of every way to choose its arguments, so that only those wanted get made."""
    famous, outermost = famous_constants(), FUNCTIONS[:25]
    core = [ONE, whole(2), whole(3), fraction(1, 2), PI / 2, PI / 4, PI * 2, *famous[:7], famous[11]]
    arguments = [*famous, *core[4:7], *map(whole, range(13, 101))]
    arguments += [fraction(*pair) for pair in _coprime_pairs(12)]
    arguments += [PI * p / q for p, q in _coprime_pairs(6)] + [sqrt(whole(k)) * PI for k in (2, 3, 5, 163)]
    pairs = list(permutations([*famous, *core[:4], sin(ONE), cos(ONE)], 2))
    wrappers = (_itself, sqrt, log, ONE.__truediv__)
    yield _itself, [famous]
    yield lambda argument, outer: outer(argument), [arguments, FUNCTIONS]
    yield lambda argument, inner, outer: outer(inner(argument)), [core, outermost, outermost]
    yield lambda pair, join, outer: outer(join(*pair)), [pairs, (add, sub, mul, truediv, pow), wrappers]
    yield lambda base, k: log(whole(k)) / log(whole(base)), [range(2, 25), range(2, 51)]
    yield lambda root, k: whole(k) ** fraction(1, root), [range(4, 25), range(2, 101)]
    yield lambda outer, degrees: outer(PI * degrees / 180), [(sin, tan), range(1, 90)]
    yield lambda p: gamma(fraction(p, 24)), [range(1, 24)]
    yield (
        lambda pair, outer, inner: outer(inner(fraction(*pair))) / PI,
        [_coprime_pairs(9), (asin, atan), (_itself, sqrt)],
    )


def _itself(constant: Real) -> Real:
    return constant


@cache
def _listed_recipes() -> list[tuple[Callable[..., Real], list[Any]]]:
    return list(_recipes())


def _constant(place: float) -> Real:
    index = int(place)
    for make, choices in _listed_recipes():
        shape = tuple(map(len, choices))
        if index < prod(shape):
            return make(*(each[int(at)] for each, at in zip(choices, np.unravel_index(index, shape))))
        index -= prod(shape)
    raise IndexError(place)


@stored
def constant_keys() -> np.ndarray:
    """[kind, 0] are sorted keys, [kind, 1] the places of their constants and [kind, 2] their costs.

    The keys of kind 0 are logarithms, and those of kind 1 are fractional parts.
    """
    constants = [make(*chosen) for make, choices in _recipes() for chosen in product(*choices)]
    with ctx.workprec(80):
        values = np.array([float(constant.value) for constant in constants])
    costs = np.array([constant.cost for constant in constants])
    with np.errstate(all="ignore"):
        usable = np.flatnonzero(
            (abs(np.log(abs(values))) < 45) & (abs(values * 5040 - np.round(values * 5040)) > 1e-7)
        )
    keys = np.stack([np.log(abs(values[usable])), values[usable] % 1])
    orders = [np.lexsort((costs[usable], np.round(kind, 12))) for kind in keys]
    return np.array(
        [
            [np.round(kind[order], 12), usable[order], costs[usable[order]]]
            for kind, order in zip(keys, orders)
        ]
    )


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
    for (keys, indices, _), queries in zip(constant_keys(), wanted):
        first = keys.searchsorted(queries.ravel() - TOLERANCE).clip(max=len(keys) - 1)
        places.update(indices[first[abs(keys[first] - queries.ravel()) < TOLERANCE]])
    return sorted(map(_constant, sorted(places)), key=lambda each: each.cost)


def _simplest_fraction(low: Fraction, high: Fraction) -> Fraction:
    if ceil(low) <= high:
        return Fraction(ceil(low))
    return floor(low) + 1 / _simplest_fraction(1 / (high % 1), 1 / (low % 1))


def simplest_between(low: float, high: float) -> Real:
    """For positive bounds: a fraction, or a constant of the table, perhaps plus a whole number or scaled."""
    ratio = _simplest_fraction(Fraction(low), Fraction(high))
    options = [fraction(ratio.numerator, ratio.denominator)]

    def cheapest(kind: int, first: float, last: float) -> Iterator[Real]:
        keys, places, costs = constant_keys()[kind]
        between = slice(keys.searchsorted(first - TOLERANCE), keys.searchsorted(last + TOLERANCE))
        return map(_constant, places[between][costs[between].argsort(kind="stable")[:2]])

    if options[0].cost > 9:
        for p, q in _coprime_pairs(4):
            for constant in cheapest(0, *np.log([low * q / p, high * q / p])):
                scaled = constant * p if p > 1 else constant
                options.append(scaled / q if q > 1 else scaled)
        for constant in cheapest(1, low % 1, high % 1):
            shift = round(low - float(constant.value))
            options.append(constant + shift if shift > 0 else constant - -shift)
    with ctx.workprec(80):
        inside = [option for option in options[1:] if low <= float(option.value) <= high]
    return min([options[0], *inside], key=lambda option: option.cost)
