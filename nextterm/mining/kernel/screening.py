"""Runs candidates, only as far as some row still agrees with one of their cells."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nextterm.jit import jit
from nextterm.loda.kernel import interpreter
from nextterm.loda.kernel.codes import Status
from nextterm.loda.kernel.state import State
from nextterm.loda.kernel.words import OPTIONS, fits, helper, inlined
from nextterm.mining.kernel.keys import (
    ADDED,
    FIRST_DEPTH,
    FIRST_LEAF,
    LEAVES,
    LENGTH,
    MOST_DIFFERENCES,
    ROW,
    SIZE,
    SKIP,
    START,
    Table,
    code_of,
    mixed,
    slot_of,
)
from nextterm.mining.kernel.mutation import Pool, below, draw

LEAD = 2  # a stream starts this many terms after the program's offset, past irregular first terms
OUTPUT_CELLS = 6
_TELLING = 8  # differences that must agree for a run that then goes astray to be a near miss
_VISITS = 6  # of a node, for each entry under it. Common streams would otherwise be followed endlessly.

# The places in `Scratch.counts`
KNOWN, STATUS, HITS, NUMBER, STEPS = range(5)
# The columns of a hit, and how a comparison can end
ENTRY, CELL = range(2)
WHOLE, CUT_SHORT, NEAR_MISS = range(3)
# The columns of `Scratch.wishes`: what a row still wants to hear of, and the candidate that came nearest to it
SHORTER_THAN, FAILURES, NEAREST, NEAREST_NUMBER, NEAREST_CELL = range(5)


class Scratch(NamedTuple):
    code: np.ndarray
    values: np.ndarray  # [term, cell] of the candidate
    counts: np.ndarray
    hits: np.ndarray
    dice: np.ndarray
    visits: np.ndarray  # by node; empty if there is no limit on them
    wishes: np.ndarray


def _compiled[Function: Callable[..., Any]](function: Function) -> Function:
    return jit(function, callees=(interpreter,), **OPTIONS)


@inlined
def _has_term(state: State, code: np.ndarray, first: int, scratch: Scratch, term: int) -> bool:
    counts = scratch.counts
    if term == counts[KNOWN] and counts[STATUS] == Status.OK:
        # A stream that has agreed for longer has earned more steps.
        state.max_steps = counts[STEPS] * max(term - FIRST_DEPTH, 1)
        counts[STATUS] = interpreter.run(state, code, first + term)
        if counts[STATUS] == Status.OK:
            for cell in range(OUTPUT_CELLS):
                scratch.values[term, cell] = state.cells[cell]
            counts[KNOWN] += 1
    return term < counts[KNOWN]


@inlined
def _difference(values: np.ndarray, depth: int, cell: int, modulus: int) -> float:
    """NaN if a term is beyond 64 bits."""
    before, after = values[depth, cell], values[depth + 1, cell]
    if not (fits(before) and fits(after)):
        return np.nan
    if modulus:
        return float((after % modulus - before % modulus) % modulus)
    return float(after - before) if (after < 0) == (before < 0) else float(after) - float(before)


@helper
def _follow(
    state: State,
    code: np.ndarray,
    first: int,
    table: Table,
    scratch: Scratch,
    stream: tuple[int, int, float],
    entry: int,
    depth: int,
) -> None:
    """Compares the rest of a stream with one entry, and records a hit if the row wants it."""
    (cell, modulus, pivot), described = stream, table.entries[entry]
    wish, outcome = scratch.wishes[described[ROW]], WHOLE
    if len(code) + described[ADDED] >= wish[SHORTER_THAN]:
        return
    while depth < described[LENGTH]:
        if not _has_term(state, code, first, scratch, depth + 1):
            outcome = CUT_SHORT if scratch.counts[STATUS] >= Status.OVERFLOW else NEAR_MISS
            break
        difference = _difference(scratch.values, depth, cell, modulus)
        pivot = pivot or difference
        due = code_of(table.differences[described[START] + depth], table.pivots[entry])
        if code_of(difference, pivot or 1.0) != due:
            outcome = CUT_SHORT if np.isnan(difference) else NEAR_MISS
            break
        depth += 1
    if outcome == NEAR_MISS:
        if depth >= _TELLING and depth + described[SKIP] > wish[NEAREST]:
            wish[NEAREST], wish[NEAREST_CELL] = depth + described[SKIP], cell
            wish[NEAREST_NUMBER] = scratch.counts[NUMBER]
        return
    if below(scratch.dice, 1 + (wish[FAILURES] >> (2 if outcome == WHOLE else 1)) ** 2):
        return
    if pivot and scratch.counts[HITS] < len(scratch.hits):
        hit = scratch.hits[scratch.counts[HITS]]
        hit[ENTRY], hit[CELL] = entry, cell
        scratch.counts[HITS] += 1


@inlined
def _walk(
    state: State, code: np.ndarray, first: int, table: Table, scratch: Scratch, cell: int, modulus: int
) -> None:
    key, pivot = modulus, 1.0 if modulus else 0.0
    for depth in range(MOST_DIFFERENCES + 1):
        if not _has_term(state, code, first, scratch, depth):
            return
        if not depth:
            continue
        difference = _difference(scratch.values, depth - 1, cell, modulus)
        pivot = pivot or difference
        key = mixed(key, code_of(difference, pivot or 1.0))
        if depth < FIRST_DEPTH:
            continue
        slot = slot_of(table.nodes, key)
        node = table.nodes[slot]
        if not node[SIZE]:
            return
        if len(scratch.visits):
            if scratch.visits[slot] > (node[SIZE] + 4) * (1 if cell or modulus else _VISITS):
                return
            scratch.visits[slot] += 1
        for leaf in range(node[FIRST_LEAF], node[FIRST_LEAF] + node[LEAVES]):
            _follow(state, code, first, table, scratch, (cell, modulus, pivot), table.leaves[leaf], depth)
        if node[LEAVES] == node[SIZE]:
            return


@_compiled
def screen(state: State, pool: Pool, table: Table, scratch: Scratch, seed: int, start: int, stop: int) -> int:
    """Goes through the candidates from `start` up to the first with a hit, and returns the number of the next.

    The last one's terms and hits stay in `scratch`.
    """
    counts = scratch.counts
    counts[HITS] = 0
    for number in range(start, stop):
        parent, length = draw(pool, seed, number, scratch.dice, scratch.code)
        counts[KNOWN], counts[STATUS], counts[NUMBER] = 0, 0, number
        code, first = scratch.code[:length], pool.offsets[parent] + LEAD
        for stream in range(OUTPUT_CELLS + 2):
            modulus = 0 if stream < OUTPUT_CELLS else 2 if stream == OUTPUT_CELLS else 10
            _walk(state, code, first, table, scratch, 0 if modulus else stream, modulus)
            if counts[KNOWN] <= FIRST_DEPTH:
                break
        if counts[HITS]:
            return number + 1
    return stop
