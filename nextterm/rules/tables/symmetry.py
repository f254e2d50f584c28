"""Rows that read the same backwards."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from nextterm.core import Candidate, Terms
from nextterm.rules.evidence import propose, surprises
from nextterm.rules.notation import shifted
from nextterm.rules.tables.layout import TriangleRule, first_column, heading
from nextterm.triangles import REGULAR, Triangle

SEARCH = 3.0
MARGINS = ((0, 0), (1, 0), (0, 1))  # columns on the left and on the right that have no mirror image


@dataclass(frozen=True)
class Symmetric(TriangleRule):
    """Completes the row that has begun: T(n,k) mirrors a term to its left, times sign^(length of the row - 1)."""

    left: int
    right: int
    sign: int

    def _mirror(self, row: int, column: int) -> tuple[int, int]:
        """The column that mirrors this one, and the sign between them."""
        last = self.triangle.shape.length(row) - 1 - self.right
        return last + self.left - column, self.sign ** (last - self.left)

    def extend(self, count: int) -> list[int]:
        row, first = self.triangle.next_position
        values = []
        for column in range(first, min(first + count, self.triangle.shape.length(row) - self.right)):
            other, sign = self._mirror(row, column)
            if other >= first:
                break
            values.append(sign * self.triangle.partial[other])
        return values

    def witnesses(self) -> list[int]:
        """The positions of the terms that equal their earlier mirror images, since the last that does not."""
        places: list[int] = []
        start = self.triangle.skipped
        for row, values in enumerate((*self.triangle.rows, self.triangle.partial)):
            last, sign = self._mirror(row, self.left)
            for column in range((last + self.left) // 2 + 1, min(last + 1, len(values))):
                if values[column] == sign * values[last + self.left - column]:
                    places.append(start + column)
                else:
                    places.clear()
            start += len(values)
        return places

    def describe(self, offset: int = 0) -> str:
        if self.triangle.shape != REGULAR or self.sign < 0:
            margin = ", but for its first term" * self.left + ", but for its last term" * self.right
            return f"{heading(self.triangle)}: each row is symmetric{' up to sign' * (self.sign < 0)}{margin}"
        mirror = shifted("n-k", self.left - self.right - offset + 2 * first_column(offset))
        return f"{heading(self.triangle)}: T(n,k) = T(n,{mirror})"


def symmetry_candidates(terms: Terms, triangle: Triangle, smoothness: float) -> Iterator[Candidate]:
    for (left, right), sign in product(MARGINS, (1, -1) if min(terms) < 0 else (1,)):
        rule = Symmetric(triangle, left, right, sign)
        if rule.extend(1) and len(places := rule.witnesses()) >= 3:
            information = surprises(terms)
            score = sum(information[place] for place in places) - SEARCH - 2 * (left + right + (sign < 0))
            spare = sum(terms[place] != 0 for place in places)
            yield from propose(
                rule, "triangle_symmetry", score, spare=spare, skipped=places[0], smoothness=smoothness
            )
