"""A batch of sequences as exact arrays, and what can be read off the terms so far.

Arrays have the shape (steps, rows). Step t knows a row's terms up to and including its t-th, never a later one.
"""

from collections.abc import Sequence

import numpy as np

from nextterm.core import Terms

# Squares of smaller terms still fit 64 bits; a batch with a larger one is computed in Python integers.
_MACHINE_LIMIT = 1 << 30


class History:
    def __init__(self, rows: Sequence[Terms], window: int | Sequence[int], steps: int = 0) -> None:
        """Keeps the last `window` terms of each row, and pads to at least `steps`."""
        windows = [window] * len(rows) if isinstance(window, int) else window
        kept = [row[-count:] for row, count in zip(rows, windows)]
        self.lengths = np.array([len(row) for row in kept])
        small = all(min(row) > -_MACHINE_LIMIT and max(row) < _MACHINE_LIMIT for row in kept)
        self.terms = np.zeros((max(steps, self.lengths.max()), len(rows)), np.int64 if small else object)
        for column, row in enumerate(kept):
            self.terms[: len(row), column] = row
        self.step = np.arange(len(self.terms))[:, None]
        # How many terms are known at each step, which is also the next term's index from 0.
        self.count = self.step + 1 + np.array([len(row) for row in rows]) - self.lengths
        self.differences = self.terms - self.back(self.terms, 1)
        # Where the next term would stand if the sequence were a triangle read by rows.
        self.triangle_row = ((np.sqrt(8 * self.count + 1) - 1) // 2).astype(np.int64)
        self.triangle_column = self.count - self.triangle_row * (self.triangle_row + 1) // 2

    def back(self, values: np.ndarray, lag: int | np.ndarray) -> np.ndarray:
        """`values` as they were `lag` >= 0 steps earlier, and 0 before the start."""
        if isinstance(lag, int):
            earlier = np.zeros_like(values)
            earlier[lag:] = values[: max(len(values) - lag, 0)]
            return earlier
        at = self.step - lag
        return np.where(at >= 0, np.take_along_axis(values, np.maximum(at, 0), axis=0), 0)

    def repeat(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What followed the longest earlier occurrence of the latest values, and that occurrence's length."""
        steps, rows = values.shape
        runs = np.zeros((steps, rows), np.int64)  # by lag less 1
        lag, length = np.zeros_like(runs), np.zeros_like(runs)
        for step in range(1, steps):
            runs[:step] = (runs[:step] + 1) * (values[step - 1 :: -1] == values[step])
            lag[step], length[step] = runs[:step].argmax(axis=0), runs[:step].max(axis=0)
        return self.back(values, lag), length

    def same_ratio(self) -> np.ndarray:
        """The next term, rounded, if the latest ratio held."""
        before = self.back(self.terms, 1)
        divisor = np.where(before == 0, 1, before)
        return (2 * self.terms * self.terms + divisor) // (2 * divisor)


def one_hot(fields: Sequence[tuple[np.ndarray, int]]) -> np.ndarray:
    """Joins fields, each an array and its number of values, into 0/1 vectors. Values past a range stick to it."""
    starts = np.cumsum([0, *(size for _, size in fields)])
    ones = [np.clip(values, 0, size - 1).astype(np.int64) + at for (values, size), at in zip(fields, starts)]
    facts = np.zeros((*ones[0].shape, starts[-1]), np.uint8)
    np.put_along_axis(facts, np.stack(ones, axis=-1), 1, axis=-1)
    return facts
