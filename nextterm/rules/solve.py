"""Finds an integer relation between the columns of a matrix, at the price of one elimination modulo a prime."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import gcd

import numpy as np
from flint import fmpz_mat, nmod_mat

PRIME = 2_147_483_579  # products fit 64 bits; a safe prime, so that no small base has a short period
MOST_FREEDOM = 12  # dimensions of the solution space in which a small solution is still sought
MOST_PROBES = 7
LARGEST_SMALL = PRIME >> 8


@dataclass(frozen=True)
class Ring:
    """Arithmetic on arrays, modulo PRIME or exact, so that one function builds a matrix both ways."""

    exact: bool

    def array(self, values: Iterable[int]) -> np.ndarray:
        if self.exact:
            return np.array(list(values), dtype=object)
        return np.array([value % PRIME for value in values], dtype=np.int64)

    def times(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return left * right if self.exact else left * right % PRIME

    def pair_columns(self, blocks: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Each column of `blocks` times each column of `weights`."""
        return self.times(blocks[:, :, None], weights[:, None, :]).reshape(len(blocks), -1)


MODULAR, EXACT = Ring(exact=False), Ring(exact=True)


def lift(residue: int, modulus: int = PRIME) -> int:
    """The integer of least size with this residue."""
    return (residue + modulus // 2) % modulus - modulus // 2


def _free_columns(echelon: nmod_mat, rank: int) -> list[int]:
    row, free = 0, []
    for column in range(echelon.ncols()):
        if row < rank and echelon[row, column]:
            row += 1
        else:
            free.append(column)
    return free


def _first_relation(matrix: np.ndarray, echelon: nmod_mat, dependent: int) -> list[int] | None:
    support = [column for column in range(dependent) if echelon[column, dependent]] + [dependent]
    kernel, nullity = fmpz_mat(matrix[:, support].tolist()).nullspace()
    if not nullity:
        return None
    relation = [0] * matrix.shape[1]
    for row, column in enumerate(support):
        relation[column] = int(kernel[row, 0])
    return relation


def _small_relation(echelon: nmod_mat, rank: int, free: list[int]) -> list[int] | None:
    # The free coefficients fix the rest modulo the prime. A small solution is small in any few of the rest,
    # so LLL runs in a few dimensions however many unknowns there are, and the others confirm its find.
    count = min(len(free) + 2, MOST_PROBES)
    probes = range(rank - 1, -1, -max(1, rank // count))[:count]
    basis = [
        [int(column == other) for other in free] + [int(echelon[row, column]) for row in probes]
        for column in free
    ]
    basis += [[0] * len(free) + [PRIME * (row == other) for other in probes] for row in probes]
    reduced = fmpz_mat(basis).lll(False, 0.75)  # a loose reduction is faster, and is enough
    relation = [0] * echelon.ncols()
    for place, column in enumerate(free):
        relation[column] = int(reduced[0, place])
    rest = (echelon * nmod_mat(len(relation), 1, relation, PRIME)).entries()
    for residue, column in zip(rest, (column for column in range(len(relation)) if column not in free)):
        relation[column] = -lift(int(residue))
        if abs(relation[column]) > LARGEST_SMALL:
            return None
    return relation


def find_relation(build: Callable[[Ring], np.ndarray]) -> list[int] | None:
    """Coprime coefficients that probably combine the columns of `build(EXACT)` to zero; the caller confirms.

    If the equations are dependent, it is the relation among the fewest leading columns. If there are too
    few equations to tell, it is one whose coefficients are small.

    >>> find_relation(lambda ring: ring.array([1000003, 777, 1001557]).reshape(1, 3))
    [1, 2, -1]
    """
    residues = build(MODULAR)
    rows, columns = residues.shape
    echelon, rank = nmod_mat(rows, columns, residues.ravel().tolist(), PRIME).rref(inplace=True)  # type: ignore[call-arg]
    if rank in (0, columns):
        return None
    free = _free_columns(echelon, rank)
    if rank < np.count_nonzero(residues.any(axis=1)):
        relation = _first_relation(build(EXACT), echelon, free[0])
    else:
        relation = _small_relation(echelon, rank, free) if len(free) <= MOST_FREEDOM else None
    if relation is None or not any(relation):
        return None
    common = gcd(*relation) * (1 if next(filter(None, relation)) > 0 else -1)
    return [coefficient // common for coefficient in relation]
