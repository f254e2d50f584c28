"""A flat sequence read as a triangle by rows. An array read by antidiagonals is the same triangle.

>>> pascal = Triangle.read((1, 1, 1, 1, 2, 1, 1, 3, 3, 1, 1, 4))
>>> pascal.next_position
(4, 2)
>>> pascal.column(2), pascal.diagonal(2), pascal.row_sums()
((1, 3), (1, 3), (1, 2, 4, 8))
"""

from collections.abc import Iterator
from dataclasses import dataclass

from nextterm.core import Terms


@dataclass(frozen=True)
class Shape:
    """Row n, counted from 0, has first + floor((growth*n + phase)/every) terms."""

    first: int = 1
    growth: int = 1
    every: int = 1
    phase: int = 0

    def length(self, row: int) -> int:
        return self.first + (self.growth * row + self.phase) // self.every

    def describe(self) -> str:
        return f"rows of {', '.join(str(self.length(row)) for row in range(4))}, ... terms"


REGULAR = Shape()
# The commonest first.
SHAPES = (
    REGULAR,
    Shape(growth=2),
    Shape(every=2),
    Shape(first=2),
    Shape(every=2, phase=1),
    Shape(first=2, growth=2),
    Shape(first=3),
    Shape(growth=3),
)


@dataclass(frozen=True)
class Triangle:
    """`rows` are the complete rows, and `partial` is what is given of the one that holds the next term.

    Rows and columns count from 0, after `skipped` leading terms that belong to no row.
    """

    shape: Shape
    rows: tuple[Terms, ...]
    partial: Terms
    skipped: int = 0

    @classmethod
    def read(cls, terms: Terms, shape: Shape = REGULAR, skipped: int = 0) -> Triangle:
        rows: list[Terms] = []
        start = skipped
        while (end := start + shape.length(len(rows))) <= len(terms):
            rows.append(terms[start:end])
            start = end
        return cls(shape, tuple(rows), terms[start:], skipped)

    @property
    def next_position(self) -> tuple[int, int]:
        """The row and the column of the next term."""
        return len(self.rows), len(self.partial)

    @property
    def next_diagonal(self) -> int:
        """How many terms follow the next one in its row."""
        return self.shape.length(len(self.rows)) - 1 - len(self.partial)

    def positions_ahead(self) -> Iterator[tuple[int, int]]:
        """The row and the column of each term to come."""
        row, first = self.next_position
        while True:
            yield from ((row, column) for column in range(first, self.shape.length(row)))
            row, first = row + 1, 0

    def row_lengths(self, count: int) -> list[int]:
        """The full lengths of the rows that hold `count` terms. The skipped terms make a row of their own."""
        lengths, row = [self.skipped] if self.skipped and count else [], 0
        count -= self.skipped
        while count > 0:
            lengths.append(self.shape.length(row))
            count, row = count - lengths[-1], row + 1
        return lengths

    def at(self, row: int, column: int) -> int | None:
        """T(row, column), or None if that is outside the triangle or not given."""
        if not 0 <= row <= len(self.rows):
            return None
        terms = self.rows[row] if row < len(self.rows) else self.partial
        return terms[column] if 0 <= column < len(terms) else None

    def column(self, column: int) -> Terms:
        """The given terms that have `column` terms before them in their row."""
        return tuple(row[column] for row in (*self.rows, self.partial) if column < len(row))

    def diagonal(self, diagonal: int) -> Terms:
        """The given terms that have `diagonal` terms after them in their row."""
        terms = tuple(row[-1 - diagonal] for row in self.rows if diagonal < len(row))
        last = self.at(len(self.rows), self.shape.length(len(self.rows)) - 1 - diagonal)
        return terms if last is None else (*terms, last)

    def row_sums(self, sign: int = 1) -> Terms:
        """Sum_k sign^k*T(n,k) for the complete rows."""
        return tuple(signed_sum(row, sign) for row in self.rows)

    def is_symmetric(self) -> bool:
        """Whether each complete row reads the same backwards."""
        return all(row == row[::-1] for row in self.rows)


def signed_sum(row: Terms, sign: int = 1) -> int:
    return sum(row[::2]) + sign * sum(row[1::2])
