"""Fits stencils to a triangle."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import log2

import numpy as np

from nextterm.core import Candidate, Rule, Terms
from nextterm.rules.evidence import bits, net_evidence, propose, surprises
from nextterm.rules.solve import EXACT, Ring, find_relation
from nextterm.rules.tables.layout import Layout, layout
from nextterm.rules.tables.lines import guess_line
from nextterm.rules.tables.stencil import CELL, POLYNOMIALS, Neighbour, Product, Stencil
from nextterm.triangles import Triangle

FREEDOM = 2  # unknowns beyond the equations, left to the search for small coefficients
SEARCH = 6.0


@dataclass(frozen=True, eq=False)
class Ansatz:
    """Products of cells, simplest first, of which as many are used as the terms allow but at least `fewest`."""

    products: tuple[Product, ...]
    degree: int = 0
    fewest: int = 2
    line: str = ""  # "row", "column" or "diagonal" to fit along that line through the next term alone

    @property
    def exponents(self) -> list[tuple[int, int]]:
        return [(total - k, k) for total in range(self.degree + 1) for k in range(total + 1)]


def _singles(*cells: tuple[int, ...]) -> tuple[Product, ...]:
    """T(n,k) and the given neighbours, where () stands for a constant."""
    return ((CELL,), *((Neighbour(*cell),) if cell else () for cell in cells))


def _products(*products: list[tuple[int, int]]) -> tuple[Product, ...]:
    return tuple(tuple(Neighbour(*cell) for cell in cells) for cells in products)


_NEAR = ((1, 0), (1, 1), (0, 1), (), (2, 1), (2, 2), (2, 0), (1, -1), (1, 2))
_FAR = ((0, 2), (3, 1), (3, 2), (3, 0), (3, 3), (2, -1), (2, 3), (4, 2), (4, 1), (4, 3), (4, 0), (4, 4))
GLOBAL = (
    Ansatz(_singles(*_NEAR, *_FAR)),
    Ansatz(_singles(*_NEAR), degree=1),
    Ansatz(_singles((1, 0), (1, 1), (), (2, 1), (2, 2), (2, 0)), degree=2),
    Ansatz(_singles((0, 1)), degree=4),
    Ansatz(_singles((1, 0)), degree=4),
    Ansatz(_singles((1, 1)), degree=4),
    Ansatz(_singles((0, 1), (1, 1), (1, 0)), degree=2),
    # As for partitions into k parts.
    Ansatz(_singles((1, 0, 1), (1, 1), (1, 1, 1), (), (1, 0), (0, 1))),
    Ansatz(_singles((0, 0, 1), (1, 1), (0, 1, 1), (), (1, 0), (0, 1))),
    # The Star of David, which holds for any f(n)*g(k)*h(n-k), and the squares that hold for two of the three.
    Ansatz(_products([(0, 0), (1, 2), (2, 1)], [(0, 1), (1, 0), (2, 2)])),
    Ansatz(_products([(0, 0), (2, 1)], [(1, 0), (1, 1)], [], [(2, 1)], [(1, 0)], [(1, 1)])),
    Ansatz(_products([(0, 0), (1, 1)], [(0, 1), (1, 0)])),
    Ansatz(_products([(0, 0), (1, 2)], [(0, 1), (1, 1)])),
)
LOCAL = (
    Ansatz(_singles((1, 1), (1, 0), (1, -1), (0, 1), ()), line="column"),
    Ansatz(_singles((1, 0), (1, 1), (1, 2), (0, 1), ()), line="diagonal"),
    Ansatz(_singles((1, 1), (1, 0), (2, 0), (2, 2), (2, 1), (0, 1)), line="row"),
    Ansatz(_singles((0, 1), (1, 0), (1, 1), ()), line="row"),
)


@lru_cache(maxsize=8192)
def _system(cells: Layout, ansatz: Ansatz) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells that give equations; for every cell, where the factors of each product are, and its n^i*k^j.

    The layout has one cell more than there are terms. That position holds 0 and the one after it 1.
    """
    if ansatz.line:
        along = {"row": cells.rows, "column": cells.columns, "diagonal": cells.diagonals}[ansatz.line]
        chosen = (along == along[-1]) & (cells.rows > 0)
    else:
        chosen = (cells.columns > 0) & (cells.diagonals > 0) & (cells.rows > 2)
    count = cells.length - 1
    places = np.full((max(map(len, ansatz.products)), count, len(ansatz.products)), count + 1)
    rows, columns = cells.rows[:count], cells.columns[:count]
    for number, product in enumerate(ansatz.products):
        for factor, cell in enumerate(product):
            places[factor, :, number] = np.minimum(
                cells.places(rows - cell.up - cell.stride * columns, columns - cell.left), count
            )
    weights = np.array([rows**i * columns**j for i, j in ansatz.exponents]).T
    return np.flatnonzero(chosen[:count]), places, weights


def _border_rule(triangle: Triangle, side: str) -> Rule | None:
    found = guess_line(triangle.column(0) if side == "left" else triangle.diagonal(0), thorough=True)
    return found[0].rule if found and found[0].evidence.get("spare", 0) > 1 else None


class Fitter:
    def __init__(self, terms: Terms, triangle: Triangle, smoothness: float) -> None:
        self.triangle, self.smoothness = triangle, smoothness
        self.information = surprises(terms)[triangle.skipped :]
        self.cells = layout(triangle.shape, len(terms) - triangle.skipped + 1)
        self.values = {ring: ring.array((*terms[triangle.skipped :], 0, 1)) for ring in (Ring(False), EXACT)}

    def _matrix(self, ring: Ring, places: np.ndarray, weights: np.ndarray) -> np.ndarray:
        blocks = self.values[ring][places[0]]
        for factor in places[1:]:
            blocks = ring.times(blocks, self.values[ring][factor])
        return ring.pair_columns(blocks, weights) if weights.shape[1] > 1 else blocks

    def fit(self, ansatz: Ansatz) -> Iterator[Candidate]:
        chosen, places, weights = _system(self.cells, ansatz)
        width = weights.shape[1]
        used = min(len(ansatz.products), (len(chosen) + (1 if ansatz.line else FREEDOM)) // width)
        if used < ansatz.fewest or len(chosen) < 2:
            return
        places = places[:, :, :used]
        relation = find_relation(lambda ring: self._matrix(ring, places[:, chosen], weights[chosen]))
        if relation is None or not any(relation[:width]):
            return
        summands = self._matrix(EXACT, places, weights) * np.array(relation, dtype=object)
        obeys = summands.sum(axis=1) == 0
        # An equation tells nothing about its cell where the cell's factor is zero.
        factors = weights @ np.array(relation[:width], dtype=object)
        for factor in places[1:, :, 0]:
            factors = factors * self.values[EXACT][factor]
        telling = (factors != 0) & (summands != 0).any(axis=1)
        if obeys[chosen].all():
            yield from self._weigh(ansatz, relation, chosen, obeys & (factors != 0), telling)

    def _weigh(
        self, ansatz: Ansatz, relation: list[int], chosen: np.ndarray, obeys: np.ndarray, telling: np.ndarray
    ) -> list[Candidate]:
        rows, columns, diagonals = (
            array[:-1] for array in (self.cells.rows, self.cells.columns, self.cells.diagonals)
        )
        width = len(ansatz.exponents)
        weights = [
            POLYNOMIALS.from_dict(dict(zip(ansatz.exponents, relation[low : low + width])))
            for low in range(0, len(relation), width)
        ]
        parts = {product: weight for product, weight in zip(ansatz.products, weights) if weight}
        borders: dict[str, Rule | None] = {}
        first_row, witnesses = 0, chosen
        if not ansatz.line:
            domain = (columns > 0) & (diagonals > 0)
            for side, border in (("left", columns == 0), ("right", (diagonals == 0) & (columns > 0))):
                if obeys[border & (rows > 2)].all():
                    domain |= border
                else:
                    borders[side] = _border_rule(self.triangle, side)
            first_row = int(rows[domain & ~obeys & (rows <= 2)].max(initial=0)) + 1
            witnesses = np.flatnonzero(domain & (rows >= first_row))
        witnesses = witnesses[telling[witnesses]]
        used = max(number for number, weight in enumerate(weights) if weight) + 1
        unknowns = used * width - 1
        spare, size = len(witnesses) - unknowns, bits(*relation[: used * width])
        search = SEARCH + log2(used) - min(4 * self.smoothness, 6.0)
        score = net_evidence([self.information[place] for place in witnesses], spare, size, search)
        rule = Stencil(self.triangle, parts, first_row, borders, ansatz.line)
        family = "triangle_line" if ansatz.line else "triangle"
        return propose(
            rule, family, score, spare=spare, size=size, unknowns=unknowns, smoothness=self.smoothness
        )
