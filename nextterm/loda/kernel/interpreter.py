"""The loop that runs instructions, for one term and for batches of programs."""

import numpy as np

from nextterm.loda.kernel.arithmetic import apply
from nextterm.loda.kernel.calls import enter, leave
from nextterm.loda.kernel.codes import COLUMNS, Mode, Op, Service, Status
from nextterm.loda.kernel.large import as_index, ask, compute_exactly, free_all
from nextterm.loda.kernel.loops import begin_loop, end_loop
from nextterm.loda.kernel.memory import change_range, read, reset, resolve, write
from nextterm.loda.kernel.state import ROW_BYTES, Record, State, address_of, instruction_at, within_budget
from nextterm.loda.kernel.words import (
    FIRST_FAULT,
    FIRST_HANDLE,
    OVERFLOW,
    bits,
    checked,
    compiled,
    fault,
    fits,
    inlined,
    is_fault,
)

# The columns of the report that `run_batch` makes on each program
COUNT, STATUS, STEPS, FAILED_AT, CULPRIT = range(5)
# What `run_batch` writes for a term that it has passed to `Service.OUTPUT`
LARGE_TERM = FIRST_HANDLE


@inlined
def _source(state: State, row: Record) -> int:
    if row.source_mode == Mode.CONSTANT:
        return checked(row.source)
    if row.source_mode == Mode.LARGE:
        state.work += 100
        return ask(state, Service.CONSTANT.value, row.source, 0) if state.exact else OVERFLOW
    address = resolve(state, row.source_mode, row.source)
    return read(state, address) if address >= 0 else fault(Status.BAD_ADDRESS)


@inlined
def _compute(state: State, op: int, address: int, b: int) -> int:
    if address < 0:
        return address if is_fault(address) else fault(Status.BAD_ADDRESS)
    result = b
    if op != Op.MOV:
        a = read(state, address)
        result = apply(op, a, b) if fits(a) and fits(b) else OVERFLOW
        if not fits(result):
            if result == OVERFLOW and state.exact:
                result = within_budget(state, compute_exactly(state, op, a, b))
            if is_fault(result):
                return result
        elif op >= Op.DGS:
            state.work += 3 * bits(abs(a) | abs(result))
    return write(state, address, result)


@inlined
def _step(state: State, here: int) -> int:
    """Runs one instruction. Returns the address of the next, or a fault."""
    row = instruction_at(here)
    op, following = row.op, here + ROW_BYTES
    state.steps += 1
    if op == Op.LPE:
        if state.loop_count == state.outer_loops:
            return fault(Status.MALFORMED)
        row = instruction_at(state.loops[state.loop_count - 1].start)
    address, value = resolve(state, row.target_mode, row.target), _source(state, row)
    if is_fault(value):
        return value
    if 0 <= op < Op.LPB:
        return _compute(state, op, address, value) or following

    if op == Op.LPB or op == Op.LPE:
        length = as_index(state, value)
        if address == fault(Status.CONSTANT_TARGET):
            address, length = 0, min(length, 0)  # a constant never falls
        if is_fault(address) or is_fault(length):
            return fault(Status.BAD_ADDRESS)
        if op == Op.LPB:
            return within_budget(state, begin_loop(state, here, address, length))
        outcome = end_loop(state, here, address, length)
    elif op == Op.NOP:
        state.steps -= 1
        state.work += 3
        outcome = following
    elif op == Op.DBG:
        state.work += 1_000_000
        outcome = ask(state, Service.DEBUG.value, 0, 0) or following
    elif is_fault(address):
        outcome = address
    elif op == Op.SEQ or op == Op.PRG:
        state.computed_calls += row.source_mode != Mode.CONSTANT
        outcome = enter(state, here, op, address, value)
    elif Op.CLR <= op <= Op.ROR:
        outcome = change_range(state, op, address, value) or following
    else:
        outcome = fault(Status.MALFORMED)
    return within_budget(state, outcome)


@compiled
def run(state: State, code: np.ndarray, n: int) -> int:
    """Computes a(n) and returns a `Status`. After OK the term is `state.cells[0]`, beside all other cells.

    `code` is a contiguous int64 array with a row for each instruction. Whatever it holds, the run ends
    within the limits. Where `state.exact` is set, a cell that `words.fits` rejects holds a handle.
    """
    if code.shape[1] != COLUMNS:
        return Status.MALFORMED.value
    reset(state)
    free_all(state)
    state.steps = state.work = state.stack_top = state.loop_count = state.outer_loops = state.call_count = 0
    state.culprit = -1
    here = following = start = address_of(code)
    state.end = start + ROW_BYTES * len(code)
    if fits(checked(n)):
        state.cells[0] = n
    else:
        following = OVERFLOW

    while not is_fault(following):
        here = following
        if here != state.end:
            following = _step(state, here)
        elif state.loop_count != state.outer_loops:
            following = fault(Status.MALFORMED)
        elif state.call_count > 0:
            here = state.calls[0].resume - ROW_BYTES
            following = leave(state, 0)
        else:
            break

    while state.call_count > 0:
        here = state.calls[0].resume - ROW_BYTES
        leave(state, following)
    state.failed_at = (here - start) // ROW_BYTES
    outcome = within_budget(state, following)
    return outcome - FIRST_FAULT if is_fault(outcome) else Status.OK.value


@compiled
def run_batch(
    state: State, code: np.ndarray, jobs: np.ndarray, terms: np.ndarray, reports: np.ndarray
) -> None:
    """Lists terms of many programs, each up to its first failure.

    A row of `jobs` is (first row in `code`, row after the last, first n, number of terms). The same row of
    `terms` receives the terms, and that of `reports` the columns from COUNT to CULPRIT.
    """
    for job in range(len(jobs)):
        program = code[jobs[job, 0] : jobs[job, 1]]
        count = status = steps = 0
        while count < min(jobs[job, 3], terms.shape[1]):
            status = run(state, program, jobs[job, 2] + count)
            steps += state.steps
            if status != Status.OK:
                break
            term = state.cells[0]
            if not fits(term):
                ask(state, Service.OUTPUT.value, term, 0)
                term = LARGE_TERM
            terms[job, count] = term
            count += 1
        report = reports[job]
        report[COUNT], report[STATUS], report[STEPS] = count, status, steps
        report[FAILED_AT], report[CULPRIT] = state.failed_at, state.culprit
