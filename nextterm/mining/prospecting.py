"""Screens one chunk of candidates, and turns its hits into complete, checked and minimised programs."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf

import numpy as np

from nextterm.core import Terms
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.program import Program
from nextterm.loda.syntax import parse_line, to_line
from nextterm.mining.corpus import Packed
from nextterm.mining.found import BATCH, CORPUS, MUTATION, ROLES, TRANSLATION, Found, Haul, score_of
from nextterm.mining.kernel import screening
from nextterm.mining.kernel.keys import MOST_DIFFERENCES, SKIP
from nextterm.mining.kernel.mutation import Pool, draw_one, room_for_mutants
from nextterm.mining.kernel.screening import FAILURES, NEAREST, SHORTER_THAN, Scratch, screen
from nextterm.mining.matchers import MATCHERS, Hit, Matcher, completed, hit_of
from nextterm.mining.minimising import minimised, tidied
from nextterm.mining.targets import build_table

_FIRST_STEPS = {CORPUS: 10_000, TRANSLATION: 3_000, MUTATION: 1_000}  # for each term of the shortest key
_STEPS_A_SECOND, _WORK_A_STEP = 2e8, 5
_USUAL_TERMS = 40
_MOST_PATCHED = 2  # first terms that may be written into a program
_A_PATCH = 5  # instructions
_AT_ONCE = 20_000  # candidates between two chances for Ctrl-C
_MOST_HITS = 4096


@dataclass(frozen=True)
class Chunk:
    source: str
    seed: int  # 0 for the parents as they are
    start: int
    stop: int


@dataclass(frozen=True)
class Candidates:
    """Numbered programs: the parents themselves, or with a seed their mutants."""

    parents: Packed
    pool: Pool

    @cached_property
    def _code(self) -> np.ndarray:
        return room_for_mutants(self.pool)

    def program(self, seed: int, number: int, lead: int = 0) -> Program:
        parent, length = draw_one(self.pool, seed, number, np.zeros(1, np.int64), self._code)
        return self.parents.program(self._code[:length].copy(), int(self.pool.offsets[parent]) + lead)


def first_wishes(rows: int) -> np.ndarray:
    wishes = np.zeros((rows, screening.NEAREST_CELL + 1), np.int64)
    wishes[:, SHORTER_THAN] = 1 << 40
    return wishes


def _limits(seconds: float, terms: int) -> Limits:
    """Time is counted in steps and work, so that the load changes no result."""
    steps = max(int(seconds * _STEPS_A_SECOND / terms), 1)
    return Limits(steps, steps * _WORK_A_STEP)


class Prospector:
    """Looks for `rows` among candidates. A program may take `seconds` for a whole row."""

    def __init__(
        self, rows: Mapping[int, Terms], wishes: np.ndarray, machine: Machine, seconds: float
    ) -> None:
        self.rows, self.wishes, self.machine, self.seconds = rows, wishes, machine, seconds
        self.table = build_table(rows)

    def _scratch(self, pool: Pool, chunk: Chunk) -> Scratch:
        return Scratch(
            code=room_for_mutants(pool),
            values=np.zeros((MOST_DIFFERENCES + 1, screening.OUTPUT_CELLS), np.int64),
            counts=np.zeros(screening.STEPS + 1, np.int64),
            hits=np.zeros((_MOST_HITS, 2), np.int64),
            dice=np.zeros(1, np.int64),
            visits=np.zeros(0 if chunk.source == BATCH else len(self.table.nodes), np.int32),
            wishes=self.wishes.copy(),
        )

    def work(self, candidates: Candidates, chunk: Chunk, directly: bool = False) -> Haul:
        haul, scratch = Haul(), self._scratch(candidates.pool, chunk)
        steps = _FIRST_STEPS.get(chunk.source) or _limits(self.seconds, _USUAL_TERMS).steps
        limits = Limits(steps, max(steps * _WORK_A_STEP, 100_000), exact=chunk.source == BATCH)
        scratch.counts[screening.STEPS], at = steps, chunk.start
        self.machine.know(candidates.parents.large)
        while at < chunk.stop:
            self.machine.limits, stop = limits, min(at + _AT_ONCE, chunk.stop)
            at = screen(self.machine.state, candidates.pool, self.table, scratch, chunk.seed, at, stop)
            if scratch.counts[screening.HITS]:
                self._use_hits(
                    candidates.program(chunk.seed, at - 1, screening.LEAD), scratch, chunk.source, haul
                )
        if directly:
            self._match_directly(candidates.parents, chunk, haul)
        for row, found in haul.found.items():
            best = dict.fromkeys(min(found, key=order) for order in ROLES.values())
            haul.found[row] = [self._minimised(each, row) for each in best]
        changes = scratch.wishes - self.wishes
        haul.failures = {
            row: int(changes[row, FAILURES]) for row in np.flatnonzero(changes[:, FAILURES]).tolist()
        }
        for row in np.flatnonzero(changes[:, NEAREST]).tolist():
            depth, number, cell = scratch.wishes[row, NEAREST:].tolist()
            haul.near_misses[row] = (
                depth,
                f"{to_line(candidates.program(chunk.seed, number))}; mov $0,${cell}",
            )
        return haul

    def _use_hits(self, candidate: Program, scratch: Scratch, source: str, haul: Haul) -> None:
        known, length = scratch.counts[screening.KNOWN], len(candidate)
        hits = scratch.hits[: scratch.counts[screening.HITS]]
        # A row's entries begin with the plainest matcher, and with the alignment that checks every term.
        for entry, cell in sorted(hits.tolist()):
            row, number, skip = self.table.entries[entry, : SKIP + 1].tolist()
            if length + (matcher := MATCHERS[number]).added < (wish := scratch.wishes[row])[SHORTER_THAN]:
                stream, head = scratch.values[:known, cell].tolist(), self.rows[row][: MOST_DIFFERENCES + 1]
                program, patched = self._completed(
                    matcher, hit_of(matcher, candidate, cell, stream, head, skip)
                )
                if program is not None and (found := self._checked(program, row, source, matcher.name)):
                    haul.found.setdefault(row, []).append(found)
                    size = length + matcher.added + _A_PATCH * patched
                    wish[SHORTER_THAN] = min(wish[SHORTER_THAN], size)
                # A row that keeps failing, or needs a patch, hears of ever fewer of its hits.
                wish[FAILURES] += source != BATCH and length + matcher.added < wish[SHORTER_THAN]

    def _completed(self, matcher: Matcher, hit: Hit | None) -> tuple[Program | None, int]:
        """The program that gives the first terms with the fewest written into it, and how many are."""
        if hit:
            head = hit.terms[: hit.skip + 2]
            self.machine.limits = _limits(self.seconds, _USUAL_TERMS)
            for patched in range(min(hit.skip, _MOST_PATCHED) + 1):
                program = completed(matcher, hit, patched)
                if self.machine.evaluate(program, len(head)).terms == head:
                    return program, patched
        return None, 0

    def _checked(self, program: Program, row: int, source: str, matcher: str) -> Found | None:
        terms = self.rows[row]
        self.machine.limits = _limits(self.seconds, len(terms) + 1)
        # The last term is the likeliest to differ or to cost too much.
        if self.machine.evaluate(program, 1, len(terms) - 1).terms != terms[-1:]:
            return None
        result = self.machine.evaluate(program, len(terms) + 1)
        if result.terms[:-1] != terms:
            return None
        return Found(to_line(program), result.terms[-1], len(program), result.steps, 0.0, source, matcher)

    def _minimised(self, found: Found, row: int) -> Found:
        terms = (*self.rows[row], found.next)
        self.machine.limits = _limits(self.seconds, len(terms))
        program = minimised(parse_line(found.line), terms, self.machine)
        steps, score = self.machine.evaluate(program, len(terms)).steps, score_of(program, terms[:-1])
        return Found(to_line(program), found.next, len(program), steps, score, found.source, found.matcher)

    @cached_property
    def _by_beginning(self) -> dict[Terms, list[int]]:
        rows: dict[Terms, list[int]] = {}
        for row, terms in self.rows.items():
            rows.setdefault(terms[: screening.LEAD + 6], []).append(row)
        return rows

    def _beginning_rows(self, programs: list[Program]) -> Iterator[tuple[Program, int]]:
        """Each program with each row that it begins. Most are told apart by a few terms, which cost least."""
        beginnings, self.machine.limits = self._by_beginning, _limits(self.seconds, _USUAL_TERMS)
        lengths = sorted(set(map(len, beginnings)))
        for count in (1, 3):
            starts = {beginning[:count] for beginning in beginnings}
            results = self.machine.evaluate_many(programs, [count] * len(programs))
            programs = [
                result.program
                for result in results
                if any(result.terms[:length] in starts for length in range(1, count + 1))
            ]
        for result in self.machine.evaluate_many(programs, [max(lengths, default=0)] * len(programs)):
            for beginning in {result.terms[:length] for length in lengths}:
                yield from ((result.program, row) for row in beginnings.get(beginning, ()))

    def _match_directly(self, given: Packed, chunk: Chunk, haul: Haul) -> None:
        """A hit may be completed to a longer program than the one that was given. The table also lacks some rows:
        short ones, constant ones and those that soon pass 64 bits."""
        for program, row in self._beginning_rows([given[at] for at in range(chunk.start, chunk.stop)]):
            sizes = [found.instructions for found in haul.found.get(row, ())]
            shifted = tidied(parse_line(f"add $0,{program.offset}; {to_line(replace(program, offset=0))}"))
            if len(shifted) < min(sizes, default=inf) and (
                found := self._checked(shifted, row, chunk.source, "direct")
            ):
                haul.found.setdefault(row, []).append(found)
