"""The enumerated spaces, built once and then mapped into memory from the user's cache folder."""

import hashlib
import inspect
import json
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import platformdirs

from nextterm import classics
from nextterm.core import InputError
from nextterm.files import atomic_path, write_text
from nextterm.formula.sequences import enumeration, kernels, nodes, vocabulary
from nextterm.formula.sequences.enumeration import COST, STEP, Enumerated, enumerate_space, shape_weights
from nextterm.formula.sequences.vocabulary import Space, Step, function_tables, spaces
from nextterm.pretrained import FOLDER, bundled, file_name
from nextterm.progress import note
from nextterm.rules.arithmetic.expressions import Expression

SHIPPED_COUNTS = FOLDER / file_name("formula")
VERSION = 1
CATALOGUES_KEPT = 2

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

    def __init__(self, space: Space, enumerated: Enumerated, tables: np.ndarray) -> None:
        self.space, self.tables = space, tables
        self.recipes, self.slots, self.partners = enumerated
        self.costs = self.recipes[:, COST]
        self.leaves = [step.leaf for step in space.steps if step.leaf]
        self._codes = np.array([step.code for step in space.steps])

    @cached_property
    def weights(self) -> np.ndarray:
        return shape_weights(self.partners.shape[1])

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
        kernels.run(self.recipes[first:], self._codes, values, self.tables, terms, first)
        return values


def _folder(counts: Counts) -> Path:
    """Named by all that a catalogue follows from, so that none is ever stale."""
    sources = [Path(inspect.getfile(module)) for module in (enumeration, kernels, nodes, vocabulary)]
    sources += sorted(Path(classics.__file__).parent.glob("*.py"))
    text = json.dumps(counts, sort_keys=True).encode() + b"".join(source.read_bytes() for source in sources)
    return platformdirs.user_cache_path("nextterm") / "formulas" / hashlib.sha256(text).hexdigest()[:16]


def is_enumerated() -> bool:
    return _folder(read_counts()).exists()


def _stored(paths: list[Path], build: Callable[[], tuple[np.ndarray, ...]]) -> tuple[np.ndarray, ...]:
    with suppress(OSError, ValueError, EOFError):
        # Copy on write, since Numba would compile each loop again for read-only arrays.
        return tuple(np.asarray(np.load(path, mmap_mode="c")) for path in paths)
    arrays = build()
    with suppress(OSError):
        for path, array in zip(paths, arrays):
            with atomic_path(path) as scratch:
                np.save(scratch, array)
    return arrays


def load_catalogue(counts: Counts) -> dict[str, Shelf]:
    folder = _folder(counts)
    if not folder.exists():
        note(f"Enumerating formulas, once, into {folder}")
        with suppress(OSError):
            others = sorted(folder.parent.iterdir(), key=lambda other: -other.stat().st_mtime)
            for outdated in others[CATALOGUES_KEPT - 1 :]:
                shutil.rmtree(outdated)
    (tables,) = _stored([folder / "functions.npy"], lambda: (function_tables(),))

    def shelf(space: Space) -> Shelf:
        paths = [folder / f"{space.name}-{field}.npy" for field in Enumerated._fields]
        arrays = _stored(paths, lambda: enumerate_space(space, counts.get(space.name, {}), tables))
        return Shelf(space, Enumerated(*arrays), tables)

    return {name: shelf(space) for name, space in spaces().items()}
