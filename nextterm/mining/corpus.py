"""Programs packed end to end, and the file in which a corpus of them is kept."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError
from nextterm.formats.programs import ProgramFile
from nextterm.loda.kernel.codes import COLUMNS, SOURCE, SOURCE_MODE, Mode
from nextterm.loda.program import Program
from nextterm.loda.syntax import parse

FILE_NAME = "programs.npz"  # in the folder of an index
_KIND = "a corpus of programs"


@dataclass(frozen=True)
class Packed:
    code: np.ndarray
    starts: np.ndarray
    offsets: np.ndarray
    large: dict[int, int]

    @staticmethod
    def of(programs: Sequence[Program]) -> Packed:
        return Packed(
            np.concatenate([np.zeros((0, COLUMNS), np.int64), *(program.code for program in programs)]),
            np.cumsum([0, *map(len, programs)]),
            np.array([program.offset for program in programs], np.int64),
            {key: value for program in programs for key, value in program.large.items()},
        )

    def __add__(self, other: Packed) -> Packed:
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
    def _of_programs(programs: Mapping[int, Program]) -> Corpus:
        # With the short ones first, a row is seldom checked again for a shorter program.
        numbers = sorted(programs, key=lambda number: (len(programs[number]), number))
        return Corpus(Packed.of([programs[n] for n in numbers]), {n: at for at, n in enumerate(numbers)})

    @staticmethod
    def of(files: Iterable[ProgramFile]) -> Corpus:
        return Corpus().extended(files)

    def extended(self, files: Iterable[ProgramFile]) -> Corpus:
        """A file replaces the program of its number, unless it has a syntax error."""
        programs = {number: self.programs[at] for number, at in self.places.items()}
        for file in files:
            with suppress(InputError):
                programs[file.number] = parse(file.text)
        return self._of_programs(programs)

    def find(self, number: int) -> Program | None:
        return self.programs[self.places[number]] if number in self.places else None

    def save(self, path: Path) -> None:
        packed, numbers = self.programs, np.array(list(self.places), np.int64)
        arrays = {"code": packed.code, "starts": packed.starts, "offsets": packed.offsets, "numbers": numbers}
        large = {str(key): hex(value) for key, value in packed.large.items()}
        Checkpoint({"kind": _KIND, "large": large}, arrays).save(path)

    @staticmethod
    def load(path: Path | None) -> Corpus:
        """With no file, the corpus is empty."""
        if not (path and path.exists()):
            return Corpus()
        stored = Checkpoint.load(path, _KIND)
        code, starts, offsets, numbers = (
            stored.arrays[name] for name in ("code", "starts", "offsets", "numbers")
        )
        large = {int(key): int(value, 16) for key, value in stored.description["large"].items()}
        return Corpus(Packed(code, starts, offsets, large), {n: at for at, n in enumerate(numbers.tolist())})
