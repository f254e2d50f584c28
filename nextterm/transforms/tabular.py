"""Transforms that read the terms as a triangle T by rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain

from nextterm.core import Terms
from nextterm.transforms.base import Transform
from nextterm.triangles import REGULAR, Shape, Triangle, signed_sum

_LONGEST_ROW = 40
# Several parts of one triangle are usually asked for in a row.
read_triangle = lru_cache(maxsize=32)(Triangle.read)


@dataclass(frozen=True, kw_only=True)
class _Tabular(Transform):
    shape: Shape = REGULAR
    skipped: int = 0

    def _read(self, terms: Terms) -> Triangle:
        return read_triangle(terms, self.shape, self.skipped)

    def image_offset(self, offset: int) -> int:
        return 0

    def _of_triangle(self, part: str) -> str:
        after = f" after the first {self.skipped}" if self.skipped else ""
        return f"b(n) = {part} of the terms{after} read as {self.shape.describe()}"


@dataclass(frozen=True)
class Column(_Tabular):
    """Counted from 0. It restores one term, if that lies in it."""

    number: int

    def apply(self, terms: Terms) -> Terms | None:
        return self._read(terms).column(self.number) or None

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        return list(continuation[:1]) if len(self._read(terms).partial) == self.number else []

    def describe(self, offset: int = 0) -> str:
        return self._of_triangle(f"column {self.number + 1}")


@dataclass(frozen=True)
class Diagonal(_Tabular):
    """Counted from 0 at the right edge. It restores one term, if that lies in it."""

    number: int

    def apply(self, terms: Terms) -> Terms | None:
        return self._read(terms).diagonal(self.number) or None

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        return list(continuation[:1]) if self._read(terms).next_diagonal == self.number else []

    def describe(self, offset: int = 0) -> str:
        return self._of_triangle(f"diagonal {self.number + 1} from the right")


@dataclass(frozen=True)
class RowSums(_Tabular):
    """Plain, or with `sign` -1 alternating. It restores one term, if that ends its row."""

    sign: int = 1

    def apply(self, terms: Terms) -> Terms | None:
        return self._read(terms).row_sums(self.sign) or None

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        triangle = self._read(terms)
        if triangle.next_diagonal or not continuation:
            return []
        return [
            (continuation[0] - signed_sum(triangle.partial, self.sign)) * self.sign ** len(triangle.partial)
        ]

    def describe(self, offset: int = 0) -> str:
        return self._of_triangle("the row sums" if self.sign > 0 else "the alternating row sums")


@dataclass(frozen=True)
class Mirrored(_Tabular):
    """The complete rows, each backwards. For an array read by antidiagonals, that is its transpose."""

    def apply(self, terms: Terms) -> Terms | None:
        return tuple(chain.from_iterable(map(reversed, self._read(terms).rows))) or None

    def needed(self, count: int) -> int:
        return count + 2 * _LONGEST_ROW

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        triangle = self._read(terms)
        row, start, restored = len(triangle.rows), 0, list(triangle.partial)
        while start < len(continuation):
            length = self.shape.length(row)
            mirrored = list(continuation[start : start + length])
            # The first row to come overlaps what is given of it, and may stop inside that overlap.
            mirrored += restored[: length - len(mirrored)][::-1] if start == 0 else []
            if len(mirrored) < length or (start == 0 and mirrored[::-1][: len(restored)] != restored):
                break
            restored[start:] = mirrored[::-1]
            row, start = row + 1, start + length
        return restored[len(triangle.partial) :]

    def describe(self, offset: int = 0) -> str:
        return self._of_triangle("the reversed rows")
