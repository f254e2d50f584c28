"""Walks a space of formulas from the likeliest down, and keeps one formula for each row of values."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import numpy as np

from nextterm.formula.sequences import kernels
from nextterm.formula.sequences.nodes import Context, point
from nextterm.formula.sequences.vocabulary import SYMMETRIC, Space, Step, as_float
from nextterm.rules.arithmetic.expressions import Number

OPERANDS = 1 << 16  # only so many of the likeliest formulas become parts of others
PARTNERS = 500  # and so many keep their values, to be added to others or multiplied by them
BLOCK = 4096
PRIOR_WEIGHT = 300  # the priors count as this many steps in found formulas
STEP, LEFT, RIGHT, COST = range(4)  # the columns of a recipe


class Enumerated(NamedTuple):
    recipes: np.ndarray  # the leaves come first, in the order of their steps
    slots: np.ndarray  # a hash table from the shape of a formula's terms to its row
    partners: np.ndarray  # the terms of the first rows


def step_costs(space: Space, counts: Mapping[str, int]) -> list[int]:
    """Bits for each step, from how often found formulas took it."""
    priors = sum(step.prior for step in space.steps)
    weights = [counts.get(step.name, 0) + PRIOR_WEIGHT * step.prior / priors for step in space.steps]
    total = sum(weights)
    return [max(1, round(math.log2(total / weight))) for weight in weights]


def shape_weights(length: int) -> np.ndarray:
    """Three columns that each add up to 0, so the direction of a product with them survives affine maps."""
    weights = np.random.RandomState(length).randint(1 << 18, size=(length - 1, 3))
    return np.ascontiguousarray(np.diff(weights, axis=0, prepend=0, append=0), float)


def _samples(space: Space) -> tuple[list[list[tuple[int, int]]], Context]:
    """The space's points. One that reads a row's terms gets made-up ones, to tell its formulas apart."""
    if space.window:
        return space.points(), Context([], 0, 0)
    chance = np.random.RandomState(0)
    terms = [int(chance.randint(2, n + 1)) for n in (2, *range(2, 42))]
    return [[(n, int(chance.randint(2, 40)))] for n in range(16, 40)], Context(terms, 0, 0)


def _pairings(
    step: Step, budget: int, levels: Mapping[int, np.ndarray], constants: Mapping[object, int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Rows for the step's two sides whose costs add up to the budget."""
    if step.is_function or step.left or step.right:
        if budget in levels:
            fixed = np.array([constants[Number(c)] if (c := step.left or step.right) else 0])
            yield (fixed, levels[budget]) if step.left else (levels[budget], fixed)
        return
    for cost, lefts in levels.items():
        if budget - cost in levels and not (step.sign in SYMMETRIC and 2 * cost < budget):
            yield lefts, levels[budget - cost]


def _recipes(
    space: Space,
    costs: list[int],
    level: int,
    levels: Mapping[int, np.ndarray],
    constants: Mapping[object, int],
) -> Iterator[np.ndarray]:
    """All the recipes that cost `level` bits, in parts of any size."""
    for number, step in enumerate(space.steps):
        for lefts, rights in () if step.leaf else _pairings(step, level - costs[number], levels, constants):
            for start in range(0, len(lefts), stride := BLOCK // len(rights) + 1):
                part = np.empty((min(stride, len(lefts) - start), len(rights), 4), np.uint16)
                part[..., STEP], part[..., COST] = number, level
                part[..., LEFT], part[..., RIGHT] = lefts[start : start + stride, None], rights
                yield part.reshape(-1, 4)


def _blocks(parts: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    """Most parts are small, and a call costs as much as a thousand recipes."""
    waiting, count = [], 0
    for part in parts:
        waiting.append(part)
        if (count := count + len(part)) >= BLOCK:
            *whole, rest = np.split(np.concatenate(waiting), range(BLOCK, count + 1, BLOCK))
            yield from whole
            waiting, count = [rest], len(rest)
    if count:
        yield np.concatenate(waiting)


def enumerate_space(space: Space, counts: Mapping[str, int], tables: np.ndarray) -> Enumerated:
    costs, codes = step_costs(space, counts), space.codes
    groups, context = _samples(space)
    points = [point(n, k, context) for group in groups for n, k in group]
    sizes, terms = [len(group) for group in groups], np.array(context.terms, float)
    weights = np.repeat(shape_weights(len(groups)), sizes, axis=0)
    leaves = [(number, step.leaf) for number, step in enumerate(space.steps) if step.leaf]
    constants: dict[object, int] = {leaf: row for row, (_, leaf) in enumerate(leaves)}

    count, operands = len(leaves), min(OPERANDS, space.size)
    recipes = np.zeros((space.size, 4), np.uint16)
    recipes[:count] = [(number, 0, 0, costs[number]) for number, _ in leaves]
    values = np.empty((operands + BLOCK, len(points)))
    values[:count] = [[as_float(leaf, each) for each in points] for _, leaf in leaves]
    values[:count][np.isnan(values[:count]).any(axis=1), 0] = np.nan
    seen, slots = np.zeros(2 * (operands + BLOCK), np.uint64), np.zeros(8 * space.size // 5, np.uint64)
    kernels.insert(kernels.identities(values[:count]), seen, 0)
    kernels.insert(kernels.shapes(kernels.project(values[:count], weights)), slots, 0)

    levels: dict[int, np.ndarray] = {}
    for level in range(1, 100):
        for block in _blocks(_recipes(space, costs, level, levels, constants)) if count < space.size else ():
            kernels.run(block, codes, values, tables, terms, operands)
            made = values[operands : operands + len(block)]
            keys = kernels.shapes(kernels.project(made, weights))
            if count < operands:
                kept = np.flatnonzero(kernels.insert(kernels.identities(made), seen, 0))[: operands - count]
                values[count : count + len(kept)] = made[kept]
                recipes[count : count + len(kept)] = block[kept]
                kernels.insert(keys[kept], slots, count)
                count += len(kept)
            if count >= operands:
                # What is part of nothing else is of use only if its shape is new.
                new = block[kernels.append(keys, slots, count, space.size)]
                recipes[count : count + len(new)] = new
                count += len(new)
            if count == space.size:
                break
        if len(rows := np.flatnonzero(recipes[: min(count, operands), COST] == level)):
            levels[level] = rows
    partners = np.add.reduceat(values[: min(count, PARTNERS)], np.cumsum([0, *sizes[:-1]]), axis=1)
    partners[np.isnan(partners[:, 0])] = np.nan
    return Enumerated(recipes[:count], slots, partners)
