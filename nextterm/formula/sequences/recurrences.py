"""Formulas in earlier terms, which are evaluated on each row's own terms."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from nextterm.formula.sequences import kernels
from nextterm.formula.sequences.catalogue import Shelf
from nextterm.formula.sequences.enumeration import shape_weights
from nextterm.formula.sequences.matching import (
    LEAST_TELLING,
    PARTNER_COST,
    SIGNS,
    Frame,
    Lead,
    Row,
    cheapest,
    fitted,
    partnered_shapes,
)
from nextterm.formula.sequences.nodes import Cases
from nextterm.rules.arithmetic.expressions import Expression, Written, apply
from nextterm.rules.arithmetic.operators import ATOM, COMPARISON

POINTS, FEWEST_POINTS = 12, 5
PARTNERS, CONDITIONS = 400, 400
TABLED = 3000  # terms up to here leave room for functions of their sums
CASES_COST = 5
START = 1  # the index of the first term; a formula for another is one step longer
_ORDER = np.argsort(np.arange(100) ** 2 * 0.6180339887 % 1)  # not evenly spaced, or a period could hide
_WEIGHTS = {length: shape_weights(length) for length in range(FEWEST_POINTS, POINTS + 1)}


def sample_positions(row: Row, most: int) -> np.ndarray:
    """Positions that are spread over the terms, and keep to small terms if there are enough of those."""
    sizes = np.maximum.accumulate(abs(row.floats))
    small, bearable = int((sizes < TABLED).sum()), int((sizes < 2.0**36).sum())
    end = small if small >= 4 + FEWEST_POINTS + 2 else min(bearable, 12)
    first = 2 if end < 9 else 4 if end < 30 else 8
    spread = _ORDER[(first <= _ORDER) & (end > _ORDER)]
    # Some are the most surprising ones, or a rare event would be missed.
    rare = np.argsort(-row.information[spread], kind="stable")[: most // 4]
    return np.sort(np.concatenate([spread[rare], np.delete(spread, rare)])[:most])


def _by_cases(shelf: Shelf, rows: tuple[int, ...]) -> tuple[Expression, float]:
    condition, then, otherwise = map(shelf.expression, rows)
    if condition.written("text", Written("n", ATOM)).binding != COMPARISON:
        condition = apply("!=", condition, 0)
    return Cases(condition, then, otherwise), 0


def _case_leads(shelf: Shelf, values: np.ndarray, target: np.ndarray) -> Iterator[Lead]:
    """A condition, a formula for where it holds, and one for the rest."""
    defined = np.flatnonzero(~np.isnan(values[:, 0]))
    masks, firsts = np.unique(kernels.agreements(values, target)[defined], return_index=True)
    order = np.argsort(firsts)[np.bitwise_count(masks[np.argsort(firsts)]) > 1]
    masks, branches = masks[order], defined[firsts[order]]
    everywhere = (1 << len(target)) - 1
    if not len(masks) or np.bitwise_count(masks).max() < len(target) / 2:
        return
    zeros, firsts = np.unique(kernels.agreements(values[:CONDITIONS], 0 * target), return_index=True)
    split = (np.bitwise_count(zeros) > 1) & (np.bitwise_count(zeros) < len(target) - 1)
    zeros, conditions = zeros[split, None], firsts[split]
    then, otherwise = (zeros | masks) == everywhere, (zeros & ~masks) == 0
    rows = np.array([conditions, branches[then.argmax(axis=1)], branches[otherwise.argmax(axis=1)]])
    rows = rows[:, then.any(axis=1) & otherwise.any(axis=1) & (rows[1] != rows[2])]
    costs = shelf.costs[rows].sum(axis=0)
    for hit in cheapest(costs):
        parts = tuple(rows[:, hit].tolist())
        yield Lead(int(costs[hit]) + CASES_COST, shelf, parts, START, partial(_by_cases, shelf, parts))


def _framed(
    shelf: Shelf, row: Row, positions: list[int], sign: str, rows: tuple[int, ...]
) -> tuple[Expression, float] | None:
    main, *partner = map(shelf.expression, rows)
    return fitted(main, Frame(sign=sign, partner=partner[0]) if partner else Frame(), row, START, positions)


def recurrence_leads(shelf: Shelf, row: Row) -> Iterator[Lead]:
    positions = sample_positions(row, POINTS)
    if len(positions) < FEWEST_POINTS or row.information.sum() < LEAST_TELLING:
        return
    target, weights = row.floats[positions], _WEIGHTS[len(positions)]
    n, last, second = positions + START, row.floats[positions - 1], row.floats[positions - 2]
    variables = [n, last, second, n - last, n - second]
    values = shelf.evaluated(variables, np.concatenate([[np.nan], row.floats]))
    sums, slots = kernels.project(values, weights), np.zeros(3 * len(values), np.uint64)
    kernels.insert(kernels.shapes(sums), slots, 0)
    build = partial(_framed, shelf, row, positions.tolist())
    if (found := int(kernels.find(kernels.shapes(kernels.project(target[None], weights)), slots)[0])) >= 0:
        yield Lead(int(shelf.costs[found]), shelf, (found,), START, partial(build, "+", (found,)))
    rows = kernels.find(partnered_shapes(target, values[:PARTNERS], sums[:PARTNERS], weights), slots)
    hits = np.flatnonzero(rows >= 0)
    signs, partners = np.divmod(hits, PARTNERS)
    costs = shelf.costs[rows[hits]] + shelf.costs[partners]
    for hit in cheapest(costs):
        parts = (int(rows[hits[hit]]), int(partners[hit]))
        yield Lead(
            int(costs[hit]) + PARTNER_COST, shelf, parts, START, partial(build, SIGNS[signs[hit]], parts)
        )
    if len(positions) == POINTS:
        yield from _case_leads(shelf, values, target)
