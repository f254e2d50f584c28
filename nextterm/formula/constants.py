"""Solves for the weights of a sum, and names each by the simplest number that the examples allow."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from nextterm.formula.expression import BITS_A_SIZE, Expression, bits, node, value_at
from nextterm.formula.operations import ADD, DIV, EXP, LOG, MUL, PI, POW, SQRT

_PI = node(PI)
_IRRATIONALS = (
    _PI,
    node(DIV, 1, _PI),
    node(POW, _PI, 2),
    node(SQRT, _PI),
    node(DIV, 1, node(SQRT, node(MUL, 2, _PI))),
    *(node(SQRT, number) for number in (2, 3, 5)),
    node(DIV, node(ADD, 1, node(SQRT, 5)), 2),
    *(each for unit in (node(LOG, 2), node(LOG, 10), node(EXP, 1)) for each in (unit, node(DIV, 1, unit))),
)
_UNITS = [(unit, value_at(unit, ()) or 1.0, bits(unit) + 1) for unit in sorted(_IRRATIONALS, key=bits)]
NAMES_TRIED = 3
MOST_TRIALS = 30

Named = tuple[float, Expression]


def _simplest_fraction(low: float, high: float) -> Fraction | None:
    """The fraction with the least denominator in an interval of positive numbers, by continued fractions."""
    top, bottom, last_top, last_bottom = 1, 0, 0, 1
    while bottom < 1e6 and high < 1e15:
        whole = math.ceil(low) if math.ceil(low) <= high else math.floor(low)
        top, bottom, last_top, last_bottom = whole * top + last_top, whole * bottom + last_bottom, top, bottom
        if whole >= low:
            return Fraction(top, bottom)
        low, high = 1 / (high - whole), 1 / (low - whole)
    return None


def _rationals(low: float, high: float) -> Iterator[Named]:
    """The simplest fraction and the shortest decimal in the interval."""
    if low <= 0 <= high:
        yield 0, 0
        return
    sign, middle = (1 if low > 0 else -1), (low + high) / 2
    if fraction := _simplest_fraction(*sorted((abs(low), abs(high)))):
        top, bottom = sign * fraction.numerator, fraction.denominator
        yield top / bottom, top if bottom == 1 else node(DIV, top, bottom)
    roundings = (float(f"{middle:.{digits}e}") for digits in range(17))
    decimal = next((each for each in roundings if low <= each <= high), middle)
    yield decimal, int(decimal) if decimal.is_integer() and abs(decimal) < 1e15 else decimal


def simple_numbers(
    low: float, high: float, units: Sequence[Named] = (), logs: bool = False, most: float = math.inf
) -> list[Named]:
    """Numbers in the interval, simplest first. Multiples of `units` count as plain numbers.

    Irrational ones are sought only while they could cost `most` bits or less, and be among the first few.
    """
    found = {name: (bits(name), value) for value, name in _rationals(low, high)}
    if 0 not in found:
        offers = [(unit, value, 0.0) for value, unit in units if value]
        for unit, scale, price in offers + _UNITS:
            if price > most or sum(cost < price for cost, _ in found.values()) >= NAMES_TRIED:
                break
            for value, name in _rationals(*sorted((low / scale, high / scale))):
                found[node(MUL, name, unit)] = (price + (bits(name) if name != 1 else 0), value * scale)
    if logs and max(-low, high) < 300:
        for value, name in simple_numbers(math.exp(low), math.exp(high))[:NAMES_TRIED]:
            found[node(LOG, name)] = (bits(name) + 1, math.log(value))
    return [(value, name) for name, (_, value) in sorted(found.items(), key=lambda item: item[1][0])]


class _Solver:
    """Names one weight at a time, and solves again for the others."""

    def __init__(
        self, terms: Sequence[Expression], basis: np.ndarray, low: np.ndarray, high: np.ndarray, logs: bool
    ) -> None:
        # Each equation is scaled so that a miss of 1 is the most that it allows.
        width = (high - low) / 2
        self.matrix, self.target = basis.T / width[:, None], (low + high) / 2 / width
        self.terms, self.logs, self.trials = terms, logs, 0

    def _ranges(self, free: list[int], rest: np.ndarray) -> list[tuple[float, float]]:
        """Bounds on each free weight, or none if the equations cannot be met. One weight's are exact."""
        matrix = self.matrix[:, free]
        if len(free) == 1:
            used = matrix[:, 0] != 0
            ends = np.sort([(rest[used] + miss) / matrix[used, 0] for miss in (-1, 1)], axis=0)
            if not used.any() or (abs(rest[~used]) > 1).any() or ends[0].max() > ends[1].min():
                return []
            return [(ends[0].max(), ends[1].min())]
        scale = abs(matrix).max(axis=0) + 1e-300
        inverse = np.linalg.pinv(matrix / scale) / scale[:, None]
        weights, reach = inverse @ rest, abs(inverse).sum(axis=1)
        if not np.mean((matrix @ weights - rest) ** 2) <= 1:
            return []
        return list(zip(weights - reach, weights + reach))

    def solutions(self, named: dict[int, Named], most: float) -> Iterator[dict[int, Named]]:
        """Those whose further summands cost `most` bits or less."""
        free = [at for at in range(self.matrix.shape[1]) if at not in named]
        if not free:
            yield named
            return
        self.trials += 1
        rest = self.target - sum(self.matrix[:, at] * float(value) for at, (value, _) in named.items())
        ranges = self._ranges(free, rest) if self.trials <= MOST_TRIALS else []
        if not ranges or not np.isfinite(ranges).all():
            return
        # A weight that may be zero goes first, and else the one that is known best.
        sharpness = [math.inf if a <= 0 <= b else abs(a + b) / (b - a + 1e-300) for a, b in ranges]
        chosen = int(np.argmax(sharpness))
        low, high = map(float, ranges[chosen])
        middle, reach = (low + high) / 2, (high - low) / 2
        options: dict[Expression, float] = {}
        room = most - bits(self.terms[free[chosen]]) - BITS_A_SIZE
        for share in (1, 0.4, 0.1)[: 1 if len(free) == 1 else 3]:
            found = simple_numbers(
                middle - share * reach, middle + share * reach, [*named.values()], self.logs, room
            )
            options |= {name: value for value, name in found[: NAMES_TRIED if share == 1 else 1]}
        for name, value in options.items():
            cost = bits(_times(name, self.terms[free[chosen]])) if value else 0
            if cost <= most:
                yield from self.solutions(named | {free[chosen]: (value, name)}, most - cost)


def weighted_sums(
    terms: Sequence[Expression], basis: np.ndarray, low: np.ndarray, high: np.ndarray, logs: bool, most: float
) -> Iterator[Expression]:
    """Sums of the terms, whose values are the rows of `basis`, that stay from `low` to `high`.

    Sums of more than about `most` bits are left out.
    """
    solver = _Solver(terms, basis, low, high, logs)
    if np.isfinite(solver.matrix).all() and np.isfinite(solver.target).all():
        for named in solver.solutions({}, most):
            products = [_times(named[at][1], term) for at, term in enumerate(terms) if named[at][0]]
            yield reduce(lambda left, right: node(ADD, right, left), products or [0])


def _times(weight: Expression, term: Expression) -> Expression:
    return weight if term == 1 else term if weight == 1 else node(MUL, weight, term)
