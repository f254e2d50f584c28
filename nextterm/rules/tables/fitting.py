"""Fits stencils to a triangle."""

from functools import lru_cache
from math import log2

import numpy as np

from nextterm.core import Candidate, Rule, Terms
from nextterm.rules.evidence import bits, net_evidence, propose, surprises
from nextterm.rules.solve import EXACT, MODULAR, Ring, find_relation
from nextterm.rules.tables.ansatz import Ansatz
from nextterm.rules.tables.layout import Layout, layout
from nextterm.rules.tables.lines import guess_line
from nextterm.rules.tables.stencil import POLYNOMIALS, Border, Stencil
from nextterm.triangles import Triangle

FREEDOM = 3  # unknowns beyond the equations, left to the search for small coefficients
FIRST_FITTED_ROW = 3
SURPLUS = 14  # equations beyond the unknowns that make the first rows dispensable
SEARCH = 6.0


@lru_cache(maxsize=4096)
def _system(cells: Layout, ansatz: Ansatz) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells that give equations; for every cell, where the factors of each product are, and its n^i*k^j.

    The layout has one cell more than there are terms. That position holds 0 and the one after it 1.
    """
    count = cells.length - 1
    rows, columns = cells.rows[:count], cells.columns[:count]
    if ansatz.line:
        along = {"row": cells.rows, "column": cells.columns, "diagonal": cells.diagonals}[ansatz.line]
        chosen = np.flatnonzero((along[:count] == along[-1]) & (rows > 0))
    else:
        inner = np.minimum(columns, cells.diagonals[:count]) >= ansatz.margin
        chosen = np.flatnonzero(inner & (rows >= FIRST_FITTED_ROW))
        if np.count_nonzero(late := rows[chosen] >= 2 * FIRST_FITTED_ROW) >= ansatz.unknowns + SURPLUS:
            chosen = chosen[late]
    places = np.full((max(map(len, ansatz.products)), count, len(ansatz.products)), count + 1, dtype=np.int16)
    for number, product in enumerate(ansatz.products):
        for factor, cell in enumerate(product):
            found = cells.places(rows - cell.up - cell.stride * columns, columns - cell.left)
            unusable = (found > count) | (cell.stride > 0) & (found == np.arange(count))
            places[factor, :, number] = np.where(unusable, count, found)
    return chosen, places, np.array([rows**i * columns**j for i, j in ansatz.exponents]).T


class Fitter:
    def __init__(self, terms: Terms, triangle: Triangle, smoothness: float) -> None:
        self.triangle, self.smoothness = triangle, smoothness
        self.head = terms[: triangle.skipped]
        self.information = surprises(terms)[triangle.skipped :]
        self.cells = layout(triangle.shape, len(terms) - triangle.skipped + 1)
        self.values = {ring: ring.array((*terms[triangle.skipped :], 0, 1)) for ring in (MODULAR, EXACT)}
        self.border_rules: dict[Border, Rule | None] = {}

    def _matrix(self, ring: Ring, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
        blocks = self.values[ring][places[0]]
        for factor in places[1:]:
            blocks = ring.times(blocks, self.values[ring][factor])
        return ring.pair_columns(blocks, weights) if weights.shape[1] > 1 else blocks

    def _border_rule(self, border: Border) -> Rule | None:
        if border not in self.border_rules:
            found = guess_line(border.terms(self.triangle), thorough=True)
            self.border_rules[border] = (
                found[0].rule if found and found[0].evidence.get("spare", 0) > 1 else None
            )
        return self.border_rules[border]

    def fit(self, ansatz: Ansatz) -> list[Candidate]:
        chosen, places, weights = _system(self.cells, ansatz)
        width = weights.shape[1]
        used = min(len(ansatz.products), (len(chosen) + (1 if ansatz.line else FREEDOM)) // width)
        if used < 2 or len(chosen) < 2:
            return []
        relation = find_relation(lambda ring: self._matrix(ring, places[:, chosen, :used], weights[chosen]))
        if relation is None or not any(relation[:width]):
            return []
        used = max(place for place, coefficient in enumerate(relation) if coefficient) // width + 1
        relation = relation[: used * width]
        summands = self._matrix(EXACT, places[:, :, :used], weights) * np.array(relation, dtype=object)
        obeys = summands.sum(axis=1) == 0
        # An equation tells nothing about its cell where the cell's factor is zero.
        factors = weights @ np.array(relation[:width], dtype=object)
        for factor in places[1:, :, 0]:
            factors = factors * self.values[EXACT][factor]
        if not obeys[chosen].all():
            return []
        return self._weigh(ansatz, relation, chosen, obeys & (factors != 0), (summands != 0).any(axis=1))

    def _domain(
        self, margin: int, fitted_row: int, obeys: np.ndarray
    ) -> tuple[np.ndarray, int, list[Border]]:
        """The cells that a stencil gives, its first row, and the borders that it does not give."""
        rows, columns, diagonals = self.cells.rows[:-1], self.cells.columns[:-1], self.cells.diagonals[:-1]
        domain, borders = np.minimum(columns, diagonals) >= margin, []
        for border in (Border(left, depth) for left in (True, False) for depth in range(margin)):
            along = (
                columns == border.depth if border.left else (diagonals == border.depth) & (columns >= margin)
            )
            if obeys[along & (rows >= fitted_row)].all():
                domain |= along
            else:
                borders.append(border)
        first_row = int(rows[domain & ~obeys & (rows < fitted_row)].max(initial=0)) + 1
        return np.flatnonzero(domain & (rows >= first_row)), first_row, borders

    def _weigh(
        self, ansatz: Ansatz, relation: list[int], chosen: np.ndarray, obeys: np.ndarray, nonzero: np.ndarray
    ) -> list[Candidate]:
        witnesses, first_row, borders = (
            (chosen, 0, []) if ansatz.line else self._domain(ansatz.margin, self.cells.rows[chosen[0]], obeys)
        )
        witnesses = witnesses[(obeys & nonzero)[witnesses]]
        if self.triangle.is_symmetric() and not ansatz.line:
            # The right half would repeat the equations of the left.
            witnesses = witnesses[self.cells.columns[witnesses] <= self.cells.diagonals[witnesses]]
        width, unknowns = len(ansatz.exponents), len(relation) - 1
        spare, size = len(witnesses) - unknowns, bits(*relation)
        search = SEARCH + log2(len(relation) / width) - min(4 * self.smoothness, 6.0)
        score = net_evidence([self.information[place] for place in witnesses], spare, size, search)
        if score < -SEARCH:
            return []
        parts = {
            product: POLYNOMIALS.from_dict(dict(zip(ansatz.exponents, relation[low : low + width])))
            for product, low in zip(ansatz.products, range(0, len(relation), width))
            if any(relation[low : low + width])
        }
        rules = {border: self._border_rule(border) for border in borders}
        rule = Stencil(self.triangle, self.head, parts, first_row, rules, ansatz.line)
        family = "triangle_line" if ansatz.line else "triangle"
        return propose(
            rule, family, score, spare=spare, size=size, unknowns=unknowns, smoothness=self.smoothness
        )
