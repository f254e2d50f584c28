"""The forms of recurrence that are tried on a triangle."""

from dataclasses import dataclass

from nextterm.rules.tables.stencil import CELL, Neighbour, Product


@dataclass(frozen=True, eq=False)
class Ansatz:
    """Products of cells, simplest first, of which as many are used as the terms allow."""

    products: tuple[Product, ...]
    degree: int = 0
    margin: int = 1  # columns and diagonals at each border that need not obey
    line: str = ""  # "row", "column" or "diagonal" to fit along that line through the next term alone

    @property
    def exponents(self) -> list[tuple[int, int]]:
        return [(total - k, k) for total in range(self.degree + 1) for k in range(total + 1)]

    @property
    def unknowns(self) -> int:
        return len(self.products) * len(self.exponents)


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
    Ansatz(_singles((1, 0), (1, 1), (), (2, 1), (2, 2), (2, 0), (0, 1), *_FAR[1:5]), margin=2),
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
