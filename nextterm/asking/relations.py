"""Linear recurrences with polynomial coefficients among terms that may be fractions, or have a gap."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product
from math import lcm
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpz_poly

from nextterm.core import Number
from nextterm.long_integers import as_fraction
from nextterm.rules.recurrence import Parts
from nextterm.rules.solve import PRIME, Ring, find_relation

MOST_UNKNOWNS = 24


class Shape(NamedTuple):
    order: int
    degree: int
    added: int  # coefficients of the polynomial that is added

    @property
    def columns(self) -> int:
        return (self.order + 1) * (self.degree + 1) + self.added


def shapes(length: int, gap: bool) -> Iterator[Shape]:
    """Those that `length` terms fix with an equation to spare, wherever a gap is, the smallest first."""
    for shape in sorted(
        map(Shape._make, product(range(9), range(7), range(9))), key=lambda each: each.columns
    ):
        equations = length - shape.order - gap * (shape.order + 1)
        if (shape.added or shape.order) and shape.columns <= min(equations, MOST_UNKNOWNS + 1):
            yield shape


def _residue(value: Number) -> int | None:
    below = value.denominator % PRIME
    return value.numerator % PRIME * pow(below, -1, PRIME) % PRIME if below else None


def fit(values: Sequence[Number], shape: Shape, gap: int | None = None) -> Parts | None:
    """A relation that holds for the first few equations that avoid the gap; the caller checks the others."""
    usable = (n for n in range(shape.order, len(values)) if gap is None or not 0 <= n - gap <= shape.order)
    places = list(islice(usable, shape.columns + 3))
    residues = list(map(_residue, values[: max(places, default=0) + 1]))

    def build(ring: Ring) -> np.ndarray:
        # Most shapes fail modulo the prime, where the terms' length costs nothing.
        known: Sequence[Any] = values if ring.exact or None in residues else residues
        rows = []
        for n in places:
            window = known[n - shape.order : n + 1][::-1]
            scale = lcm(*(value.denominator for value in window))
            whole = [value.numerator * (scale // value.denominator) for value in window]
            rows += [value * n**power for value in whole for power in range(shape.degree + 1)]
            rows += [scale * n**power for power in range(shape.added)]
        return ring.array(rows).reshape(-1, shape.columns)

    relation = find_relation(build)
    if relation is None:
        return None
    width = shape.degree + 1
    parts: Parts = {(lag,): fmpz_poly(relation[lag * width :][:width]) for lag in range(shape.order + 1)}
    parts[()] = fmpz_poly(relation[(shape.order + 1) * width :])
    return {lags: weight for lags, weight in parts.items() if weight}


def solve_for(parts: Parts, values: Sequence[Number], n: int, lag: int = 0) -> Fraction | None:
    """The value at n - lag that the relation at n asks for, if it asks for one."""
    if not (factor := int(parts[(lag,)](n)) if (lag,) in parts else 0):
        return None
    others = (
        (weight(n), values[n - lags[0]] if lags else 1) for lags, weight in parts.items() if lags != (lag,)
    )
    rest = sum((weight * fmpq(*value.as_integer_ratio()) for weight, value in others), fmpq())
    return as_fraction(-rest / factor)
