"""Finds, among the bank's expressions, the few for which it is worth solving for constants."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import combinations, combinations_with_replacement
from typing import NamedTuple

import numpy as np

from nextterm.formula.bank import BLOCK, Bank
from nextterm.formula.examples import Rounding
from nextterm.formula.expression import Expression, are_whole, node, values_over
from nextterm.formula.frames import BINARY, UNARY, Frame, Layer, inner_bounds
from nextterm.formula.operations import MUL, OPERATIONS

LEADS = 5  # from one screening
MOST_PAIRS = 30_000


class Lead(NamedTuple):
    """The outputs seem to be a constant plus multiples of `terms`, inside `frame`."""

    frame: Frame
    terms: tuple[Expression, ...]


def misfits(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """For each row, the mean square miss of the best a*row + b, in units of the room within the bounds."""
    weights = np.broadcast_to((high - low) ** -2.0, values.shape)
    total = weights.sum(axis=1, keepdims=True)

    def dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return np.einsum("ij,ij->i", left, right)[:, None]

    target = np.broadcast_to((low + high) / 2, values.shape)
    values, target = values - dot(weights, values) / total, target - dot(weights, target) / total
    weighted = weights * values
    misses = target - dot(weighted, target) / dot(weighted, values) * values
    return np.nan_to_num(4 * dot(weights * misses, misses)[:, 0] / values.shape[1], nan=np.inf, posinf=np.inf)


def _best(misfit: np.ndarray, sizes: np.ndarray) -> list[int]:
    """Small expressions first, unless they only just fit."""
    fitting = np.flatnonzero(misfit <= 1)
    merit = sizes[fitting] + 3 * np.log2(np.maximum(misfit[fitting], 0.1))
    return fitting[np.argsort(merit, kind="stable")[:LEADS]].tolist()


class Screen:
    """The bank as it stands, sorted by a number that a*g + b shares with g whatever a and b are."""

    def __init__(self, bank: Bank) -> None:
        self.bank = bank
        contrasts = np.random.default_rng(0).normal(size=(bank.columns.shape[1], 2))
        self._contrasts = contrasts - contrasts.mean(axis=0)
        angles, _ = self._angles(bank.values)
        self._rows = np.argsort(angles)
        self._sorted = angles[self._rows]

    def _angles(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        across, up = (values @ self._contrasts).T
        return np.arctan(up / across), np.hypot(up, across)

    def _allowed(self, layers: Sequence[Layer]) -> list[Layer]:
        return [layer for layer in layers if layer.operation in self.bank.operations]

    def outer_frames(self) -> list[Frame]:
        return [(), *(((layer, 0),) for layer in self._allowed(UNARY))]

    def _pairs(self, low: np.ndarray, high: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows of the bounds, each with a row of the bank whose angle is within them. The sharpest go first."""
        angles, lengths = self._angles((low + high) / 2)
        reach = (high - low) / 2 @ np.hypot(*self._contrasts.T) / lengths
        # Where a huge operand has swallowed the outputs, the bounds have closed up and say nothing of them.
        sound = np.flatnonzero((reach < 2) & (high - low > 4e-15 * abs(low)).all(axis=1))
        sound = sound[np.argsort(angles[sound])]
        starts, stops = (self._sorted.searchsorted(angles[sound] + side * reach[sound]) for side in (-1, 1))
        order = np.argsort(stops - starts, kind="stable")
        order = order[np.cumsum((stops - starts)[order]) <= most]
        counts = (stops - starts)[order]
        places = np.arange(counts.sum()) + np.repeat(starts[order] - (np.cumsum(counts) - counts), counts)
        return np.repeat(sound[order], counts), self._rows[places]

    def alone(self, frame: Frame, bounds: Rounding) -> list[Lead]:
        """frame(a*g + b)."""
        low, high = inner_bounds(frame, bounds.low, bounds.high, self.bank.columns)
        rows = self._pairs(low[None], high[None], 3 * MOST_PAIRS)[1]
        rows = np.union1d(rows, np.arange(min(self.bank.count, BLOCK // 4)))
        best = _best(misfits(self.bank.values[rows], low, high), self.bank.sizes[rows])
        return [Lead(frame, (self.bank.expression(rows[at]),)) for at in best]

    def paired(self, frame: Frame, bounds: Rounding, count: int) -> Iterator[list[Lead]]:
        """frame(f op (a*g + b)), for the first `count` expressions f: a meeting in the middle."""
        bank = self.bank
        outer = inner_bounds(frame, bounds.low, bounds.high, bank.columns)
        for layer in self._allowed(BINARY) if np.isfinite(outer).all() else ():
            low, high = layer.bounds(*outer, bank.values[:count])
            others, rows = self._pairs(low, high, min(MOST_PAIRS, 4 * count))
            misfit = misfits(bank.values[rows], low[others], high[others])
            yield [
                Lead((*frame, (layer, bank.expression(others[at]))), (bank.expression(rows[at]),))
                for at in _best(misfit, bank.sizes[rows] + bank.sizes[others])
            ]

    def remainders(self, outputs: np.ndarray) -> list[Expression]:
        """g % m, with the modulus solved for: it divides every g - output."""
        values = self.bank.values[:BLOCK]
        if not (are_whole(outputs) and outputs.min() >= 0):
            return []
        rows = np.flatnonzero(are_whole(values))
        moduli = np.gcd.reduce((values[rows] - outputs).astype(np.int64), axis=1)
        fitting = np.flatnonzero(moduli > outputs.max())[:LEADS]
        return [node(OPERATIONS["mod"], self.bank.expression(rows[at]), int(moduli[at])) for at in fitting]

    def deeper_frames(self) -> list[Frame]:
        """Two layers, of which one takes a variable."""
        unary = [(layer, 0) for layer in self._allowed(UNARY[:2])]
        binary = [(layer, each) for layer in self._allowed(BINARY[:5]) for each in self.bank.variables]
        return [(each,) for each in binary] + [(outer, inner) for outer in binary for inner in unary]

    def sums(
        self, frame: Frame, bounds: Rounding, bases: Sequence[tuple[Expression, ...]], count: int
    ) -> list[Lead]:
        """frame(a*g + b + a weighted sum of a base), for the first `count` expressions g."""
        columns = self.bank.columns
        low, high = inner_bounds(frame, bounds.low, bounds.high, columns)
        width = (high - low) / 2
        values, target = self.bank.values[:count] / width, (low + high) / 2 / width
        values = np.nan_to_num(values / np.linalg.norm(values, axis=1, keepdims=True))
        found = []
        for base in bases:
            known = np.array([values_over(term, columns) / width for term in (1, *base)] + [target]).T
            if len(base) + 3 > len(target) or not np.isfinite(known).all():
                continue
            # g must lie in the span of the base and the target, and outside that of the base alone.
            axes, triangle = np.linalg.qr(known, mode="complete")
            rank, unexplained = known.shape[1], triangle[known.shape[1] - 1, -1] ** 2
            if unexplained <= len(target):
                found.append((len(base), Lead(frame, base)))
                continue
            squares = (values @ axes[:, rank - 1 :]) ** 2
            total = squares.sum(axis=1)
            misfit = unexplained * (squares[:, 1:] @ np.ones(len(target) - rank)) / total / len(target)
            for row in _best(np.where(total > 1e-24, misfit, np.inf), self.bank.sizes[:count])[:1]:
                found.append(
                    (len(base) + self.bank.sizes[row], Lead(frame, (*base, self.bank.expression(row))))
                )
        return [lead for _, lead in sorted(found, key=lambda each: each[0])[:LEADS]]


def monomials(variables: Sequence[Expression], degree: int) -> list[Expression]:
    rows = combinations_with_replacement(variables, degree)
    return [reduce(lambda left, right: node(MUL, left, right), row) for row in rows]


def polynomial_bases(variables: Sequence[Expression]) -> list[tuple[Expression, ...]]:
    """All monomials up to each degree; those of one degree, as units of measure demand; and any few."""

    def up_to(degree: int) -> list[Expression]:
        return [monomial for each in range(1, degree + 1) for monomial in monomials(variables, each)]

    width, squares = len(variables), [node(MUL, each, each) for each in variables]
    whole = [up_to(degree) for degree in range(1, {1: 8, 2: 3}.get(width, 2) + 1)]
    alike = [monomials(variables, degree) for degree in (2, 3, 4)] + [monomials(squares, 2)]
    few = up_to({1: 5, 2: 3}.get(width, 2))[:14]
    return [*map(tuple, whole + alike), *(each for count in (2, 3) for each in combinations(few, count))]
