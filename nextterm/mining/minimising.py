"""Shortens a program, and keeps its terms."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from math import gcd

import numpy as np

from nextterm.core import Terms
from nextterm.loda.kernel.codes import OP, Mode, Op
from nextterm.loda.machine import Machine
from nextterm.loda.program import Instruction, Program

_SCREENED_TERMS = 8
_ON_RANGES = (Op.CLR, Op.FIL, Op.ROL, Op.ROR, Op.PRG)


def _affine_cell(row: Instruction) -> int | None:
    is_plain = (row.target_mode, row.source_mode) == (Mode.DIRECT, Mode.CONSTANT)
    return row.target if is_plain and row.op in (Op.ADD, Op.SUB, Op.MUL, Op.DIV) else None


def _affine(cell: int, factor: int, shift: int, divisor: int = 1) -> list[Instruction]:
    common = gcd(factor, shift, divisor) * (-1 if max(factor, divisor) < 0 else 1) or 1
    factor, shift, divisor = factor // common, shift // common, divisor // common
    is_first = factor and shift % factor == 0  # which gives the smaller constant
    shift = shift // factor if is_first else shift
    steps = [(Op.MUL, factor, 1), (Op.ADD if shift > 0 else Op.SUB, abs(shift), 0)][:: -1 if is_first else 1]
    return [
        Instruction(op, Mode.DIRECT, cell, Mode.CONSTANT, constant)
        for op, constant, idle in [*steps, (Op.DIV, divisor, 1)]
        if constant != idle
    ]


def _folded(cell: int, rows: Iterable[Instruction]) -> Iterator[Instruction]:
    """One product and one sum before each division, and after the last."""
    factor, shift = 1, 0
    for row in rows:
        if row.op == Op.DIV:
            yield from _affine(cell, factor, shift, row.source)
            factor, shift = 1, 0
        elif row.op == Op.MUL:
            factor, shift = factor * row.source, shift * row.source
        else:
            shift += row.source if row.op == Op.ADD else -row.source
    yield from _affine(cell, factor, shift)


def _renumbered(rows: list[Instruction]) -> list[Instruction]:
    """Cells in the order of their first use, unless their places matter."""
    for row in rows:
        has_list = row.op == Op.LPB and (row.source_mode, row.source) != (Mode.CONSTANT, 1)
        if has_list or row.op in _ON_RANGES or Mode.INDIRECT in (row.target_mode, row.source_mode):
            return rows
    numbers = {0: 0}

    def operand(mode: Mode, value: int) -> tuple[Mode, int]:
        return mode, numbers.setdefault(value, len(numbers)) if mode == Mode.DIRECT else value

    return [Instruction(row.op, *operand(*row[1:3]), *operand(*row[3:])) for row in rows]


def tidied(program: Program) -> Program:
    """With constants merged, idle instructions dropped and cells renumbered. No term changes."""
    needed = (row for row in program.instructions() if row.op != Op.MOV or row[1:3] != row[3:])
    runs = groupby(needed, _affine_cell)
    rows = [row for cell, run in runs for row in (run if cell is None else _folded(cell, run))]
    return Program.of(_renumbered(rows), program.offset)


def _removals(program: Program) -> Iterator[list[int]]:
    """Each whole loop and each other instruction, from the end, where a removal frees what comes before."""
    ends = []
    for at, op in reversed(list(enumerate(program.code[:, OP].tolist()))):
        if op == Op.LPE:
            ends.append(at)
        else:
            yield list(range(at, ends.pop() + 1)) if op == Op.LPB else [at]


def _without(program: Program, removed: list[int]) -> Program:
    kept = np.ones(len(program), bool)
    kept[removed] = False
    return Program(program.code[kept], program.offset, large=program.large)


def minimised(program: Program, terms: Terms, machine: Machine) -> Program:
    """Drops instructions for as long as the program still gives `terms` within the machine's limits."""
    head = terms[:_SCREENED_TERMS]
    while True:
        program = tidied(program)
        removals = list(_removals(program))
        screened = machine.evaluate_many(
            [_without(program, each) for each in removals], [len(head)] * len(removals)
        )
        removed: list[int] = []
        for removal, result in zip(removals, screened):
            shorter = _without(program, removed + removal) if result.terms == head else None
            if shorter is not None and machine.evaluate(shorter, len(terms)).terms == terms:
                removed += removal
        if not removed:
            return program
        program = _without(program, removed)
