"""The examples that a formula must fit: checked, and with the ways in which they may have been rounded."""

import math
import numbers
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple, cast

import numpy as np

from nextterm.core import InputError
from nextterm.formula.expression import Expression, Variable, node, value_at
from nextterm.formula.operations import CEIL, FLOOR, ROUND, Operation, is_free_name

Point = tuple[float, ...]

MOST_EXAMPLES, MOST_VARIABLES, LARGEST = 10_000, 12, 1e150
SCREENED = 14  # examples on which the search compares expressions; what passes is checked on all
FLOAT_NOISE = 1e-11
FULL_PRECISION = 14  # outputs with this many digits were not rounded
NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?")

_DECIMALS = Operation("round", 2, 1, round, np.round)
_FIGURES = Operation("figures", 2, 1, lambda x, n: float(f"{x:.{n}g}"), np.round, "float('%.{1}g' % ({0}))")


class Rounding(NamedTuple):
    """Before this rounding, each output lay from `low` to `high`."""

    low: np.ndarray
    high: np.ndarray
    operation: Operation | None = None
    digits: tuple[int, ...] = ()

    def applied(self, expression: Expression) -> Expression:
        return node(self.operation, expression, *self.digits) if self.operation else expression


def read_number(value: Any, what: str) -> float:
    """An int or a float. Text is read too, since JSON carries large integers as strings."""
    if isinstance(value, str) and NUMBER.fullmatch(text := value.strip().replace("\N{MINUS SIGN}", "-")):
        value = int(text) if text.lstrip("+-").isdigit() else float(text)
    if isinstance(value, bool) or not isinstance(value, numbers.Real | Decimal) or value != value:
        raise InputError(f"{what} is not a number: {str(value)[:40]!r}")
    if abs(cast(float, value)) > LARGEST:
        raise InputError(f"{what} is beyond the limit of {LARGEST:g}")
    return (
        int(value)
        if isinstance(value, numbers.Integral)
        else float(str(value) if isinstance(value, np.floating) else value)
    )


def _is_list(value: Any) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)


def _whole_if_possible(values: Sequence[float]) -> list[float]:
    whole = all(isinstance(value, int) or (value.is_integer() and abs(value) < 2**53) for value in values)
    return [int(value) if whole else value for value in values]


def read_points(rows: Any, what: str = "input", width: int | None = None) -> list[Point]:
    """Points from a list of numbers, or of equally long lists of numbers."""
    if isinstance(rows, set | frozenset):
        raise InputError(f"the {what}s are a set, which has no order; give a list")
    if not _is_list(rows):
        raise InputError(f"the {what}s must be a list")
    points = []
    for number, row in enumerate(rows.to_numpy() if hasattr(rows, "to_numpy") else rows, 1):
        point = tuple(read_number(each, f"{what} {number}") for each in (row if _is_list(row) else [row]))
        width = width or len(point)
        if not point or len(point) != width:
            raise InputError(f"{what} {number} holds {len(point)} numbers, not {width or 'one or more'}")
        points.append(point)
    return list(zip(*map(_whole_if_possible, zip(*points))))


def _variables(names: Sequence[str] | None, width: int) -> list[Variable]:
    if names is None:
        names = "xyz"[:width] if width <= 3 else [f"x{number}" for number in range(1, width + 1)]
    if len(set(names)) != width or len(names) != width or not all(map(is_free_name, names)):
        raise InputError(
            f"the arguments need {width} different names that Python allows and no operation has"
        )
    return [Variable(name, column) for column, name in enumerate(names)]


class Examples:
    def __init__(self, inputs: Any, outputs: Any, names: Sequence[str] | None = None) -> None:
        points, results = read_points(inputs), [value for (value,) in read_points(outputs, "output", 1)]
        if len(points) != len(results):
            raise InputError(f"there are {len(points)} inputs but {len(results)} outputs")
        if not 1 <= len(points) <= MOST_EXAMPLES:
            raise InputError(f"there are {len(points)} examples; give 1 to {MOST_EXAMPLES:,}")
        if len(points[0]) > MOST_VARIABLES:
            raise InputError(f"an input has {len(points[0])} numbers, and the limit is {MOST_VARIABLES}")
        table: dict[Point, float] = {}
        for point, result in zip(points, results):
            if table.setdefault(point, result) != result:
                shown = list(point) if len(point) > 1 else point[0]
                raise InputError(f"the input {shown} has two outputs, {table[point]} and {result}")
        self.points, self.outputs = list(table), list(table.values())
        self.variables = _variables(names, len(points[0]))
        self.columns, self.targets = np.array(self.points, float).T, np.array(self.outputs, float)
        self.are_whole = all(isinstance(output, int) for output in self.outputs)
        order = np.argsort(self.targets, kind="stable")
        self.screened = order[np.linspace(0, len(order) - 1, min(len(order), SCREENED)).round().astype(int)]

        magnitudes = abs(self.targets)
        self._noise = FLOAT_NOISE * np.where(
            magnitudes, magnitudes, min(magnitudes[magnitudes > 0], default=1)
        )
        unit, self.roundings = self._roundings()
        spread = np.minimum(magnitudes, np.ptp(self.targets) or np.inf)
        self.information = float(np.sum(1 + np.log2(1 + spread / np.maximum(unit, self._noise))))

    def _roundings(self) -> tuple[Any, list[Rounding]]:
        """The worth of each output's last digit, and the roundings that would leave it. The first is none."""

        def between(below: Any, above: Any, operation: Operation | None = None, *digits: int) -> Rounding:
            low, high = self.targets - below - self._noise, self.targets + above + self._noise
            return Rounding(low, high, operation, digits)

        if self.are_whole:
            return 1, [between(0, 0), between(0.5, 0.5, ROUND), between(0, 1, FLOOR), between(1, 0, CEIL)]
        written = [Decimal(repr(output)).normalize() for output in self.outputs]
        figures = [len(each.as_tuple().digits) for each in written]
        decimals = [-int(each.as_tuple().exponent) for each in written]
        if max(figures) >= FULL_PRECISION:
            return 0, [between(0, 0)]
        # Of "so many decimals" and "so many figures", the likelier is the one that more outputs use in full.
        if decimals.count(max(decimals)) >= figures.count(max(figures)):
            unit = 10.0 ** -max(decimals)
            return unit, [between(0, 0), between(unit / 2, unit / 2, _DECIMALS, max(decimals))]
        units = 10.0 ** np.array([each.adjusted() + 1 - max(figures) for each in written])
        return units, [between(0, 0), between(units / 2, units / 2, _FIGURES, max(figures))]

    def screens(self) -> list[Rounding]:
        """Bounds on the screened outputs: as they are and, if they may be rounded, under any rounding."""
        bounds = np.array([(each.low, each.high) for each in self.roundings])[:, :, self.screened]
        lows, highs = bounds[:, 0], bounds[:, 1]
        return [Rounding(lows[0], highs[0]), Rounding(lows.min(axis=0), highs.max(axis=0))][: len(lows)]

    def fits(self, expression: Expression) -> bool:
        """Whether Python gives every output, up to the noise of floats."""
        for point, output, noise in zip(self.points, self.outputs, self._noise):
            value = value_at(expression, point)
            if value is None or abs(value) > 2 * LARGEST:
                return False
            if not self.are_whole:
                slack = 10 * noise
            else:
                slack = 0 if isinstance(value, int) or abs(output) >= 2**53 else min(10 * noise, 1e-4)
            if value != output and (slack == 0 or abs(value - output) > slack):
                return False
        return True

    def error(self, expression: Expression) -> float:
        """The root mean square error."""
        values = [value_at(expression, point) for point in self.points]
        misses = [math.inf if v is None or abs(v) > 1e300 else v - y for v, y in zip(values, self.outputs)]
        return math.hypot(*misses) / math.sqrt(len(misses))

    def probes(self) -> list[Point]:
        """Other points like the inputs, on which two formulas that both fit may be told apart."""
        chance, columns = np.random.default_rng(0), []
        for column, sample in zip(self.columns, zip(*self.points)):
            values = chance.uniform(column.min(), column.max() + (np.ptp(column) or 3) * 2, 12)
            values[:6] = chance.uniform(column.min(), column.max(), 6)
            columns.append([round(v) if isinstance(sample[0], int) else v for v in values.tolist()])
        return list(zip(*columns))
