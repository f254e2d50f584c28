"""A recurrence for T(n,k) in the cells around it, with coefficients that are polynomials in n and k."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import chain, islice
from math import prod
from typing import NamedTuple

from flint import fmpz, fmpz_mpoly, fmpz_mpoly_ctx

from nextterm.core import Language, Rule, Terms
from nextterm.rules import notation, programs
from nextterm.rules.tables.layout import TriangleRule, first_column, heading
from nextterm.transforms.lifting import _prefixed as prefixed
from nextterm.triangles import REGULAR, Triangle

POLYNOMIALS = fmpz_mpoly_ctx.get(("n", "k"), "deglex")


class Neighbour(NamedTuple):
    """The cell T(n - up - stride*k, k - left)."""

    up: int
    left: int
    stride: int = 0


CELL = Neighbour(0, 0)
Product = tuple[Neighbour, ...]  # () is 1


def _factors(weight: fmpz_mpoly) -> tuple[fmpz, list[tuple[fmpz_mpoly, int]]]:
    # python-flint overflows while it sorts factors that have large coefficients.
    if max(map(abs, weight.coeffs())) < 1 << 20:
        return weight.factor()
    content, rest = weight.primitive()
    return (weight.coeffs()[0], []) if weight.is_constant() else (content, [(rest, 1)])


class Border(NamedTuple):
    """A column near the left border, or a diagonal near the right one."""

    left: bool
    depth: int

    def terms(self, triangle: Triangle) -> Terms:
        return triangle.column(self.depth) if self.left else triangle.diagonal(self.depth)

    def first_row(self, triangle: Triangle) -> int:
        return sum(len(row) <= self.depth for row in triangle.rows)

    def describe(self, triangle: Triangle, rule: Rule | None, offset: int) -> str:
        def cell(row: str) -> str:
            shift = first_column(offset) - offset - self.depth
            if self.left:
                return f"T({row},{first_column(offset) + self.depth})"
            if triangle.shape != REGULAR:
                return f"T({row},{notation.shifted('last', -self.depth)})"
            if row.startswith("n"):
                return f"T({row},{notation.shifted('n', int(row[1:] or 0) + shift)})"
            return f"T({row},{int(row) + shift})"

        if rule is None:
            return f"no rule is known for {cell('n')}"
        text = rule.describe(offset + self.first_row(triangle))
        if "a(n)" not in text or re.search(r"\ba\((?!(n|n[-+]\d+|-?\d+)\))", text):
            return f"with a(n) = {cell('n')}, {text}"
        return re.sub(r"\ba\(([^()]*)\)", lambda match: cell(match[1]), text)


@dataclass(frozen=True)
class Stencil(TriangleRule):
    """The sum of `parts` is zero from `first_row` on, with T(n,k) = 0 outside the triangle.

    `borders` holds those that do not obey, the left ones first, each with its own rule if it has one.
    A stencil that was fitted along one `line` alone holds only there.
    """

    head: Terms  # the skipped terms
    parts: dict[Product, fmpz_mpoly]
    first_row: int
    borders: dict[Border, Rule | None]
    line: str = ""

    def _solve(self, rows: list[list[int]], n: int, k: int) -> int | None:
        def at(cell: Neighbour) -> int:
            row, column = n - cell.up - cell.stride * k, k - cell.left
            return rows[row][column] if row >= 0 and 0 <= column < len(rows[row]) else 0

        factor = rest = 0
        for cells, weight in self.parts.items():
            summand = int(weight(n, k)) * prod(at(cell) for cell in cells if cell != CELL)
            if CELL in cells:
                factor += summand
            else:
                rest -= summand
        return rest // factor if factor and rest % factor == 0 else None

    def _borders_at(self, n: int, k: int) -> list[Border]:
        sides = (Border(True, k), Border(False, self.triangle.shape.length(n) - 1 - k))
        return [side for side in sides if side in self.borders]

    def extend(self, count: int) -> list[int]:
        cells = list(islice(self.triangle.positions_ahead(), min(count, 1) if self.line else count))
        rows = [list(row) for row in (*self.triangle.rows, self.triangle.partial)]
        new_rows = cells[-1][0] - len(self.triangle.rows) + 1 if cells else 0
        borders = {side: iter(rule.extend(new_rows) if rule else ()) for side, rule in self.borders.items()}
        values = []
        for n, k in cells:
            if n == len(rows):
                rows.append([])
            given = [next(borders[side], None) for side in self._borders_at(n, k)]
            value = given[0] if given else self._solve(rows, n, k)
            if value is None:
                break
            rows[n].append(value)
            values.append(value)
        return values

    def _equation(
        self, row_offset: int, column_offset: int, term: Callable[[Neighbour], str]
    ) -> tuple[str, str]:
        n, k = POLYNOMIALS.gens()
        left: list[tuple[int, str]] = []
        right: list[tuple[int, str]] = []
        for cells, weight in sorted(self.parts.items(), key=lambda part: (-len(part[0]), part[0])):
            constant, factors = _factors(weight.compose(n - row_offset, k - column_offset))
            texts = [
                notation.power(notation.bracketed(str(poly).replace(" ", "")), times)
                for poly, times in factors
            ]
            text = notation.product([*sorted(texts, key=len), *map(term, cells)])
            (left if CELL in cells else right).append((int(constant), text))
        sign = 1 if left[0][0] > 0 else -1
        return (
            notation.combination((sign * constant, text) for constant, text in left),
            notation.combination((-sign * constant, text) for constant, text in right),
        )

    @staticmethod
    def _cell(cell: Neighbour, column_offset: int) -> str:
        row = notation.shifted("n-k" if cell.stride else "n", cell.stride * column_offset - cell.up)
        return f"T({row},{notation.shifted('k', -cell.left)})"

    def describe(self, offset: int = 0) -> str:
        column = first_column(offset)
        left, right = self._equation(offset, column, lambda cell: self._cell(cell, column))
        where = f"along the next term's {self.line}" if self.line else f"for n >= {offset + self.first_row}"
        borders = [border.describe(self.triangle, rule, offset) for border, rule in self.borders.items()]
        given = self.triangle.rows[: self.first_row]
        if sum(map(len, given)) == 1:
            where += f", T({offset},{column}) = {notation.number(given[0][0])}"
        elif 0 < sum(map(len, given)) <= notation.MOST_INITIAL_VALUES:
            where += f", after the rows {' '.join(str(list(row)) for row in given)}"
        return "; ".join([f"{heading(self.triangle)}: {left} = {right} {where}", *borders])

    def _given_rows(self) -> int | None:
        """How many rows a program must list, or None if even the last holds a term that it would miss."""
        rows = [list(row) for row in (*self.triangle.rows, self.triangle.partial)]
        missed = [
            n
            for n, row in enumerate(rows)
            for k, term in enumerate(row)
            if not self._borders_at(n, k) and self._solve([*rows[:n], row[:k]], n, k) != term
        ]
        given = max(self.first_row, *(n + 1 for n in missed), 1)
        return given if given < len(self.triangle.rows) or not missed else None

    def _loda_cell(self, cell: Neighbour, first: int) -> str:
        row = f"({notation.shifted('n-k' if cell.stride else 'n', -cell.up)})"
        column = notation.shifted("k", -cell.left)
        earlier = " and k > 0" * (cell == Neighbour(0, 0, 1))
        return f"(a({first} + {row}*({row} + 1)/2 + {column}) if 0 <= {column} <= {row}{earlier} else 0)"

    def code(self, language: Language, offset: int = 0) -> str | None:
        given, first = self._given_rows(), offset + len(self.head)
        if self.line or given is None or (language == "loda" and self.triangle.shape != REGULAR):
            return None

        def read(cell: Neighbour) -> str:
            return self._loda_cell(cell, first) if language == "loda" else self._cell(cell, 0)

        factor, rest = self._equation(0, 0, lambda cell: "" if cell == CELL else read(cell))
        helpers, cases = {}, []
        for border, rule in self.borders.items():
            program = rule and rule.code(language, border.first_row(self.triangle))
            if not program:
                return None
            name = f"{'left' if border.left else 'right'}{border.depth}"
            helpers[f"{name}_a"] = program if language == "loda" else prefixed(language, program, name)
            last = notation.shifted("n" if language == "loda" else "last", -border.depth)
            cases.append((f"k == {border.depth if border.left else last}", f"{name}_a(n)"))
        step = programs.choice(language, cases, programs.quotient(rest, factor, language))
        if language == "loda":
            initial = [*self.head, *chain(*self.triangle.rows[:given])]
            return programs.loda_program(programs.at_cell_of_term(step, first), offset, initial, helpers)
        main = programs.triangle_program(language, self.triangle, given, self.head, step, offset)
        return ("\n\n" if language == "python" else "").join([*helpers.values(), main])
