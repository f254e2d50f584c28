"""Screens: many conditions that hold for some members of a set, held as arrays until one is wanted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nextterm.rules.arithmetic.expressions import Block, Expression, Number


@dataclass(frozen=True)
class Screen:
    costs: np.ndarray
    passes: Callable[[Sample], np.ndarray]  # [condition, number]: whether the number may meet the condition
    condition: Callable[[int], Expression]


@dataclass(eq=False)
class Axis:
    """The choices for one place in a condition."""

    choices: Sequence[Expression]

    @cached_property
    def costs(self) -> np.ndarray:
        return np.array([choice.cost for choice in self.choices])

    def values(self, sample: Sample) -> np.ndarray:
        """[choice, number]"""
        values = np.empty((len(self.choices), len(sample.numbers)))
        for row, choice in zip(values, self.choices):
            row[:] = choice.over(sample.numbers)
        return values


class Constants(Axis):
    def __init__(self, *groups: Sequence[int]) -> None:
        numbers = list(dict.fromkeys(number for group in groups for number in group))
        super().__init__([Number(number) for number in numbers])
        self._column = np.array(numbers, dtype=float)[:, None]

    def values(self, sample: Sample) -> np.ndarray:
        return self._column.repeat(len(sample.numbers), axis=1)


@dataclass(eq=False)
class Sample:
    """Some numbers, as floats, and the values at them of each axis that has been asked for."""

    numbers: np.ndarray
    _values: dict[Axis, np.ndarray] = field(default_factory=dict)

    def __getitem__(self, axis: Axis) -> np.ndarray:
        if axis not in self._values:
            self._values[axis] = axis.values(self)
        return self._values[axis]


def spread(numbers: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of the numbers, evenly from first to last."""
    if len(numbers) <= count:
        return numbers
    return numbers[np.arange(count) * (len(numbers) - 1) // (count - 1)]


@dataclass(frozen=True)
class Grid:
    """The conditions `make(choice, choice, ...)` for every way to choose from each axis."""

    make: Callable[..., Expression]
    axes: tuple[Axis, ...]
    most_kept = 300

    def _verdicts(self, sample: Sample, choices: Sequence[np.ndarray], columns: slice) -> np.ndarray:
        blocks = (Block(sample[axis][:, columns][chosen]) for axis, chosen in zip(self.axes, choices))
        return self.make(*blocks).over(sample.numbers[columns])

    def screen(self, sample: Sample) -> Screen | None:
        """Nearly all conditions fail at once, so each stage tries those that are left on more members."""
        sizes = [len(axis.choices) for axis in self.axes]
        middle = len(sample.numbers) // 3
        first = self._verdicts(sample, np.ix_(*map(np.arange, sizes)), slice(middle, middle + 1))
        choices = np.nonzero(first[..., 0] != 0)
        for columns in (slice(middle + 1, middle + 3), slice(middle + 3, middle + 8), slice(None)):
            if not len(choices[0]):
                return None
            verdicts = self._verdicts(sample, choices, columns)
            kept = (verdicts != 0).all(axis=1)
            choices = tuple(chosen[kept] for chosen in choices)
        costs = 2 + sum(axis.costs[chosen] for axis, chosen in zip(self.axes, choices))
        # What no table could decide is likelier to be false.
        best = np.argsort(costs + np.isnan(verdicts[kept]).sum(axis=1), kind="stable")[: self.most_kept]
        choices = tuple(chosen[best] for chosen in choices)

        def passes(others: Sample) -> np.ndarray:
            verdicts = self._verdicts(others, choices, slice(None))
            return np.where(np.isnan(verdicts), 0.4, verdicts)

        return Screen(
            costs[best],  # type: ignore[index]
            passes,
            lambda index: self.make(
                *(axis.choices[chosen[index]] for axis, chosen in zip(self.axes, choices))
            ),
        )
