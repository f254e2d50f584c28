"""A program that gives all of a row's terms, how such programs compare, and what a chunk of candidates gave."""

from dataclasses import dataclass, field

from nextterm.core import Terms
from nextterm.loda.kernel.codes import Mode, Op
from nextterm.loda.program import Program
from nextterm.rules.evidence import bits, information

BATCH, CORPUS, TRANSLATION, MUTATION = "batch", "corpus", "translation", "mutation"  # sources of candidates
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


@dataclass
class Haul:
    """Each dictionary is by row."""

    found: dict[int, list[Found]] = field(default_factory=dict)
    near_misses: dict[int, tuple[int, str]] = field(default_factory=dict)  # terms that agree, and the program
    failures: dict[int, int] = field(default_factory=dict)  # hits that came to nothing
    translations: dict[int, list[str]] = field(default_factory=dict)  # those that are to be parents
    cpu_seconds: float = 0


# What is kept for each row, and the order in which the best comes first
ROLES = {
    "shortest": lambda found: (found.instructions, found.steps, found.line, found.source, found.matcher),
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
