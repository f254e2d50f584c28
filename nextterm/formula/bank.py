"""All expressions from the smallest up, one for each row of values that they give on the examples."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from itertools import product

import numpy as np

from nextterm.formula.expression import Expression, Variable, are_whole, node, values_over
from nextterm.formula.operations import MOST_ARGUMENTS, PI, Operation

# Constants inside a formula, by size. Those outside everything else are solved for instead.
CONSTANTS: dict[int, tuple[Expression, ...]] = {
    1: (1, 2),
    2: (3, 4, 10),
    3: (node(PI), 5, 6, 7, 8, 9, 12, 60, 100),
}
BLOCK = 20_000  # expressions that are evaluated at once
_LARGEST = 1e150


class Bank:
    """Row i of `values` belongs to `expression(i)`. Rows are in order of size."""

    def __init__(
        self,
        variables: Sequence[Variable],
        columns: np.ndarray,
        operations: Sequence[Operation],
        capacity: int,
    ) -> None:
        self.variables, self.columns, self.operations, self.capacity = (
            variables,
            columns,
            operations,
            capacity,
        )
        self._values = np.empty((capacity, columns.shape[1]))
        self._recipes = np.empty((capacity, 1 + MOST_ARGUMENTS), np.int32)  # an operation and rows
        self.sizes = np.empty(capacity, np.int8)
        self.count = 0
        self._leaves: dict[int, Expression] = {}
        self._operands: dict[tuple[int, bool], np.ndarray] = {}  # rows by size, and whether whole ones only
        self._keys = np.empty(0, np.uint64)
        self._mixer = (
            np.random.default_rng(0).integers(1 << 63, size=columns.shape[1], dtype=np.uint64) * 2 + 1
        )

    @property
    def values(self) -> np.ndarray:
        return self._values[: self.count]

    @property
    def is_full(self) -> bool:
        return self.count == self.capacity

    def count_up_to(self, size: int) -> int:
        return int(self.sizes[: self.count].searchsorted(size, side="right"))

    def expression(self, row: int) -> Expression:
        if row in self._leaves:
            return self._leaves[row]
        number, *arguments = self._recipes[row].tolist()
        operation = self.operations[number]
        return node(operation, *map(self.expression, arguments[: operation.arity]))

    def _blocks(self, size: int, block: int) -> Iterator[tuple[Operation, list[np.ndarray]]]:
        """Every operation on rows whose sizes make up `size`, as an array of rows for each argument."""
        for operation in self.operations:
            step = block // 50 if operation.is_users else block
            for sizes in product(range(1, size), repeat=operation.arity):
                if sum(sizes) + operation.size != size or (operation.symmetric and sizes[0] < sizes[1]):
                    continue
                choices = [self._operands.get((each, operation.whole), np.empty(0, int)) for each in sizes]
                shape = tuple(map(len, choices))
                for start in range(0, total := math.prod(shape), step):
                    places = np.unravel_index(np.arange(start, min(start + step, total)), shape)
                    rows = [choice[place] for choice, place in zip(choices, places)]
                    if operation.symmetric and sizes[0] == sizes[1]:
                        rows = [each[rows[0] <= rows[1]] for each in rows]
                    yield operation, rows

    def matches(self, size: int, low: np.ndarray, high: np.ndarray) -> Iterator[list[Expression]]:
        """Block by block, the expressions of a size whose values are within bounds. None is stored.

        Each is evaluated one example at a time, and dropped at its first mismatch.
        """
        order = np.argsort(-abs(low))  # a large output is the least likely to be met by chance
        first = self.values[:, order[0]].copy()
        for operation, rows in self._blocks(size, 5 * BLOCK):
            for example in order:
                column = first if example == order[0] else self.values[:, example]
                values = operation.on_arrays(*(column[each] for each in rows))
                within = np.flatnonzero((low[example] <= values) & (values <= high[example]))
                rows = [each[within] for each in rows]
                if not len(within):
                    break
            yield [
                node(operation, *map(self.expression, each)) for each in zip(*(r[:8].tolist() for r in rows))
            ]

    def _leaves_of(self, size: int) -> list[Expression]:
        """An operation over all the arguments, as in max(x, y, z), is likelier than its length suggests."""
        found = [*(self.variables if size == 1 else ()), *CONSTANTS.get(size, ())]
        for operation in self.operations if len(self.variables) > 2 else ():
            if operation.symmetric and operation.size + 2 == size:
                overall = reduce(partial(node, operation), self.variables[1:], self.variables[0])  # type: ignore[arg-type]
                found += [overall] * bool((abs(values_over(overall, self.columns)) < _LARGEST).all())
        return found

    def grow(self, size: int, is_late: Callable[[], bool]) -> None:
        """Adds the expressions of the next size that give new values, as far as room and time allow."""
        start = self.count
        for leaf in self._leaves_of(size):
            self._leaves[self.count] = leaf
            self._values[self.count] = values_over(leaf, self.columns)
            self.count += 1
        self._keys = np.union1d(self._keys, self._key(self.values[start:])) if size < 5 else self._keys
        merged = self.count
        for operation, rows in self._blocks(size, BLOCK):
            values = operation.on_arrays(*(self._values[each] for each in rows))
            useful = (abs(values) < _LARGEST).all(axis=1) & (values != values[:, :1]).any(axis=1)
            kept = np.flatnonzero(useful)[: self.capacity - self.count]
            added = slice(self.count, self.count + len(kept))
            self._values[added] = values[kept]
            self._recipes[added, 0] = self.operations.index(operation)
            self._recipes[added, 1 : 1 + len(rows)] = np.transpose(rows)[kept]
            self.count = added.stop
            if self.is_full:
                merged = self._merge(merged)
                if self.count > 0.9 * self.capacity:
                    self.capacity = self.count
            if self.is_full or is_late():
                break
        self._merge(merged)
        self.sizes[start : self.count] = size
        self._operands[size, False] = np.arange(start, self.count)
        self._operands[size, True] = start + np.flatnonzero(are_whole(self.values[start:]))

    def _key(self, values: np.ndarray) -> np.ndarray:
        """A hash that ignores the last bits, in which equal expressions differ."""
        kept = ((values + 0.0).view(np.uint64) + np.uint64(1 << 11)) >> np.uint64(12)
        return (kept ^ (kept >> np.uint64(29))) @ self._mixer

    def _merge(self, start: int) -> int:
        """Drops the rows from `start` on whose values an earlier row has."""
        keys, rows = np.unique(self._key(self.values[start:]), return_index=True)
        new = self._keys.take(self._keys.searchsorted(keys), mode="clip") != keys
        self._keys = np.sort(np.concatenate([self._keys, keys[new]]), kind="stable")
        rows = start + np.sort(rows[new])
        self.count = start + len(rows)
        self._values[start : self.count] = self._values[rows]
        self._recipes[start : self.count] = self._recipes[rows]
        return self.count
