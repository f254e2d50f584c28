"""Where each term sits in a triangle, and which shapes of triangle suit a sequence."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from math import log2

import numpy as np

from nextterm.core import Rule, Terms
from nextterm.triangles import REGULAR, SHAPES, Shape, Triangle

# Where the first row is a single term, skipping it is already one of the other shapes.
READINGS = (*((shape, 0) for shape in SHAPES), (REGULAR, 1), (Shape(growth=2), 1), (Shape(every=2), 1))
ODD_ROWS = READINGS.index((Shape(growth=2), 0))
FEWEST_ROWS = 4


@dataclass(frozen=True, eq=False)
class Layout:
    """For each of `length` terms after the skipped ones: its row, its column, and the terms after it in its row."""

    length: int
    rows: np.ndarray
    columns: np.ndarray
    diagonals: np.ndarray
    row_starts: np.ndarray
    row_lengths: np.ndarray

    def places(self, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The position of each cell among the terms, or `length` for one outside the triangle."""
        row = np.maximum(rows, 0)
        inside = (rows >= 0) & (columns >= 0) & (columns < self.row_lengths[row])
        return np.where(inside, self.row_starts[row] + columns, self.length)


@lru_cache(maxsize=4096)
def layout(shape: Shape, length: int) -> Layout:
    rows, columns = np.array(list(islice(Triangle.read((), shape).positions_ahead(), length))).T
    lengths = np.array([shape.length(row) for row in range(rows[-1] + 1)])
    return Layout(length, rows, columns, lengths[rows] - 1 - columns, np.cumsum(lengths) - lengths, lengths)


@lru_cache(maxsize=512)
def _lines(length: int) -> tuple[np.ndarray, np.ndarray]:
    """Each three terms in a line down a column or a diagonal, and the reading that they belong to."""
    triples, owners = [], []
    for number, (shape, skipped) in enumerate(READINGS):
        cells = layout(shape, length - skipped)
        step = 2 if shape.every > 1 else 1
        for slope in (0, shape.growth * step // shape.every):
            line = np.array(
                [cells.places(cells.rows - back * step, cells.columns - back * slope) for back in range(3)]
            )
            triples.append(line[:, (line < cells.length).all(axis=0)] + skipped)
            owners += [number] * triples[-1].shape[1]
    return np.hstack(triples), np.array(owners, dtype=int)


def plausible_triangles(terms: Terms) -> list[tuple[Triangle, float]]:
    """The regular triangle and the smoothest other one, each with how much smoother it is than most, in bits.

    In a true triangle the sizes of terms change smoothly down the columns and the diagonals.
    """
    triples, owners = _lines(len(terms))
    sizes = np.array([log2(abs(term) + 1) for term in terms])
    bends = np.abs(sizes[triples[0]] - 2 * sizes[triples[1]] + sizes[triples[2]])
    counts = np.bincount(owners, minlength=len(READINGS))
    roughness = (np.bincount(owners, np.sqrt(bends), len(READINGS)) + 1) / (counts + 1)
    smoothness = 2 * np.log2(np.sort(roughness)[len(READINGS) // 2] / roughness)
    found = []
    # Rows of 1, 3, 5, ... terms look even smoother when each is cut in two, as rows of 1, 1, 2, 2, ...
    rivals = {ODD_ROWS} if smoothness[ODD_ROWS] >= 1 else set()
    for number in sorted({0, int(smoothness.argmax()), *rivals}):
        triangle = Triangle.read(terms, *READINGS[number])
        if len(triangle.rows) >= FEWEST_ROWS:
            found.append((triangle, float(smoothness[number])))
    return found


@dataclass(frozen=True)
class TriangleRule(Rule):
    triangle: Triangle

    def row_lengths(self, count: int) -> list[int]:
        return self.triangle.row_lengths(count)


def heading(triangle: Triangle) -> str:
    """How a description says which triangle it means."""
    shape = "" if triangle.shape == REGULAR else f" with {triangle.shape.describe()}"
    return f"Triangle{shape}{' after the first term' * triangle.skipped}"


def first_column(offset: int) -> int:
    """The OEIS numbers columns from 1 where it numbers rows from 1, and else from 0."""
    return int(offset == 1)
