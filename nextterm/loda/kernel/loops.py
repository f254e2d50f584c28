"""`lpb` and `lpe`. Each returns the address of the next instruction, or a fault."""

from nextterm.loda.kernel.codes import CELLS, LAST_CELL, MAX_LOOPS, Op, Status
from nextterm.loda.kernel.large import compute_exactly, signed_bits
from nextterm.loda.kernel.memory import read, read_saved, restore, save
from nextterm.loda.kernel.state import ROW_BYTES, State
from nextterm.loda.kernel.words import fault, fits, inlined, is_fault


@inlined
def begin_loop(state: State, here: int, address: int, length: int) -> int:
    if length > LAST_CELL:
        return fault(Status.MEMORY_LIMIT)
    if address < 0 < length:
        return fault(Status.BAD_ADDRESS)
    if state.loop_count - state.outer_loops == MAX_LOOPS:
        return fault(Status.NESTING_LIMIT)
    loop = state.loops[state.loop_count]
    state.loop_count += 1
    loop.start, loop.saved, loop.address, loop.length = here, state.stack_top, min(address, CELLS), length
    return save(state, loop.saved) or here + ROW_BYTES


@inlined
def end_loop(state: State, here: int, address: int, length: int) -> int:
    """`address` and `length` are the operands of the loop's `lpb`, worked out anew."""
    loop = state.loops[state.loop_count - 1]
    address, length = min(address, CELLS), min(length, loop.length)
    if address < 0 < length:
        return fault(Status.BAD_ADDRESS)

    falls = 0
    for i in range(length):
        state.work += 2
        new, old = read(state, address + i), read_saved(state, loop.saved, loop.address + i)
        if fits(new) and fits(old):
            falls = 1 if 0 <= new < old else 0
            if new != old or new < 0:
                break
        elif signed_bits(state, new) < 0:
            break
        elif compute_exactly(state, Op.NEQ.value, new, old):
            falls = compute_exactly(state, Op.LEQ.value, new, old)
            break

    if not falls:
        restore(state, loop.saved)
        state.loop_count -= 1
        return here + ROW_BYTES
    loop.address, loop.length = address, length
    outcome = save(state, loop.saved)
    return outcome if is_fault(outcome) else loop.start + ROW_BYTES
