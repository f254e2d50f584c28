"""Screens one chunk of candidates, and turns its hits into complete, checked and minimised programs."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from nextterm.core import Terms
from nextterm.loda.kernel.codes import COLUMNS
from nextterm.loda.library import Library
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.program import Program
from nextterm.loda.syntax import parse_line, to_line
from nextterm.mining.found import ROLES, Found, score_of
from nextterm.mining.kernel import screening
from nextterm.mining.kernel.keys import MOST_DIFFERENCES, SKIP
from nextterm.mining.kernel.mutation import MOST_ADDED
from nextterm.mining.kernel.screening import FAILURES, NEAR_MISS, SHORTER_THAN, Scratch, screen
from nextterm.mining.matchers import MATCHERS, Hit, Matcher, completed, hit_of
from nextterm.mining.minimising import minimised
from nextterm.mining.pools import Corpus, Packed, pool_of
from nextterm.mining.targets import build_table

BATCH, CORPUS, MUTATION = "batch", "corpus", "mutation"  # where candidates come from
_FIRST_STEPS = {CORPUS: 10_000, MUTATION: 1_000}  # for each term of the shortest key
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


@dataclass
class Haul:
    found: dict[int, list[Found]] = field(default_factory=dict)  # by row
    near_misses: dict[int, str] = field(default_factory=dict)
    cpu_seconds: float = 0


def _limits(seconds: float, terms: int) -> Limits:
    """Time is counted in steps and work, so that the load changes no result."""
    steps = max(int(seconds * _STEPS_A_SECOND / terms), 1)
    return Limits(steps, steps * _WORK_A_STEP)


class Prospector:
    """Looks for `rows` among `parents` and their mutants. A program may take `seconds` for a whole row."""

    def __init__(self, rows: Mapping[int, Terms], parents: Packed, corpus: Corpus, seconds: float) -> None:
        self.rows, self.parents, self.corpus, self.seconds = rows, parents, corpus, seconds
        self.pool, self.table = pool_of(parents, corpus), build_table(rows)

    @cached_property
    def machine(self) -> Machine:
        machine = Machine(Library(self.corpus.find, classics=True))
        machine.know(self.parents.large)
        return machine

    def _scratch(self, chunk: Chunk) -> Scratch:
        wishes = np.zeros((max(self.rows, default=0) + 1, 3), np.int64)
        wishes[:, SHORTER_THAN], longest = 1 << 40, np.diff(self.parents.starts).max() + MOST_ADDED
        return Scratch(
            code=np.zeros((longest, COLUMNS), np.int64),
            values=np.zeros((MOST_DIFFERENCES + 1, screening.OUTPUT_CELLS), np.int64),
            counts=np.zeros(screening.STEPS + 1, np.int64),
            hits=np.zeros((_MOST_HITS, 3), np.int64),
            dice=np.zeros(1, np.int64),
            visits=np.zeros(0 if chunk.source == BATCH else len(self.table.nodes), np.int32),
            wishes=wishes,
        )

    def work(self, chunk: Chunk) -> Haul:
        started, haul, scratch = time.process_time(), Haul(), self._scratch(chunk)
        steps = _FIRST_STEPS.get(chunk.source) or _limits(self.seconds, _USUAL_TERMS).steps
        scratch.counts[screening.STEPS], at = steps, chunk.start
        while at < chunk.stop:
            self.machine.limits = Limits(
                steps, max(steps * _WORK_A_STEP, 100_000), exact=chunk.source == BATCH
            )
            stop = min(at + _AT_ONCE, chunk.stop)
            at = screen(self.machine.state, self.pool, self.table, scratch, chunk.seed, at, stop)
            if scratch.counts[screening.HITS]:
                self._use_hits(scratch, chunk.source, haul)
        if chunk.source == BATCH:
            self._match_directly(chunk, haul)
        for row, found in haul.found.items():
            best = dict.fromkeys(min(found, key=order) for order in ROLES.values())
            haul.found[row] = [self._minimised(each, row) for each in best]
        haul.cpu_seconds = time.process_time() - started
        return haul

    def _use_hits(self, scratch: Scratch, source: str, haul: Haul) -> None:
        known, _, count, parent, length, _ = scratch.counts.tolist()
        offset = int(self.pool.offsets[parent])
        candidate = self.parents.program(scratch.code[:length].copy(), offset + screening.LEAD)
        hits = scratch.hits[:count]
        # A row's entries begin with the plainest matcher, and with the alignment that checks every term.
        for entry, cell, outcome in hits[np.argsort(hits[:, screening.ENTRY], kind="stable")].tolist():
            row, number, skip = self.table.entries[entry, : SKIP + 1].tolist()
            if outcome == NEAR_MISS:
                haul.near_misses[row] = (
                    f"{to_line(self.parents.program(candidate.code, offset))}; mov $0,${cell}"
                )
            elif length + (matcher := MATCHERS[number]).added < (wish := scratch.wishes[row])[SHORTER_THAN]:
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

    def _match_directly(self, chunk: Chunk, haul: Haul) -> None:
        """For the rows that the table cannot hold: short ones, constant ones and those that soon pass 64 bits."""
        lengths = sorted(set(map(len, self._by_beginning)))
        programs = [self.parents[at] for at in range(chunk.start, chunk.stop)]
        self.machine.limits = _limits(self.seconds, _USUAL_TERMS)
        for result in self.machine.evaluate_many(programs, [max(lengths, default=0)] * len(programs)):
            for beginning in {result.terms[:length] for length in lengths}:
                for row in self._by_beginning.get(beginning, ()):
                    if row not in haul.found:
                        line = (
                            f"add $0,{result.start}; {to_line(self.parents.program(result.program.code, 0))}"
                        )
                        if found := self._checked(parse_line(line), row, BATCH, "direct"):
                            haul.found[row] = [found]
