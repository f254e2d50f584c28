"""Programs packed end to end: a corpus for `seq` to call, and the parents of mutants."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from nextterm.classics import CLASSICS
from nextterm.core import InputError
from nextterm.formats.programs import ProgramFile
from nextterm.loda.kernel.codes import COLUMNS, OP, SOURCE, SOURCE_MODE, Mode, Op
from nextterm.loda.program import Program
from nextterm.loda.syntax import parse, parse_line
from nextterm.mining.kernel.mutation import Pool

LONGEST_PARENT = 48

# Parents for when there is no corpus: a polynomial, a product, two recurrences, three sums and a search.
STARTERS = (
    "mov $1,$0; add $1,1; mul $0,$1; div $0,2",
    "mov $1,2; pow $1,$0; bin $0,2; add $0,$1",
    "mov $1,$0; mul $0,2; bin $0,$1; add $1,1; div $0,$1",
    "add $0,1; mov $1,$0; seq $1,40; seq $0,203; gcd $0,$1",
    "mov $1,1; lpb $0; mul $1,$0; add $1,1; sub $0,1; lpe; mov $0,$1",
    "mov $1,1; lpb $0; sub $0,1; mov $3,$1; add $1,$2; mov $2,$3; mul $2,2; lpe; mov $0,$1",
    "lpb $0; mov $2,$0; mod $2,3; add $1,$2; div $0,3; lpe; mov $0,$1",
    "mov $1,$0; add $0,1; lpb $0; sub $0,1; mov $2,$1; bin $2,$0; pow $2,2; add $3,$2; lpe; mov $0,$3",
    "add $0,1; mov $1,$0; lpb $0; mov $2,$1; mod $2,$0; equ $2,0; mul $2,$0; add $3,$2; sub $0,1; lpe; mov $0,$3",
    "add $0,1; mov $1,$0; mul $1,99; lpb $1; add $2,1; mov $3,$2; seq $3,5; equ $3,4; sub $0,$3; sub $1,1; "
    "mov $4,$0; min $4,1; mul $1,$4; lpe; mov $0,$2",
)


@dataclass(frozen=True)
class Packed:
    code: np.ndarray
    starts: np.ndarray
    offsets: np.ndarray
    large: dict[int, int]

    @staticmethod
    def of(programs: Sequence[Program]) -> "Packed":
        return Packed(
            np.concatenate([np.zeros((0, COLUMNS), np.int64), *(program.code for program in programs)]),
            np.cumsum([0, *map(len, programs)]),
            np.array([program.offset for program in programs], np.int64),
            {key: value for program in programs for key, value in program.large.items()},
        )

    def __add__(self, other: "Packed") -> "Packed":
        return Packed(
            np.concatenate([self.code, other.code]),
            np.concatenate([self.starts[:-1], other.starts + len(self.code)]),
            np.concatenate([self.offsets, other.offsets]),
            self.large | other.large,
        )

    def __len__(self) -> int:
        return len(self.offsets)

    def program(self, code: np.ndarray, offset: int) -> Program:
        """With those large constants that `code` has."""
        keys = code[code[:, SOURCE_MODE] == Mode.LARGE, SOURCE].tolist()
        return Program(code, offset, large={key: self.large[key] for key in keys})

    def __getitem__(self, at: int) -> Program:
        return self.program(self.code[self.starts[at] : self.starts[at + 1]], int(self.offsets[at]))


@dataclass(frozen=True)
class Corpus:
    programs: Packed = field(default_factory=lambda: Packed.of([]))
    places: dict[int, int] = field(default_factory=dict)  # by A-number

    @staticmethod
    def of(files: Iterable[ProgramFile]) -> "Corpus":
        programs = {}
        for file in sorted(files, key=lambda file: file.number):
            with suppress(InputError):
                programs[file.number] = parse(file.text)
        # With the short ones first, a row is seldom checked again for a shorter program.
        numbers = sorted(programs, key=lambda number: len(programs[number]))
        return Corpus(Packed.of([programs[n] for n in numbers]), {n: at for at, n in enumerate(numbers)})

    def find(self, number: int) -> Program | None:
        return self.programs[self.places[number]] if number in self.places else None


def starters() -> Packed:
    return Packed.of([parse_line(line) for line in STARTERS])


def pool_of(parents: Packed, corpus: Corpus) -> Pool:
    """Short parents are drawn oftenest: they run sooner, and an edit of one is likelier to mean something."""
    lengths = np.diff(parents.starts)
    shares = np.where((lengths > 0) & (lengths <= LONGEST_PARENT), 1 + 48 // (lengths + 4), 0)
    called = parents.code[(parents.code[:, OP] == Op.SEQ) & (parents.code[:, SOURCE_MODE] == Mode.CONSTANT)]
    callees = np.concatenate([called[:, SOURCE], [*corpus.places, *CLASSICS]]).astype(np.int64)
    return Pool(
        parents.code, parents.starts, parents.offsets, np.repeat(np.arange(len(lengths)), shares), callees
    )
