"""Makes lessons for the translator out of programs, and out of their mutants."""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from math import gcd

from nextterm.classics import CLASSICS
from nextterm.core import Terms
from nextterm.formats.lessons import LESSON_TERMS, Lesson
from nextterm.loda.kernel.codes import OP, Mode, Op
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.program import Instruction, Program
from nextterm.loda.syntax import to_line
from nextterm.mining.corpus import Corpus, Packed
from nextterm.mining.kernel.mutation import SIBLINGS
from nextterm.mining.kernel.screening import LEAD, OUTPUT_CELLS
from nextterm.mining.minimising import tidied
from nextterm.mining.pools import pool_of
from nextterm.mining.prospecting import Candidates

LONGEST_LESSON = 28  # instructions
_FEWEST_TERMS = 8
_SIGNED_SHARE = 0.2  # mutants have negative terms far oftener than real sequences do
_AT_ONCE = 5000
_CALLS = (Op.SEQ, Op.PRG)


def _by_constant(row: Instruction, cell: int, *ops: Op) -> bool:
    return row.op in ops and row[1:4] == (Mode.DIRECT, cell, Mode.CONSTANT)


def core_of(program: Program) -> Program:
    """Without what the matchers put back: a small shift of the index, the choice of a cell, and its scale.

    >>> from nextterm.loda.syntax import parse_line
    >>> to_line(core_of(parse_line("#offset 1; mov $7,2; pow $7,$0; mul $7,3; mov $0,$7; add $0,5")))
    'mov $1,2; pow $1,$0'
    """
    shift = Instruction(Op.ADD, Mode.DIRECT, 0, Mode.CONSTANT, program.offset)
    rows, cell = list(tidied(Program.of([shift, *program.instructions()])).instructions()), 0
    if rows and _by_constant(rows[0], 0, Op.ADD, Op.SUB) and rows[0].source <= LEAD:
        del rows[0]
    while rows:
        last = rows[-1]
        if last[:4] == (Op.MOV, Mode.DIRECT, cell, Mode.DIRECT) and last.source < OUTPUT_CELLS:
            cell = last.source
        elif not _by_constant(last, cell, Op.ADD, Op.SUB, Op.MUL):
            break
        rows.pop()
    return Program.of(rows)


def teachable(program: Program) -> bool:
    """Whether it is short, and runs without a corpus."""
    calls = [row[3:] for row in program.code.tolist() if row[OP] in _CALLS]
    alone = all(mode == Mode.CONSTANT and number in CLASSICS for mode, number in calls)
    return alone and len(program) <= LONGEST_LESSON


def lessons_of(examples: Iterable[tuple[Program, Terms]]) -> Iterator[Lesson]:
    for program, terms in examples:
        if len(terms) >= _FEWEST_TERMS and teachable(program) and len(core := core_of(program)):
            yield Lesson(to_line(core), terms)


def _shape(terms: Terms) -> int:
    """The same for all that one program gives through the linear matcher."""
    steps = [after - before for before, after in pairwise(terms[:LESSON_TERMS])]
    scale = gcd(*steps) * (1 if next(filter(None, steps), 1) > 0 else -1) or 1
    return hash(tuple(2 * (step // scale) for step in steps))  # doubled, as hash(-1) == hash(-2)


def mutant_lessons(parents: Packed, known: Sequence[Lesson], tries: int, seed: int) -> list[Lesson]:
    """Of so many mutants, the shortest for each shape of terms that is not yet known."""
    machine, chance = Machine(limits=Limits(steps=3000, work=30_000)), random.Random(seed)
    taken, shortest = {_shape(lesson.terms) for lesson in known}, dict[int, tuple[Program, Terms]]()
    candidates = Candidates(parents, pool_of(parents, Corpus()))
    mutants = (candidates.program(seed, number * SIBLINGS // 2) for number in range(tries))
    while some := list(islice(mutants, _AT_ONCE)):
        for result in machine.evaluate_many(some, [LESSON_TERMS] * len(some)):
            terms = result.terms
            if len(terms) < LESSON_TERMS or len(set(terms[LESSON_TERMS // 2 :])) == 1:
                continue
            if min(terms[2:]) < 0 and chance.random() > _SIGNED_SHARE:
                continue
            shape = _shape(terms)
            if shape not in taken and (
                shape not in shortest or len(result.program) < len(shortest[shape][0])
            ):
                shortest[shape] = result.program, terms
    return list(lessons_of(shortest.values()))
