"""`seq` and `prg`, and the table of remembered `seq` results.

A remembered result is charged the steps and the work that it first took, so that whether a program gives
a term does not depend on what ran before it.
"""

from nextterm.loda.kernel.codes import (
    CELLS,
    FIRST_SUBPROGRAM,
    LAST_CELL,
    MAX_CALLS,
    Op,
    Service,
    Status,
)
from nextterm.loda.kernel.large import ask, signed_bits
from nextterm.loda.kernel.memory import read, read_saved, reset, restore, save, settle, write
from nextterm.loda.kernel.state import MEMO_BITS, ROW_BYTES, State, header_at, move, within_budget
from nextterm.loda.kernel.words import FIRST_HANDLE, fault, fits, helper, inlined, is_fault

# What `Service.LOCATE` gives for a sequence that Python computes
CLASSIC = 0


@inlined
def _memo_place(state: State, number: int, argument: int) -> tuple[int, int]:
    """The slot and the key. Neighbouring arguments get neighbouring slots, which the CPU's cache likes."""
    key = 2 * number + state.exact + 1
    scattered = (key + (argument >> MEMO_BITS) * 0x2545F491) * 0x5851F42D4C957F2D
    return ((scattered >> 40) + argument) & ((1 << MEMO_BITS) - 1), key


@helper
def _remember(state: State, number: int, argument: int, value: int, steps: int, work: int) -> None:
    if fits(argument):
        slot, key = _memo_place(state, number, argument)
        memo = state.memo[slot]
        # A handle lasts only for this run, so Python keeps the number.
        if not fits(value) and not is_fault(value):
            ask(state, Service.REMEMBER.value, slot, value)
            value = FIRST_HANDLE
        memo.key, memo.argument, memo.value, memo.culprit = key, argument, value, state.culprit
        memo.steps, memo.work = steps, work


@inlined
def _recall(state: State, number: int, argument: int) -> tuple[bool, int]:
    slot, key = _memo_place(state, number, argument)
    memo = state.memo[slot]
    if memo.key != key or memo.argument != argument:
        return False, 0
    affordable = state.steps + memo.steps <= state.max_steps and state.work + memo.work <= state.max_work
    if affordable and (memo.value == fault(Status.STEP_LIMIT) or memo.value == fault(Status.WORK_LIMIT)):
        return False, 0
    state.steps += memo.steps
    state.work += memo.work
    if is_fault(memo.value):
        state.culprit = memo.culprit
    return True, ask(state, Service.RECALL.value, slot, 0) if memo.value == FIRST_HANDLE else memo.value


@inlined
def _start(state: State, here: int, header: int, address: int, argument: int) -> int:
    callee = header_at(header)
    is_subprogram = callee.number >= FIRST_SUBPROGRAM
    for depth in range(state.call_count):
        if state.calls[depth].header == header:
            return fault(Status.RECURSION)
    if state.call_count == MAX_CALLS:
        return fault(Status.STACK_LIMIT)
    if is_subprogram and max(callee.inputs, callee.outputs) > LAST_CELL:
        return fault(Status.MEMORY_LIMIT)
    is_below = argument < callee.offset if fits(argument) else signed_bits(state, argument) < 0
    if is_below and not is_subprogram:
        return fault(Status.BELOW_OFFSET)

    call = state.calls[state.call_count]
    call.saved = state.stack_top
    outcome = save(state, call.saved)
    if is_fault(outcome):
        return outcome
    # Saving and restoring cost what the caller's memory makes them, so they are no part of the callee's work.
    state.work -= state.width >> 3
    call.header, call.argument, call.address = header, argument, min(address, CELLS)
    call.resume, call.end, call.outer_loops = here + ROW_BYTES, state.end, state.outer_loops
    call.steps, call.work, call.computed_calls = state.steps, state.work, state.computed_calls
    state.call_count += 1
    state.outer_loops = state.loop_count
    state.end = header + ROW_BYTES * (1 + callee.length)

    reset(state)
    inputs = callee.inputs if is_subprogram else 1
    for i in range(inputs):
        state.cells[i] = read_saved(state, call.saved, call.address + i)
    state.work += inputs
    return settle(state, inputs) or header + ROW_BYTES


@helper
def enter(state: State, here: int, op: int, address: int, number: int) -> int:
    """Makes a call. Returns the address of the next instruction, or a fault."""
    if address < 0:
        return fault(Status.BAD_ADDRESS)
    if number < 0 or (number >= FIRST_SUBPROGRAM) != (op == Op.PRG):
        return fault(Status.NO_SUCH_PROGRAM)
    state.work += 50 + (state.width >> 2)
    argument = read(state, address)
    known, value = _recall(state, number, argument) if op == Op.SEQ else (False, 0)
    if not known:
        state.culprit = number
        header = ask(state, Service.LOCATE.value, number, 0)
        if is_fault(header):
            return header
        if header != CLASSIC:
            outcome = _start(state, here, header, address, argument)
            state.culprit = number if is_fault(outcome) else -1
            return outcome
        # Factoring is the dearest thing that a classic does.
        work = 2000 + min(abs(signed_bits(state, argument)), 256) ** 3
        state.work += work
        value = within_budget(state, 0) or ask(state, Service.CLASSIC.value, number, argument)
        _remember(state, number, argument, value, 0, work)
    if is_fault(value):
        return value
    state.culprit = -1
    return write(state, address, value) or here + ROW_BYTES


@helper
def leave(state: State, outcome: int) -> int:
    """Ends the innermost call, which may have failed. Returns where the caller resumes, or a fault."""
    state.call_count -= 1
    call = state.calls[state.call_count]
    callee = header_at(call.header)
    value = outcome if is_fault(outcome) else state.cells[0]
    if is_fault(value) and state.culprit < 0:
        state.culprit = callee.number
    # These faults, and whether a computed call recurses, depend on the callers as well as the argument.
    depends_on_callers = value == fault(Status.RECURSION) or value == fault(Status.STACK_LIMIT)
    is_subprogram = callee.number >= FIRST_SUBPROGRAM
    if not (is_subprogram or depends_on_callers or state.computed_calls != call.computed_calls):
        steps, work = state.steps - call.steps, state.work - call.work
        _remember(state, callee.number, call.argument, value, steps, work)
    if is_fault(value):
        return value

    outputs, spare, work = callee.outputs if is_subprogram else 0, state.stack_top, state.work
    move(state.stack, spare, state.cells, 0, outputs)
    restore(state, call.saved)
    state.work = work + outputs
    state.end, state.outer_loops = call.end, call.outer_loops
    if not is_subprogram:
        return write(state, call.address, value) or call.resume
    if call.address + outputs > CELLS:
        return fault(Status.MEMORY_LIMIT)
    move(state.cells, call.address, state.stack, spare, outputs)
    return settle(state, call.address + outputs) or call.resume
