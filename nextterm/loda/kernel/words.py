"""The primitives that arithmetic is written in. Each is exact in Python and checked in compiled code.

Compiled, a result that leaves 64 bits is the word OVERFLOW. In Python, a result that would take long to
compute is replaced by a number just past the size limit. Either way `fits` is false for it.
"""

import math
from collections.abc import Callable
from typing import Any, cast

from flint import fmpz
from numba import extending, types
from numba.extending import overload, register_jitable

from nextterm.jit import jit
from nextterm.loda.kernel.codes import LARGEST, MAX_BITS, Status

# Nothing here allocates, and counting references to arrays would cost more than most instructions do.
OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}
# Numba's annotations count the typing context among the arguments of a call.
intrinsic: Any = extending.intrinsic

FIRST_FAULT = -(2**63)
FIRST_HANDLE = FIRST_FAULT + 256
OVERFLOW = FIRST_FAULT + Status.OVERFLOW
TOO_LARGE = 1 << MAX_BITS


def compiled[Function: Callable[..., Any]](function: Function) -> Function:
    """A function that Python calls."""
    return jit(function, **OPTIONS)


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Lets compiled code call a function, which stays plain Python for other callers."""
    return cast(Function, register_jitable(**OPTIONS)(function))


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """A helper on the path of every instruction."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def _compiled_form_of[Function: Callable[..., Any]](
    exact: Callable[..., Any],
) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        overload(exact, jit_options=OPTIONS, strict=False)(lambda *_: function)
        return function

    return register


def _with_overflow(instruction: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pair = getattr(builder, instruction)(*args)
        overflow = context.get_constant(types.int64, OVERFLOW)
        return builder.select(builder.extract_value(pair, 1), overflow, builder.extract_value(pair, 0))

    return intrinsic(lambda typing, a, b: (types.int64(types.int64, types.int64), generate))


_add = _with_overflow("sadd_with_overflow")
_subtract = _with_overflow("ssub_with_overflow")
_multiply = _with_overflow("smul_with_overflow")


@intrinsic
def _leading_zeros(typing: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.ctlz(args[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


def fault(status: Status) -> int:
    """What an operation gives in place of a number."""
    return status


@_compiled_form_of(fault)
def _fault(status: Status) -> int:
    return FIRST_FAULT + status.value


@inlined
def is_fault(word: int) -> bool:
    return word < FIRST_HANDLE


def fits(value: int) -> bool:
    return value.bit_length() <= MAX_BITS


@_compiled_form_of(fits)
def _fits(value: int) -> bool:
    return value >= -LARGEST


def checked(value: int) -> int:
    return value


@_compiled_form_of(checked)
def _checked(value: int) -> int:
    return value if -LARGEST <= value <= LARGEST else OVERFLOW


def bits(value: int) -> int:
    return value.bit_length()


@_compiled_form_of(bits)
def _bits(value: int) -> int:
    return 64 - _leading_zeros(abs(value))


def plus(a: int, b: int) -> int:
    return a + b


@_compiled_form_of(plus)
def _plus(a: int, b: int) -> int:
    return checked(_add(a, b))


def minus(a: int, b: int) -> int:
    return a - b


@_compiled_form_of(minus)
def _minus(a: int, b: int) -> int:
    return checked(_subtract(a, b))


def times(a: int, b: int) -> int:
    return a * b


@_compiled_form_of(times)
def _times(a: int, b: int) -> int:
    return checked(_multiply(a, b))


def power(base: int, exponent: int) -> int:
    """For an exponent that is not negative, and small if the base is 0, 1 or -1."""
    return TOO_LARGE if (base.bit_length() - 1) * exponent >= MAX_BITS else base**exponent


@_compiled_form_of(power)
def _power(base: int, exponent: int) -> int:
    result = 1
    while exponent > 0 and fits(result):
        result = times(result, base)
        exponent -= 1
    return result


def rising(first: int, count: int) -> int:
    """The product of `count` numbers from a positive `first` upward."""
    if (max(first, count // 3).bit_length() - 1) * count >= MAX_BITS:
        return TOO_LARGE
    return int(fmpz(first).rising(count))


@_compiled_form_of(rising)
def _rising(first: int, count: int) -> int:
    result, done = 1, 0
    while done < count and fits(result):
        result = times(result, first + done)
        done += 1
    return result


def choose(n: int, k: int) -> int:
    """For 0 <= k <= n / 2."""
    if k and ((n // k).bit_length() - 1) * k >= MAX_BITS:
        return TOO_LARGE
    return int(fmpz.bin_uiui(n, k)) if n.bit_length() <= 32 else math.comb(n, k)


@_compiled_form_of(choose)
def _choose(n: int, k: int) -> int:
    result = 1
    for done in range(k):
        result = times(result, n - done)
        if not fits(result):
            break
        result //= done + 1
    return result


def root(value: int, degree: int) -> int:
    """Rounded down, for 2 <= degree < bits(value)."""
    return int(fmpz(value).root(degree))


@_compiled_form_of(root)
def _root(value: int, degree: int) -> int:
    # The root has at most 32 bits, so a float is off by far less than one.
    result = int((math.sqrt(value) if degree == 2 else math.pow(value, 1 / degree)) + 0.5)
    return result if 0 <= power(result, degree) <= value else result - 1
