"""Conditions on the tabled functions of a number, of its neighbours and of its images."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np

from nextterm.rules.arithmetic.expressions import Block, Call, Expression, N, apply, call
from nextterm.rules.arithmetic.functions import function_table, table_rows, tabled_functions
from nextterm.rules.arithmetic.sets.screens import Axis, Sample, Screen


class _Calls(Sequence[Expression]):
    """Each argument, followed by each tabled function of it."""

    def __init__(self, arguments: Sequence[Expression]) -> None:
        self.arguments, self.width = arguments, len(tabled_functions()) + 1

    def __len__(self) -> int:
        return len(self.arguments) * self.width

    def __getitem__(self, index: Any) -> Any:
        argument, column = divmod(range(len(self))[index], self.width)
        inner = self.arguments[argument]
        return Call(tabled_functions()[column - 1], inner) if column else inner


class Features(Axis):
    def __init__(self, arguments: Sequence[Expression]) -> None:
        super().__init__(_Calls(arguments))
        self.arguments = Axis(arguments)

    @cached_property
    def costs(self) -> np.ndarray:
        outer = np.array([0, *(function.cost for function in tabled_functions())])
        return (self.arguments.costs[:, None] + outer).ravel()

    def row(self, feature: Expression) -> int:
        arguments, functions = self.arguments.choices, tabled_functions()
        if isinstance(feature, Call) and feature not in arguments:
            return self.row(feature.argument) + functions.index(feature.function) + 1
        return arguments.index(feature) * (len(functions) + 1)

    def values(self, sample: Sample) -> np.ndarray:
        arguments = sample[self.arguments].T
        values = np.empty((*arguments.shape, len(tabled_functions()) + 1), dtype=np.float32)
        values[..., 0] = np.where(arguments < 1 << 24, arguments, np.nan)
        values[..., 1:] = function_table()[table_rows(arguments)]
        return values.reshape(len(arguments), -1).T


@cache
def features() -> Features:
    images = "prime primepi sigma phi reverse digit_sum next_prime aliquot_sum"
    return Features(
        [N, N + 1, N - 1, N + 2, N - 2, 2 * N, 2 * N + 1, 2 * N - 1, 3 * N, N**2, *map(call, images.split())]
    )


class Selection(Axis):
    """Some of the features, read from their table."""

    def __init__(self, choices: Sequence[Expression]) -> None:
        super().__init__(choices)
        self._rows = [features().row(choice) for choice in choices]

    def values(self, sample: Sample) -> np.ndarray:
        return sample[features()][self._rows].astype(float)


def _screen(
    rows: np.ndarray, costs: Any, test: Callable[..., Any], make: Callable[..., Expression]
) -> Screen:
    """Conditions on the features in `rows`. `make` is given a feature and its place among them."""
    axis = features()
    return Screen(
        axis.costs[rows] + costs,
        lambda others: test(others[axis][rows]),
        lambda index: make(axis.choices[rows[index]], index),
    )


def _compared(sign: str, test: Callable[..., Any], rows: np.ndarray, limits: np.ndarray) -> Screen:
    limits = limits[rows]
    return _screen(
        rows,
        2 + 1.5 * np.log2(abs(limits) + 1) + 2 * (sign != "="),
        lambda values: test(values, limits[:, None]),
        lambda feature, index: apply(sign, feature, int(limits[index])),
    )


def _having(values: np.ndarray, rows: np.ndarray, make: Callable[[Expression], Expression]) -> Screen:
    for columns in (slice(-1, None), slice(-4, -1), slice(None)):
        rows = rows[(make(Block(values[:, columns][rows])).over(values) == 1).all(axis=1)]
    return _screen(rows, 3, lambda others: make(Block(others)).over(others) != 0, lambda each, _: make(each))


def _equalities(values: np.ndarray, rows: np.ndarray) -> Screen:
    """Pairs each feature with the cheapest one that has the same values."""
    axis = features()
    rows = rows[np.argsort(axis.costs[rows], kind="stable")]
    weights = np.sqrt(np.arange(values.shape[1]) + np.pi)
    _, firsts, groups = np.unique(
        (values[rows] * weights).sum(axis=1), return_index=True, return_inverse=True
    )
    partners = rows[firsts[groups]]
    rows, partners = rows[rows != partners], partners[rows != partners]
    return Screen(
        axis.costs[rows] + axis.costs[partners],
        lambda others: others[axis][rows] == others[axis][partners],
        lambda index: apply("=", axis.choices[partners[index]], axis.choices[rows[index]]),
    )


def feature_screens(sample: Sample, members: np.ndarray) -> Iterator[Screen]:
    """`sample` is drawn from `members`, all of which are inside the table."""
    values = sample[features()]
    least, greatest = values.min(axis=1), values.max(axis=1)
    varying = np.flatnonzero(least < greatest)
    yield _compared("=", np.equal, np.flatnonzero(least == greatest), least)
    yield _equalities(values, varying)
    yield _having(values, varying[least[varying] > 1], lambda feature: call("isprime", feature))
    yield _having(values, varying[greatest[varying] > 3], lambda feature: call("issquare", feature))
    for parity in (0, 1):
        alike = varying[(least[varying] % 2 == parity) & (greatest[varying] % 2 == parity)]
        yield _having(values, alike, lambda feature, parity=parity: apply("=", feature % 2, parity))  # type: ignore[misc]

    # A bound must be read from all the members. Only a small one is more than a bound on the number itself.
    direct = function_table()[members.astype(np.intp)]
    least, greatest = (np.concatenate([[np.nan], bound(direct, axis=0)]) for bound in (np.min, np.max))
    yield _compared("<=", np.less_equal, np.flatnonzero((least < greatest) & (greatest < 32)), greatest)
    yield _compared(">=", np.greater_equal, np.flatnonzero((least < greatest) & (least < 12)), least)
