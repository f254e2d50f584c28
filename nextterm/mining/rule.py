"""A found program as a candidate and its rule."""

import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from math import log2
from pathlib import Path

from nextterm.core import Candidate, Language, Rule
from nextterm.loda.kernel.codes import OP, Op
from nextterm.loda.library import Library
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.program import Program
from nextterm.loda.syntax import parse_line, to_line, to_text
from nextterm.mining.corpus import Corpus
from nextterm.mining.found import Found
from nextterm.mining.minimising import tidied
from nextterm.mining.portable import Porter

_STEPS = 300_000_000  # about two seconds: for one term of a stream, or for all that `extend` gives


@lru_cache(maxsize=1)
def _machine(corpus: Path | None, _changed: int) -> Machine:
    return Machine(Library(Corpus.load(corpus).find, classics=True))


@dataclass(frozen=True)
class ProgramRule(Rule):
    line: str  # the first given term is a(0)
    given: int
    next: int
    corpus: Path | None  # the programs that `seq` calls

    def stream(self, count: int, steps: int = sys.maxsize) -> Iterator[int]:
        yield from [self.next][:count]
        if count > 1:
            machine = _machine(self.corpus, self.corpus.stat().st_mtime_ns if self.corpus else 0)
            program = parse_line(self.line)
            for n in range(self.given + 1, self.given + count):
                machine.limits = Limits(min(steps, _STEPS), 5 * min(steps, _STEPS))
                result = machine.evaluate(program, 1, n)
                yield from result.terms
                steps -= result.steps + int(machine.state["work"]) // 5
                if not result.terms or steps <= 0:
                    return

    def extend(self, count: int) -> list[int]:
        return list(self.stream(count, _STEPS))

    def _program(self, offset: int) -> Program:
        return replace(tidied(parse_line(f"sub $0,{offset}; {self.line}")), offset=offset)

    def describe(self, offset: int = 0) -> str:
        line = to_line(replace(self._program(offset), offset=0))
        return f"a(n) is computed by the LODA program {line}" if line else "a(n) = n"

    def code(self, language: Language, offset: int = 0) -> str | None:
        if language != "loda":
            return None
        program = Porter(Corpus.load(self.corpus)).portable(self._program(offset), self.given + 1)
        return None if program is None else to_text(program)


def candidate_of(found: Found, given: int, corpus: Path | None) -> Candidate:
    evidence = {
        "instructions": found.instructions,
        "steps_a_term": log2(1 + found.steps / given),
        "calls": int((parse_line(found.line).code[:, OP] == Op.SEQ).sum()),
    }
    rule = ProgramRule(found.line, given, found.next, corpus)
    return Candidate(found.next, found.matcher, found.score, dict(evidence), rule)
