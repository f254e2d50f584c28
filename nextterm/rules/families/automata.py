"""Cellular automata grown from a single ON cell: the 256 elementary ones, and the 1,024 on the square grid
that see a cell and the number of its four neighbours that are ON. Rules have Wolfram's numbers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from nextterm.core import Candidate, Effort, Language, Rule, Terms
from nextterm.rules import automaton_programs, programs
from nextterm.rules.evidence import information
from nextterm.rules.notation import bracketed, filled, shifted

ORDER = 60

KEY_TERMS = 10  # of every reading of every automaton, computed once to find those worth running longer
MOST_STAGES = 256
CELLS = 500_000  # updated in one run of several automata
SEARCH = 14.0


def _line_stages(codes: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """For each stage n, cells -n..n of each automaton."""
    cells = np.zeros((len(codes), 2 * count + 1), dtype=np.uint8)
    cells[:, count] = 1
    for n in range(count):
        yield cells[:, count - n : count + n + 1]
        padded = np.pad(cells, ((0, 0), (1, 1)), mode="edge")
        cells = (codes[:, None] >> (4 * padded[:, :-2] + 2 * cells + padded[:, 2:]) & 1).astype(np.uint8)


def _grid_stages(codes: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """For each stage n, the quadrant 0..n by 0..n of each automaton. The others are its mirror images."""
    cells = np.zeros((len(codes), count + 1, count + 1), dtype=np.uint8)
    cells[:, 0, 0] = 1
    inward, outward = np.abs(np.arange(-1, count)), np.minimum(np.arange(1, count + 2), count)
    for n in range(count):
        yield cells[:, : n + 1, : n + 1]
        around = cells[:, inward] + cells[:, outward] + cells[:, :, inward] + cells[:, :, outward]
        cells = (codes[:, None, None] >> (2 * around + cells) & 1).astype(np.uint8)


def _numerals(digits: np.ndarray, base: int) -> np.ndarray:
    kind = np.int64 if base ** digits.shape[1] < 1 << 63 else object
    return digits @ np.array([base**place for place in reversed(range(digits.shape[1]))], dtype=kind)


def _grid_count(quadrants: np.ndarray) -> np.ndarray:
    copies = np.minimum(np.arange(1, quadrants.shape[1] + 1), 2)
    return quadrants @ copies @ copies


Stages = list[np.ndarray]
Sums = tuple[tuple[str, str, str], ...]  # each variable with its first and last value, the outermost first


class Reading(NamedTuple):
    """How terms are read off the stages; and for programs, the same as sums of `summand` for stage m."""

    values: Callable[[Stages], list[np.ndarray]]
    sums: Sums
    summand: str


ACROSS, OUTWARD = (("i", "-m", "m"),), (("i", "0", "m"),)


def _written(
    name: str, digits: Callable[[Stages], list[np.ndarray]], sums: Sums, digit: str
) -> dict[str, Reading]:
    def reading(base: int) -> Reading:
        return Reading(
            lambda stages: [_numerals(cells, base) for cells in digits(stages)], sums, f"{digit}*{base}^(m-i)"
        )

    return {f"{name}, as a binary number": reading(2), f"{name}, as binary digits": reading(10)}


def _counted(
    name: str, count: Callable[[np.ndarray], np.ndarray], sums: Sums, cell: str
) -> dict[str, Reading]:
    return {
        f"the number of {name} at stage n": Reading(lambda stages: list(map(count, stages)), sums, cell),
        f"the number of {name} in stages 0..n": Reading(
            lambda stages: list(accumulate(map(count, stages))), (("m", "0", "n"), *sums), cell
        ),
        f"the gain in {name} from stage n to the next": Reading(
            lambda stages: [b - a for a, b in pairwise(map(count, stages))],
            (("m", "n", "n+1"), *sums),
            f"(-1)^(n+1-m)*{cell}",
        ),
    }


def _middles(stages: Stages) -> list[np.ndarray]:
    return [cells[:, n] for n, cells in enumerate(stages)]


@dataclass(frozen=True, eq=False)
class Space:
    name: str
    size: int
    stages: Callable[[np.ndarray, int], Iterator[np.ndarray]]
    programs: dict[Language, str]
    readings: dict[str, Reading]


SPACES = (
    Space(
        "Elementary cellular automaton",
        256,
        _line_stages,
        automaton_programs.LINE,
        _counted("ON cells", lambda cells: cells.sum(axis=1, dtype=int), ACROSS, "cell(m, i)")
        | _counted("OFF cells", lambda cells: (1 - cells).sum(axis=1, dtype=int), ACROSS, "(1 - cell(m, i))")
        | _written("stage n", lambda stages: stages, ACROSS, "cell(m, i)")
        | _written(
            "the middle column to stage n",
            lambda s: [np.column_stack(_middles(s[: n + 1])) for n in range(len(s))],
            OUTWARD,
            "cell(i, 0)",
        )
        | {
            "the middle cell at stage n": Reading(_middles, (), "cell(m, 0)"),
            "the cells of each stage in turn": Reading(
                lambda stages: [cell for cells in stages for cell in cells.T],
                (),
                "cell(sqrtint(n), n - sqrtint(n)*(sqrtint(n) + 1))",
            ),
        },
    ),
    Space(
        "Five-neighbour outer totalistic cellular automaton",
        1024,
        _grid_stages,
        automaton_programs.GRID,
        _counted("ON cells", _grid_count, (*ACROSS, ("j", "-m", "m")), "cell(m, i, j)")
        | _written(
            "the axis at stage n from the origin",
            lambda stages: [cells[:, 0] for cells in stages],
            OUTWARD,
            "cell(m, 0, i)",
        )
        | _written(
            "the axis at stage n to the origin",
            lambda stages: [cells[:, 0, ::-1] for cells in stages],
            OUTWARD,
            "cell(m, 0, m-i)",
        )
        | _written(
            "the diagonal at stage n from the origin",
            lambda stages: [cells.diagonal(0, 1, 2) for cells in stages],
            OUTWARD,
            "cell(m, i, i)",
        )
        | _written(
            "the diagonal at stage n to the origin",
            lambda stages: [cells.diagonal(0, 1, 2)[:, ::-1] for cells in stages],
            OUTWARD,
            "cell(m, m-i, m-i)",
        ),
    ),
)


def _read(space: Space, reading: str, codes: list[int], count: int) -> list[Terms]:
    """The first `count` terms of a reading, for each of these automata."""
    stages = list(space.stages(np.array(codes, dtype=np.uint16), count + 1))
    return list(zip(*(values.tolist() for values in space.readings[reading].values(stages)[:count])))


@cache
def _index() -> dict[Terms, dict[tuple[Space, str], list[int]]]:
    index: dict[Terms, dict[tuple[Space, str], list[int]]] = {}
    for space in SPACES:
        stages = list(space.stages(np.arange(space.size, dtype=np.uint16), KEY_TERMS + 1))
        for name, reading in space.readings.items():
            for code, key in enumerate(
                zip(*(values.tolist() for values in reading.values(stages)[:KEY_TERMS]))
            ):
                index.setdefault(key, {}).setdefault((space, name), []).append(code)
    return index


@dataclass(frozen=True)
class Automaton(Rule):
    space: Space
    reading: str
    number: int
    length: int

    def extend(self, count: int) -> list[int]:
        total = min(self.length + count, MOST_STAGES)
        return list(_read(self.space, self.reading, [self.number], total)[0][self.length :])

    def describe(self, offset: int = 0) -> str:
        return (
            f"{self.space.name} {self.number}, from one ON cell: a({shifted('n', offset)}) is {self.reading}"
        )

    def code(self, language: Language, offset: int = 0) -> str | None:
        if language == "loda":
            return None
        _, sums, formula = self.space.readings[self.reading]
        for variable, first, last in reversed(sums):
            formula = programs.total(language, variable, first, last, formula)
        stage = bracketed(shifted("n", -offset))
        over_stages = any(variable == "m" for variable, _, _ in sums)
        formula = filled(formula, {"n": stage, "m": "m" if over_stages else stage})
        if language == "python":
            formula = formula.replace("^", "**").replace("sqrtint", "isqrt")
        imports = "from math import isqrt\n\n" * ("isqrt" in formula)
        cells = self.space.programs[language].format(number=self.number)
        return f"{imports}{cells}{programs.formula_program(language, (), formula, offset)}"


def _survivors(terms: Terms, space: Space, reading: str, codes: list[int]) -> dict[int, int]:
    """The next terms that these automata give, if they give the terms, each with the first to give it."""
    count = KEY_TERMS
    while codes:
        # A run costs the cube of its length, so the longer it is, the fewer automata take part.
        count = min(2 * count, len(terms) + 1)
        codes = codes[: max(2, CELLS // count**3)]
        runs = dict(zip(codes, _read(space, reading, codes, count)))
        codes = [code for code in codes if runs[code][: len(terms)] == terms[:count]]
        if count > len(terms):
            return {runs[code][-1]: code for code in reversed(codes)}
    return {}


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if not KEY_TERMS <= len(terms) < MOST_STAGES or not -1 <= terms[0] <= 8:
        return
    score = information(terms) - SEARCH
    for (space, reading), codes in _index().get(terms[:KEY_TERMS], {}).items() if score > SEARCH else ():
        found = _survivors(terms, space, reading, codes)
        for value, code in found.items():
            evidence = {"spare": float(len(terms)), "size": SEARCH}
            rule = Automaton(space, reading, code, len(terms))
            yield Candidate(
                value, "automaton", score if len(found) == 1 else min(score, SEARCH), evidence, rule
            )
        if found:
            return
