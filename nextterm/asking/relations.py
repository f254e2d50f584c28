"""Linear recurrences with polynomial coefficients among terms that may be fractions, or have a gap."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import lcm
from typing import NamedTuple

from flint import fmpz_poly

from nextterm.core import Number
from nextterm.rules.recurrence import Parts
from nextterm.rules.solve import find_relation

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


def fit(values: Sequence[Number], shape: Shape, gap: int | None = None) -> Parts | None:
    """A relation that holds for the first few equations that avoid the gap; the caller checks the others."""
    usable = [n for n in range(shape.order, len(values)) if gap is None or not 0 <= n - gap <= shape.order]
    rows = []
    for n in usable[: shape.columns + 3]:
        window = values[n - shape.order : n + 1][::-1]
        scale = lcm(*(value.denominator for value in window))
        row = [int(value * scale) * n**power for value in window for power in range(shape.degree + 1)]
        rows += [*row, *(scale * n**power for power in range(shape.added))]
    relation = find_relation(lambda ring: ring.array(rows).reshape(-1, shape.columns))
    if relation is None:
        return None
    width = shape.degree + 1
    parts: Parts = {(lag,): fmpz_poly(relation[lag * width :][:width]) for lag in range(shape.order + 1)}
    parts[()] = fmpz_poly(relation[(shape.order + 1) * width :])
    return {lags: weight for lags, weight in parts.items() if weight}


def solve_for(parts: Parts, values: Sequence[Number], n: int, lag: int = 0) -> Fraction | None:
    """The value at n - lag that the relation at n asks for, if it asks for one."""
    factor = int(parts[(lag,)](n)) if (lag,) in parts else 0
    others = ((int(weight(n)), lags) for lags, weight in parts.items() if lags != (lag,))
    rest = sum(weight * (values[n - lags[0]] if lags else 1) for weight, lags in others)
    return Fraction(-rest, factor) if factor else None
