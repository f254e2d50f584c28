"""The enumerated spaces, built once and then mapped into memory from the user's cache folder."""

import functools
import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np

from nextterm import cache
from nextterm.core import InputError
from nextterm.files import write_text
from nextterm.formula.sequences import kernels
from nextterm.formula.sequences.enumeration import COST, STEP, Enumerated, enumerate_space, shape_weights
from nextterm.formula.sequences.vocabulary import Space, Step, function_tables, spaces
from nextterm.pretrained import bundled
from nextterm.rules.arithmetic.expressions import Expression
from nextterm.rules.arithmetic.stored import arithmetic_sources

VERSION = 1
_WHAT = "the catalogue of formulas"

Counts = Mapping[str, Mapping[str, int]]  # by space and step


def write_counts(path: Path, counts: Counts, **description: object) -> None:
    stored = {**description, "version": VERSION, "counts": counts}
    write_text(path, json.dumps(stored, indent=1, sort_keys=True) + "\n")


def read_counts(path: Path | None = None) -> Counts:
    path = path or bundled("formula")
    with suppress(ValueError, KeyError, TypeError):
        stored = json.loads(path.read_text(encoding="utf-8"))
        if stored["version"] == VERSION:
            return {
                space: {step: int(n) for step, n in dict(steps).items()}
                for space, steps in dict(stored["counts"]).items()
            }
    raise InputError(f"{path} holds no step counts of version {VERSION}; remove it or train again")


class Shelf:
    """The formulas of one space, by row."""

    def __init__(
        self, space: Space, enumerate_: Callable[[Space], Enumerated], tables: Callable[[], np.ndarray]
    ) -> None:
        self.space, self._enumerate, self.tables = space, enumerate_, tables
        self.leaves = [step.leaf for step in space.steps if step.leaf]
        self.weights = shape_weights(len(space.points()) or 1)

    @functools.cached_property
    def enumerated(self) -> Enumerated:
        return self._enumerate(self.space)

    @property
    def recipes(self) -> np.ndarray:
        return self.enumerated.recipes

    @property
    def slots(self) -> np.ndarray:
        return self.enumerated.slots

    @property
    def costs(self) -> np.ndarray:
        return self.recipes[:, COST]

    def expression(self, row: int) -> Expression:
        number, left, right, _ = self.recipes[row].tolist()
        step = self.space.steps[number]
        return step.leaf or step.applied(self.expression(left), self.expression(right))

    def steps(self, row: int) -> Iterator[Step]:
        _, left, right, _ = self.recipes[row].tolist()
        yield (step := self.space.steps[self.recipes[row, STEP]])
        if not step.leaf and not step.left:
            yield from self.steps(left)
        if not step.leaf and not step.right and not step.is_function:
            yield from self.steps(right)

    def evaluated(self, variables: list[np.ndarray], terms: np.ndarray) -> np.ndarray:
        """[row, point] at other points, given the values of the leaves before the constants."""
        values, first = np.empty((len(self.recipes), len(variables[0]))), len(self.leaves)
        values[: len(variables)] = variables
        values[len(variables) : first] = [[leaf.at(0)] for leaf in self.leaves[len(variables) :]]
        kernels.run(self.recipes[first:], self.space.codes, values, self.tables(), terms, first)
        return values


def load_catalogue(counts: Counts) -> dict[str, Shelf]:
    """Each shelf is enumerated when a row first needs it."""
    origins = (
        json.dumps(counts, sort_keys=True).encode(),
        cache.sources(Path(__file__).parent),
        arithmetic_sources(),
    )
    folder = cache.entry("formulas" if counts == read_counts() else "retrained_formulas", *origins)

    @functools.cache
    def tables() -> np.ndarray:
        return cache.arrays(folder / "functions", lambda: [function_tables()], _WHAT)[0]

    def enumerated(space: Space) -> Enumerated:
        def build() -> Enumerated:
            return enumerate_space(space, counts.get(space.name, {}), tables())

        return Enumerated(*cache.arrays(folder / space.name, build, _WHAT))

    return {name: Shelf(space, enumerated, tables) for name, space in spaces().items()}
