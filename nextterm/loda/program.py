"""A LODA program as a flat array of integers."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from nextterm.loda.kernel.codes import COLUMNS, FIRST_SUBPROGRAM, LARGEST, Mode, Op

# Offsets and first indices stay this far inside 64 bits.
MAX_INDEX = 10**18


class Instruction(NamedTuple):
    """An operand that is not written is the constant 0, except the length of `lpb`, which is 1."""

    op: Op
    target_mode: Mode = Mode.CONSTANT
    target: int = 0
    source_mode: Mode = Mode.CONSTANT
    source: int = 0


@dataclass(frozen=True, eq=False, slots=True)
class Program:
    """`code` has a row for each instruction, with the columns of `Instruction`.

    A constant beyond 64 bits has the mode LARGE, and its operand is a key of `large`. The key is a digest
    of the constant, so rows can move between programs and between processes.
    """

    code: np.ndarray
    offset: int = 0
    inputs: int | None = None
    outputs: int | None = None
    large: Mapping[int, int] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        instructions: Iterable[Instruction],
        offset: int = 0,
        inputs: int | None = None,
        outputs: int | None = None,
    ) -> Program:
        """Packs instructions whose constants may be of any size."""
        large: dict[int, int] = {}
        words: list[int] = []
        for row in instructions:
            if abs(row.target) > LARGEST or abs(row.source) > LARGEST:
                words += (row.op, *_pack(*row[1:3], large), *_pack(*row[3:], large))
            else:
                words += row
        return cls(np.array(words, dtype=np.int64).reshape(-1, COLUMNS), offset, inputs, outputs, large)

    def instructions(self) -> Iterator[Instruction]:
        """The inverse of `of`: every constant has the mode CONSTANT and its own value."""
        for op, *operands in self.code.tolist():
            yield Instruction(Op(op), *self._unpack(*operands[:2]), *self._unpack(*operands[2:]))

    def _unpack(self, mode: int, operand: int) -> tuple[Mode, int]:
        return (Mode.CONSTANT, self.large[operand]) if mode == Mode.LARGE else (Mode(mode), operand)

    def _identity(self) -> tuple[object, ...]:
        return self.code.tobytes(), self.offset, self.inputs, self.outputs

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Program) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __len__(self) -> int:
        return len(self.code)


def _pack(mode: Mode, operand: int, large: dict[int, int]) -> tuple[Mode, int]:
    if mode != Mode.CONSTANT or abs(operand) <= LARGEST:
        return mode, operand
    key = int.from_bytes(hashlib.sha256(hex(operand).encode()).digest()[:8]) >> 2
    large[key] = operand
    return Mode.LARGE, key


def label(number: int) -> str:
    """The name of what `seq` or `prg` calls.

    >>> label(45), label(4222124650659841)
    ('A000045', 'P000001')
    """
    return f"A{number:06}" if number < FIRST_SUBPROGRAM else f"P{number - FIRST_SUBPROGRAM:06}"
