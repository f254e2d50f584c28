"""Random edits of programs. A mutant follows from its parent and its seed alone."""

from typing import NamedTuple

import numpy as np

from nextterm.loda.kernel.codes import COLUMNS, OP, SOURCE, SOURCE_MODE, TARGET, TARGET_MODE, Mode, Op
from nextterm.loda.kernel.words import compiled, helper, inlined
from nextterm.mining.kernel.keys import mixed

SIBLINGS = 16  # mutants of one parent in a row, which find its calls remembered


class Pool(NamedTuple):
    """Parents end to end. They also give the instructions that are put in, so common ones come oftenest."""

    code: np.ndarray
    starts: np.ndarray  # one more than there are parents
    offsets: np.ndarray
    draws: np.ndarray  # parents, each as often as it deserves
    callees: np.ndarray  # numbers for `seq`, likewise
    owners: np.ndarray  # the parent of each instruction
    kin: np.ndarray  # instructions, with those side by side that are the same and lie as deep in loops
    kin_spans: np.ndarray  # [instruction, 1 if the one before is the same too, start or stop] in `kin`


def room_for_mutants(pool: Pool) -> np.ndarray:
    """A cross may join two whole parents, and each of three edits may add three instructions."""
    return np.zeros((2 * np.diff(pool.starts).max(initial=0) + 9, COLUMNS), np.int64)


@inlined
def below(dice: np.ndarray, bound: int) -> int:
    dice[0] = mixed(dice[0], 0)
    return ((dice[0] >> 16) & 0x7FFFFFFF) * bound >> 31


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for column in range(COLUMNS):
        target[column] = source[column]


@inlined
def _is_loop(row: np.ndarray) -> bool:
    return row[OP] == Op.LPB or row[OP] == Op.LPE


@inlined
def _reads_cell(row: np.ndarray) -> bool:
    return row[SOURCE_MODE] == Mode.DIRECT or row[SOURCE_MODE] == Mode.INDIRECT


@inlined
def _some_cell(code: np.ndarray, length: int, dice: np.ndarray) -> int:
    row = code[below(dice, length)]
    return row[SOURCE] if row[SOURCE_MODE] == Mode.DIRECT and below(dice, 2) else row[TARGET]


@inlined
def _put_in(code: np.ndarray, length: int, at: int, row: np.ndarray) -> int:
    for later in range(length, at, -1):
        _copy(code[later - 1], code[later])
    _copy(row, code[at])
    return length + 1


@inlined
def _nudged(pool: Pool, row: np.ndarray, donor: np.ndarray, dice: np.ndarray) -> int:
    if row[OP] == Op.SEQ:
        return pool.callees[below(dice, len(pool.callees))]
    if donor[SOURCE_MODE] == Mode.CONSTANT and donor[OP] < Op.LPB and below(dice, 3) == 0:
        return donor[SOURCE]
    return row[SOURCE] + (1 + below(dice, 1 + below(dice, 9))) * (2 * below(dice, 2) - 1)


@inlined
def _edit(pool: Pool, code: np.ndarray, length: int, dice: np.ndarray) -> int:
    """The new length, or 0 if the drawn edit does not apply. Loops stay matched."""
    kind, at, source = below(dice, 100), below(dice, length), below(dice, len(pool.code))
    row, donor, cell = code[at], pool.code[source], _some_cell(code, length, dice)
    if kind < 30:
        if _is_loop(row) or row[SOURCE_MODE] != Mode.CONSTANT:
            return 0
        old, change = row[SOURCE], _nudged(pool, row, donor, dice) - row[SOURCE]
        # A family's parameter often stands in several places, and may be off by one in some.
        reach = below(dice, 2) if kind < 6 and 1 < abs(old) < 1 << 32 and row[OP] < Op.LPB else -1
        for other in range(length):
            is_constant = code[other, SOURCE_MODE] == Mode.CONSTANT and code[other, OP] < Op.LPB
            is_alike = abs(code[other, SOURCE]) > 1 and old - reach <= code[other, SOURCE] <= old + reach
            if other == at or (is_constant and is_alike):
                code[other, SOURCE] += change
    elif kind < 42:
        if max(row[OP], donor[OP]) >= Op.LPB or row[OP] == donor[OP]:
            return 0
        row[OP] = donor[OP]
    elif kind < 52:
        if max(row[OP], donor[OP]) >= Op.LPB:
            return 0
        row[SOURCE_MODE] = donor[SOURCE_MODE]
        row[SOURCE] = cell if _reads_cell(donor) else donor[SOURCE]
    elif kind < 57:
        if row[OP] == Op.LPE or row[TARGET] == cell:
            return 0
        row[TARGET] = cell
    elif kind < 65:
        if _is_loop(row) or length == 1:
            return 0
        for later in range(at + 1, length):
            _copy(code[later], code[later - 1])
        return length - 1
    elif kind < 69:
        if at == 0 or (_is_loop(row) and _is_loop(code[at - 1])):
            return 0
        for column in range(COLUMNS):
            row[column], code[at - 1, column] = code[at - 1, column], row[column]
    elif kind < 73:
        # How another program begins: a first value, or a change of the index
        donor = pool.code[pool.starts[pool.owners[source]]]
        if _is_loop(donor):
            return 0
        length = _put_in(code, length, 0, donor)
    elif kind < 92:
        if _is_loop(donor):
            return 0
        at = below(dice, length + 1)
        other = _some_cell(code, length, dice)
        length = _put_in(code, length, at, donor)
        code[at, TARGET] = cell
        if _reads_cell(donor):
            code[at, SOURCE] = other
    elif kind < 95:
        # A run of another program's instructions, with its own cells
        for later in range(min(source + 2, len(pool.code) - 1), source - 1, -1):
            if not _is_loop(pool.code[later]):
                length = _put_in(code, length, at, pool.code[later])
    else:
        place = below(dice, 3)
        at = at if place == 2 else place * length
        length = _put_in(code, length, at, donor)
        row = code[at]
        row[OP], row[TARGET_MODE], row[SOURCE_MODE] = Op.SEQ.value, Mode.DIRECT.value, Mode.CONSTANT.value
        row[TARGET], row[SOURCE] = cell if place == 2 else 0, pool.callees[below(dice, len(pool.callees))]
    return length


@inlined
def _append(pool: Pool, start: int, stop: int, code: np.ndarray, length: int) -> int:
    for at in range(start, stop):
        _copy(pool.code[at], code[length + at - start])
    return length + stop - start


@inlined
def _crossed(pool: Pool, parent: int, dice: np.ndarray, code: np.ndarray) -> int:
    """The parent up to an instruction, and another program from the same instruction on."""
    start, stop = pool.starts[parent], pool.starts[parent + 1]
    cut = start + below(dice, stop - start)
    span = pool.kin_spans[cut, min(below(dice, 3), 1)]
    joint = pool.kin[span[0] + below(dice, span[1] - span[0])]
    return _append(pool, joint, pool.starts[pool.owners[joint] + 1], code, _append(pool, start, cut, code, 0))


@helper
def draw(pool: Pool, seed: int, number: int, dice: np.ndarray, code: np.ndarray) -> tuple[int, int]:
    """Writes a numbered candidate into `code`, and returns its parent and its length.

    With the seed 0 it is the parent of that number itself, and else a mutant.
    """
    dice[0] = mixed(mixed(seed, number // SIBLINGS), 0)
    parent = pool.draws[below(dice, len(pool.draws))] if seed else number
    dice[0] = mixed(dice[0], number)
    roll = below(dice, 16)
    if seed and roll >= 10:
        length, edits = _crossed(pool, parent, dice, code), int(roll >= 14)
    else:
        length = _append(pool, pool.starts[parent], pool.starts[parent + 1], code, 0)
        edits = 1 + (roll >= 5) + (roll >= 9) if seed else 0
    for _ in range(edits):
        edited = 0
        while edited == 0:
            edited = _edit(pool, code, length, dice)
        length = edited
    return parent, length


@compiled
def draw_one(pool: Pool, seed: int, number: int, dice: np.ndarray, code: np.ndarray) -> tuple[int, int]:
    return draw(pool, seed, number, dice, code)
