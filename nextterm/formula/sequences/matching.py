"""Finds a row's terms in a shelf: up to an affine map, and alone or beside a second formula."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, partial
from math import lcm
from typing import NamedTuple

import numpy as np

from nextterm.core import Terms
from nextterm.formula.sequences import kernels
from nextterm.formula.sequences.catalogue import Shelf
from nextterm.formula.sequences.nodes import Context, K, Term
from nextterm.formula.sequences.rule import CHECKING_STEPS, value_at
from nextterm.formula.sequences.vocabulary import LAST, SECOND_LAST, as_float
from nextterm.rules.arithmetic.expressions import Expression, N, Number, Operation, call
from nextterm.rules.evidence import bits, surprises

STARTS = {1: 0, 0: 0, 2: 2}  # the index of the first term, and its cost
LEADS_A_LOOKUP = 2
PARTNER_COST = 3
CHANCE_MARGIN = 6
LEAST_TELLING = 20  # no formula is sought where it could cost no more than this
SIGNS = ("+", "-", "*", "/")  # how the formula that is looked up stands beside its partner


class Lead(NamedTuple):
    """A formula that fits some terms. It is built only if it comes to be checked."""

    cost: float
    shelf: Shelf
    rows: tuple[int, ...]
    start: int
    build: Callable[[], tuple[Expression, float] | None]  # the formula, and the cost of its constants


class Row:
    """The terms, and the first of them as floats."""

    def __init__(self, terms: Terms) -> None:
        self.terms, self.listed = terms, list(terms)
        self.information = np.array(surprises(terms))
        self.floats = np.array(
            [term if abs(term) < kernels.LARGEST else np.nan for term in terms[:100]], float
        )

    @cached_property
    def is_flat(self) -> bool:
        """Of 4,036 such training rows, none had a sum of powers or of binomials for its best formula."""
        return len(self.terms) >= 16 and max(map(abs, self.terms)) <= 8 * max(map(abs, self.terms[:8]))

    def most_cost(self, positions: np.ndarray) -> float:
        """A formula that costs more than this would fit the terms at these positions by chance."""
        return float(self.information[positions].sum()) + CHANCE_MARGIN

    def context(self, start: int) -> Context:
        return Context(self.listed, start, CHECKING_STEPS)


def _added(left: Expression, right: Expression) -> Expression:
    """The sum, with a longer right side taken apart so that its signs come out."""
    match right:
        case Operation("+", first, second):
            return _added(left, first) + second
        case Operation("-", first, second):
            return _added(left, first) - second
    return left + right


class Frame(NamedTuple):
    """a(n) = `base` + (`partner` `sign` the formula that is looked up)."""

    base: Expression = Number(0)
    sign: str = "+"
    partner: Expression = Number(0)

    def inner(self, term: int, base: int, partner: int) -> Fraction | int | None:
        rest = term - base
        if self.sign == "*":
            return Fraction(rest, partner) if partner else None
        return rest * partner if self.sign == "/" else rest - partner if self.sign == "+" else rest + partner

    def around(self, numerator: Expression, denominator: int) -> Expression:
        if self.sign == "*":
            return self.base + self.partner * numerator / denominator
        if self.sign == "/":
            return self.base + numerator / (denominator * self.partner)
        total = _added(self.base + self.partner if self.sign == "+" else self.base, numerator / denominator)
        return total if self.sign == "+" else total - self.partner


def fitted(
    main: Expression, frame: Frame, row: Row, start: int, positions: list[int], is_table: bool = False
) -> tuple[Expression, float] | None:
    """The frame around (p*main + q)/r, with p, q and r solved for."""
    context, pairs = row.context(start), dict[int, Fraction | int]()
    for position in positions:
        base, partner = (value_at(each, position, context, is_table) for each in (frame.base, frame.partner))
        if base is None or partner is None:
            return None
        wanted = frame.inner(row.terms[position], base, partner)
        if wanted is None or wanted in pairs.values():
            continue
        if (value := value_at(main, position, context, is_table)) is None or value in pairs:
            return None
        pairs[value] = wanted
        if len(pairs) == 2:
            (x0, y0), (x1, y1) = pairs.items()
            slope = Fraction(y1 - y0, x1 - x0)
            r = lcm(slope.denominator, (y0 - slope * x0).denominator)
            p, q = int(slope * r), int((y0 - slope * x0) * r)
            numerator = Number(q) + p * main if p < 0 < q else p * main + q
            return frame.around(numerator, r), bits(abs(p) - 1, q, r - 1) + (p < 0) - 3
    return None


def partnered_shapes(
    target: np.ndarray, partners: np.ndarray, sums: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """[sign, partner]: the key of what must stand beside each partner. `sums` are their projections."""
    own = kernels.project(target[None], weights)
    # Beside a partner that is far larger, the target would vanish in the rounding.
    near = np.where(abs(sums[:, :1]) < 2.0**24 * abs(own[0, 0]), sums, np.nan)
    scaled = weights * target[:, None]
    with np.errstate(all="ignore"):
        quotients = kernels.project(1 / partners, scaled)
    return kernels.shapes(
        np.concatenate([own - near, own + near, quotients, kernels.project(partners, scaled)])
    )


def cheapest(costs: np.ndarray) -> list[int]:
    return list(np.argsort(costs, kind="stable")[:LEADS_A_LOOKUP].tolist())


# The partners of sums.
_SCALES = [N, N + 1, N - 1, N + 2, 2 * N + 1, 2 * N - 1, N**2, N**3, N**N, Number(2) ** N, Number(-1) ** N]
_SCALES += map(call, ("factorial", "triangular", "sigma", "tau", "phi", "prime", "central_binomial"))
_HALF = Term(N // 2)
_BESIDE = [
    *(Frame(base) for base in (SECOND_LAST, LAST + SECOND_LAST, 2 * LAST, -1 * LAST, N * LAST, _HALF)),
    Frame(2 * LAST - SECOND_LAST),
    Frame(sign="*", partner=LAST),
    Frame(sign="/", partner=LAST),
]


def _beside(floats: np.ndarray, positions: np.ndarray, start: int) -> np.ndarray:
    """What is left to look up in each frame of `_BESIDE`."""
    n, (term, last, second) = positions + start, (floats[positions - lag] for lag in range(3))
    half = floats[np.maximum(n // 2 - start, 0)]
    bases = np.array([second, last + second, 2 * last, -last, n * last, half, 2 * last - second])
    with np.errstate(all="ignore"):
        return np.vstack([term - bases, term / last, term * last])


class Matcher:
    """Looks rows up in a shelf that has a window."""

    def __init__(self, shelf: Shelf) -> None:
        self.shelf = shelf

    @cached_property
    def partners(self) -> np.ndarray:
        if self.shelf.space.total:
            return np.array([[as_float(scale, n) for n in self.shelf.space.window] for scale in _SCALES])
        return self.shelf.enumerated.partners

    @cached_property
    def sums(self) -> np.ndarray:
        return kernels.project(self.partners, self.shelf.weights)

    def _main(self, found: int) -> Expression:
        expression, total = self.shelf.expression(found), self.shelf.space.total
        if total and K not in expression.parts() and not total.over_divisors:
            return expression * (total.last + (1 - total.first))
        return replace(total, body=expression) if total else expression

    def _build(
        self, row: Row, start: int, positions: np.ndarray, found: int, frame: Frame, partner: int | None
    ) -> tuple[Expression, float] | None:
        if partner is not None:
            other = _SCALES[partner] if self.shelf.space.total else self.shelf.expression(partner)
            frame = frame._replace(partner=other)
        return fitted(self._main(found), frame, row, start, positions.tolist(), self.shelf.space.is_table)

    def leads(self, row: Row) -> Iterator[Lead]:
        shelf, window = self.shelf, self.shelf.space.window
        if shelf.space.needs_growth and row.is_flat:
            return
        for start, price in ({0: 0} if shelf.space.is_table else STARTS).items():
            first = window.start * (window.start + 1) // 2 if shelf.space.is_table else window.start - start
            positions = np.arange(first, first + len(shelf.weights))
            if (
                first < 0
                or positions[-1] >= len(row.floats)
                or np.isnan(target := row.floats[positions]).any()
            ):
                continue
            if (most := row.most_cost(positions)) < LEAST_TELLING:
                continue
            build = partial(self._build, row, start, positions)
            frames, targets = [Frame()], target[None]
            if first > 1 and start < 2 and not shelf.space.is_table:
                frames += [Frame(LAST), *_BESIDE]
                targets = np.vstack(
                    [target, target - row.floats[positions - 1], _beside(row.floats, positions, start)]
                )
            alone = kernels.find(kernels.shapes(kernels.project(targets, shelf.weights)), shelf.slots)
            for at, found in enumerate(alone.tolist()):
                if found >= 0 and (cost := int(shelf.costs[found]) + price + (0, 3, 7)[min(at, 2)]) < most:
                    yield Lead(cost, shelf, (found,), start, partial(build, found, frames[at], None))
            for at in range(
                min(len(frames), 2 if start == 1 else 1) if start < 2 and most > 1.5 * LEAST_TELLING else 0
            ):
                rows = kernels.find(
                    partnered_shapes(targets[at], self.partners, self.sums, shelf.weights), shelf.slots
                )
                if not len(hits := np.flatnonzero(rows >= 0)):
                    continue
                signs, partners = np.divmod(hits, len(self.partners))
                costs = shelf.costs[rows[hits]] + (4 if shelf.space.total else shelf.costs[partners])
                for hit in cheapest(costs):
                    found, partner = int(rows[hits[hit]]), int(partners[hit])
                    frame = frames[at]._replace(sign=SIGNS[signs[hit]])
                    parts = (found,) if shelf.space.total else (found, partner)
                    cost = int(costs[hit]) + price + PARTNER_COST + 3 * at
                    if cost < most:
                        yield Lead(cost, shelf, parts, start, partial(build, found, frame, partner))
