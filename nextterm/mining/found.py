"""A program that gives all of a row's terms, and how such programs compare."""

from dataclasses import dataclass

from nextterm.core import Terms
from nextterm.loda.kernel.codes import Mode, Op
from nextterm.loda.program import Program
from nextterm.rules.evidence import bits, information

CONVINCING = 20.0  # a score from which a row is searched no further
_BITS_AN_INSTRUCTION, _BITS_A_CALL = 3.0, 12.0


@dataclass(frozen=True)
class Found:
    line: str  # the one-line form; the row's first term is a(0)
    next: int
    instructions: int
    steps: int  # for the row's terms and the next
    score: float  # bits of the terms, less those of the program
    source: str
    matcher: str


# What is kept for each row, and the order in which the best comes first
ROLES = {
    "shortest": lambda found: (found.instructions, found.steps, found.line),
    "fastest": lambda found: (found.steps, found.instructions, found.line),
}


def score_of(program: Program, terms: Terms) -> float:
    size = _BITS_AN_INSTRUCTION * len(program)
    for row in program.instructions():
        if row.op == Op.SEQ:
            size += _BITS_A_CALL
        elif row.source_mode == Mode.CONSTANT:
            size += bits(row.source) - 1
    return information(terms) - size
