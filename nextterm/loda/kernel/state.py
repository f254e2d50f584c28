"""The machine's state: one NumPy record, which compiled code passes around as a single pointer."""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import cgutils

from nextterm.loda.kernel.codes import CELLS, COLUMNS, MAX_CALLS, MAX_LOOPS, Status
from nextterm.loda.kernel.words import fault, inlined, intrinsic

State = Any  # a record of the type STATE
Record = Any

STACK_WORDS = 1 << 19
HEAP_SLOTS = 1 << 14
MEMO_BITS = 19
ROW_BYTES = 8 * COLUMNS


def _words(*names: str) -> list[tuple[str, type]]:
    return [(name, np.int64) for name in names]


INSTRUCTION = np.dtype(_words("op", "target_mode", "target", "source_mode", "source"))
# The row before the instructions of a program that can be called
HEADER = np.dtype(_words("number", "length", "offset", "inputs", "outputs"))

# `saved` is where on the stack the memory is kept, to be put back when the loop or the call ends.
LOOP = np.dtype(_words("start", "saved", "address", "length"))
CALL = np.dtype(
    _words("header", "argument", "address", "saved")
    + _words("resume", "end", "outer_loops", "steps", "work", "computed_calls")  # the caller's
)
MEMO = np.dtype(_words("key", "argument", "value", "culprit", "steps", "work"))
SLOT = np.dtype(_words("signed_bits", "as_index", "mark"))

STATE = np.dtype(
    [
        *_words("max_steps", "max_work"),
        *_words("exact"),  # whether to go on beyond 64 bits
        *_words("steps", "work"),
        *_words("failed_at"),  # after a fault, the index of the instruction in the outermost program
        *_words("culprit"),  # after a fault, the number of the called program that it lies in, or -1
        *_words("end"),  # the address after the running program's last instruction
        *_words("width"),  # all cells from here on are zero
        *_words("stack_top", "loop_count", "call_count"),
        *_words("outer_loops"),  # how many of the open loops belong to callers
        *_words("computed_calls"),  # how many calls took their number from a cell
        *_words("next_slot", "sweep"),
        *_words("functions", "numbers", "bit_length", "status_type"),  # addresses of Python objects
        ("overflow_flag", np.int32, (2,)),
        ("cells", np.int64, (CELLS,)),
        ("stack", np.int64, (STACK_WORDS,)),
        ("loops", LOOP, (MAX_LOOPS * (MAX_CALLS + 1),)),
        ("calls", CALL, (MAX_CALLS,)),
        ("slots", SLOT, (HEAP_SLOTS,)),
        ("memo", MEMO, (1 << MEMO_BITS,)),
    ],
    align=True,
)


def _reader(dtype: np.dtype) -> Any:
    record = numba.from_dtype(dtype)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[0], context.get_value_type(record))

    return intrinsic(lambda typing, address: (record(types.int64), generate))


instruction_at = _reader(INSTRUCTION)
header_at = _reader(HEADER)


@intrinsic
def address_of(typing: Any, array: Any) -> Any:
    """Where a contiguous array of words starts. Any other array is refused at compile time."""
    if array.layout != "C" or array.dtype != types.int64:
        return None

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        return builder.ptrtoint(data, context.get_value_type(types.int64))

    return types.int64(array), generate


@intrinsic
def move(typing: Any, target: Any, to: Any, source: Any, start: Any, count: Any) -> Any:
    """`target[to : to + count] = source[start : start + count]`, where the two may overlap."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        first, second = (
            builder.gep(context.make_array(signature.args[i])(context, builder, args[i]).data, [args[i + 1]])
            for i in (0, 2)
        )
        cgutils.raw_memmove(builder, first, second, args[4], 8)

    return types.void(target, types.int64, source, types.int64, types.int64), generate


@inlined
def within_budget(state: State, outcome: int) -> int:
    """The outcome, or the fault for the limit that the run has passed."""
    if state.steps > state.max_steps:
        return fault(Status.STEP_LIMIT)
    return fault(Status.WORK_LIMIT) if state.work > state.max_work else outcome
