"""Random edits of programs. A mutant follows from its parent and its seed alone."""

from typing import NamedTuple

import numpy as np

from nextterm.loda.kernel.codes import COLUMNS, OP, SOURCE, SOURCE_MODE, TARGET, TARGET_MODE, Mode, Op
from nextterm.loda.kernel.words import helper, inlined
from nextterm.mining.kernel.keys import mixed

MOST_ADDED = 9  # instructions, by three edits


class Pool(NamedTuple):
    """Parents end to end. They also give the instructions that are put in, so common ones come oftenest."""

    code: np.ndarray
    starts: np.ndarray  # one more than there are parents
    offsets: np.ndarray
    draws: np.ndarray  # parents, each as often as it deserves
    callees: np.ndarray  # numbers for `seq`, likewise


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
        row[SOURCE] = _nudged(pool, row, donor, dice)
    elif kind < 42:
        if max(row[OP], donor[OP]) >= Op.LPB or row[OP] == donor[OP]:
            return 0
        row[OP] = donor[OP]
    elif kind < 52:
        if max(row[OP], donor[OP]) >= Op.LPB:
            return 0
        row[SOURCE_MODE] = donor[SOURCE_MODE]
        row[SOURCE] = donor[SOURCE] if donor[SOURCE_MODE] == Mode.CONSTANT else cell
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
    elif kind < 88:
        if _is_loop(donor):
            return 0
        at = below(dice, length + 1)
        other = _some_cell(code, length, dice)
        length = _put_in(code, length, at, donor)
        code[at, TARGET] = cell
        if donor[SOURCE_MODE] != Mode.CONSTANT:
            code[at, SOURCE] = other
    elif kind < 93:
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


@helper
def mutate(pool: Pool, parent: int, edits: int, dice: np.ndarray, code: np.ndarray) -> int:
    """Writes the parent with so many edits into `code`, and returns its length."""
    length = pool.starts[parent + 1] - pool.starts[parent]
    for at in range(length):
        _copy(pool.code[pool.starts[parent] + at], code[at])
    for _ in range(edits):
        edited = 0
        while edited == 0:
            edited = _edit(pool, code, length, dice)
        length = edited
    return length
