"""Reading, writing, saving and restoring cells, and the operations on ranges of them.

A function with no number to give returns 0 or a fault.
"""

from nextterm.loda.kernel.codes import CELLS, LARGEST, LAST_CELL, Mode, Op, Status
from nextterm.loda.kernel.large import as_index
from nextterm.loda.kernel.state import STACK_WORDS, State, move
from nextterm.loda.kernel.words import fault, helper, inlined, is_fault

# The first cells do not count against the limit on cells that are not zero.
FREE_CELLS = 16


@inlined
def read(state: State, address: int) -> int:
    return state.cells[address] if 0 <= address < CELLS else 0


@inlined
def resolve(state: State, mode: int, operand: int) -> int:
    """The address of an operand, which may be negative; or a fault."""
    if mode == Mode.CONSTANT:
        return fault(Status.CONSTANT_TARGET)
    if operand < 0 or mode == Mode.LARGE:
        return fault(Status.CONSTANT_TARGET if mode == Mode.LARGE else Status.BAD_ADDRESS)
    return operand if mode == Mode.DIRECT else as_index(state, read(state, operand))


@helper
def settle(state: State, stop: int) -> int:
    """Accounts for a write to cells below `stop`."""
    state.width = max(state.width, (stop + 7) & -8)
    if state.width <= LAST_CELL:
        return 0
    used = 0
    for address in range(FREE_CELLS, state.width):
        used += state.cells[address] != 0
    state.work += state.width // 4
    return fault(Status.MEMORY_LIMIT) if used > LAST_CELL - FREE_CELLS else 0


@inlined
def write(state: State, address: int, value: int) -> int:
    """Writes the result of arithmetic or of `seq`, at an address that is not negative."""
    if address < state.width <= LAST_CELL:
        state.cells[address] = value
        return 0
    if address > LAST_CELL:
        return fault(Status.MEMORY_LIMIT)
    was_zero = state.cells[address] == 0
    state.cells[address] = value
    return settle(state, address + 1) if was_zero and value != 0 else 0


@inlined
def fill(state: State, start: int, stop: int, value: int) -> None:
    for address in range(max(start, 0), stop):
        state.cells[address] = value


@inlined
def reset(state: State) -> None:
    fill(state, 0, state.width, 0)
    state.width = 8


@inlined
def save(state: State, saved: int) -> int:
    """Puts the memory on the stack at `saved`, in place of all that lay there or above."""
    # Room for one more memory stays free, through which a subprogram's outputs pass.
    if saved + state.width >= STACK_WORDS - CELLS:
        return fault(Status.STACK_LIMIT)
    state.stack[saved] = state.width
    move(state.stack, saved + 1, state.cells, 0, state.width)
    state.stack_top = saved + 1 + state.width
    state.work += state.width >> 3
    return 0


@inlined
def read_saved(state: State, saved: int, address: int) -> int:
    return state.stack[saved + 1 + address] if 0 <= address < state.stack[saved] else 0


@inlined
def restore(state: State, saved: int) -> None:
    width = state.stack[saved]
    state.work += max(width, state.width) >> 3
    fill(state, width, state.width, 0)
    move(state.cells, 0, state.stack, saved + 1, width)
    state.width, state.stack_top = width, saved


@helper
def change_range(state: State, op: int, address: int, length: int) -> int:
    """`clr`, `fil`, `rol` and `ror`."""
    length = as_index(state, length)
    if is_fault(length):
        return length
    if address < 0 and op != Op.CLR and (length != 0 or op == Op.FIL):
        return fault(Status.BAD_ADDRESS)
    if length == 0 or (length < 0 and address < 0):
        return 0
    address = min(address, LARGEST)
    if length > 0:
        start, stop = address, address + min(length, LARGEST + 1 - max(address, 0))
    else:
        start, stop = address + length + 1, address + 1
    if op != Op.CLR and (start < 0 or length > LAST_CELL):
        return fault(Status.BAD_ADDRESS if start < 0 else Status.MEMORY_LIMIT)
    if start >= state.width:
        return 0

    # Unless this value is carried into them, the zeros above the used cells stay as they are.
    carried = read(state, address) if op == Op.FIL else read(state, start) if op == Op.ROL else 0
    if carried == 0:
        stop = min(stop, state.width + (op == Op.ROR))
    if stop > CELLS:
        return fault(Status.MEMORY_LIMIT)
    state.work += max(stop - max(start, 0), 0) >> 2
    if op == Op.ROL:
        move(state.cells, start, state.cells, start + 1, stop - start - 1)
        state.cells[stop - 1] = carried
    elif op == Op.ROR:
        highest = state.cells[stop - 1]
        move(state.cells, start + 1, state.cells, start, stop - start - 1)
        state.cells[start] = highest
        while stop > state.width and state.cells[stop - 1] == 0:
            stop -= 1
    else:
        fill(state, start, stop, carried)
    return settle(state, stop)
