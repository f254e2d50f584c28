"""Numbers beyond 64 bits, and the one way from compiled code into Python.

A large number is a Python integer in a list, and a cell holds its handle. So moving and saving cells costs
the same for all numbers, and only arithmetic on a large one leaves compiled code. The GIL must be held.
"""

from typing import Any

from numba import types
from numba.core import cgutils

from nextterm.loda.kernel.codes import LARGEST, MAX_BITS, Op, Status
from nextterm.loda.kernel.state import HEAP_SLOTS, State
from nextterm.loda.kernel.words import (
    FIRST_FAULT,
    FIRST_HANDLE,
    bits,
    fault,
    fits,
    helper,
    inlined,
    intrinsic,
)


def _python_api(name: str, result: Any, arguments: int) -> Any:
    return types.ExternalFunction(name, result(*[types.int64] * arguments))


_new_integer = _python_api("PyLong_FromLongLong", types.int64, 1)
_as_word = _python_api("PyLong_AsLongLongAndOverflow", types.int64, 2)
_get_item = _python_api("PySequence_GetItem", types.int64, 2)
_borrow_item = _python_api("PyList_GetItem", types.int64, 2)
_give_to_list = _python_api("PyList_SetItem", types.int32, 3)
_type_of = _python_api("PyObject_Type", types.int64, 1)
_release = _python_api("Py_DecRef", types.void, 1)


@intrinsic
def _call(typing: Any, function: Any, arguments: Any) -> Any:
    """Calls a Python object. An exception, such as an interrupt, passes on through the compiled code."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        python = context.get_python_api(builder)
        addresses = [args[0], *cgutils.unpack_tuple(builder, args[1])]
        callee, *objects = (builder.inttoptr(address, python.pyobj) for address in addresses)
        result = python.call_function_objargs(callee, objects)
        with builder.if_then(cgutils.is_null(builder, result), likely=False):
            context.call_conv.return_exc(builder)
        return builder.ptrtoint(result, args[0].type)

    return types.int64(types.int64, arguments), generate


@inlined
def signed_bits(state: State, word: int) -> int:
    """The length of a number, with its sign."""
    if fits(word):
        return bits(word) if word >= 0 else -bits(word)
    return state.slots[word - FIRST_HANDLE].signed_bits


@inlined
def as_index(state: State, word: int) -> int:
    """A number as an address or a length, which must fit 64 bits."""
    return word if fits(word) else state.slots[word - FIRST_HANDLE].as_index


@inlined
def free_all(state: State) -> None:
    state.sweep += 1
    state.next_slot = 0


@helper
def _free_slot(state: State) -> int:
    """A slot that no cell refers to, now or in a saved memory; or -1."""
    while True:
        while state.next_slot < HEAP_SLOTS:
            state.next_slot += 1
            if state.slots[state.next_slot - 1].mark != state.sweep:
                return state.next_slot - 1
        free_all(state)
        live = 0
        for i in range(state.width + state.stack_top):
            word = state.cells[i] if i < state.width else state.stack[i - state.width]
            if not fits(word) and state.slots[word - FIRST_HANDLE].mark != state.sweep:
                state.slots[word - FIRST_HANDLE].mark = state.sweep
                live += 1
        # A fuller heap would be swept again and again for a few slots.
        if live > HEAP_SLOTS // 2:
            return -1


@helper
def ask(state: State, function: int, a: int, b: int) -> int:
    """Applies the Python function for an `Op` or a `Service` to two numbers. Gives a number or a fault."""
    x = _new_integer(a) if fits(a) else _get_item(state.numbers, a - FIRST_HANDLE)
    y = _new_integer(b) if fits(b) else _get_item(state.numbers, b - FIRST_HANDLE)
    result = _call(_borrow_item(state.functions, function), (x, y))
    _release(x)
    _release(y)

    kind = _type_of(result)
    _release(kind)
    flag = state.overflow_flag.ctypes.data
    word = _as_word(result, flag)
    overflow = state.overflow_flag[0]
    if overflow == 0 and -LARGEST <= word <= LARGEST:
        _release(result)
        return FIRST_FAULT + word if kind == state.status_type else word

    boxed_length = _call(state.bit_length, (result,))
    length = _as_word(boxed_length, flag)
    _release(boxed_length)
    slot = _free_slot(state) if state.exact and length <= MAX_BITS else -1
    if slot < 0:
        _release(result)
        if not state.exact:
            return fault(Status.OVERFLOW)
        return fault(Status.TOO_LARGE if length > MAX_BITS else Status.STACK_LIMIT)

    _give_to_list(state.numbers, slot, result)
    sign = overflow if overflow else 1 if word > 0 else -1
    state.slots[slot].signed_bits = sign * length
    state.slots[slot].as_index = fault(Status.BAD_ADDRESS) if overflow else sign * LARGEST
    return FIRST_HANDLE + slot


@helper
def compute_exactly(state: State, op: int, a: int, b: int) -> int:
    """An arithmetic operation in Python, charged as work of roughly a nanosecond a unit."""
    a_bits, b_bits = abs(signed_bits(state, a)), abs(signed_bits(state, b))
    result = ask(state, op, a, b)
    result_bits = abs(signed_bits(state, result)) if result >= FIRST_HANDLE else 0
    longest, shortest = max(a_bits, b_bits, result_bits) // 64 + 1, min(a_bits, b_bits) // 64 + 1
    if op < Op.MUL:
        state.work += 100 + 2 * longest
    elif op < Op.DGS:
        state.work += 120 + 10 * longest * shortest
    elif op < Op.GCD:
        state.work += (2 + a_bits // max(1, b_bits - 1)) * (80 + 8 * longest * shortest)
    else:
        state.work += 500 + 200 * longest + 10 * longest * longest
    return result
