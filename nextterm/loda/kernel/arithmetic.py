"""What each arithmetic operation means. The same functions run compiled on words and in Python beyond."""

import math
from collections.abc import Callable
from typing import Any

from numba import types

from nextterm.loda.kernel.codes import Op, Status
from nextterm.loda.kernel.words import (
    bits,
    checked,
    choose,
    fault,
    fits,
    helper,
    intrinsic,
    minus,
    plus,
    power,
    rising,
    root,
    times,
)


def _trn(a: int, b: int) -> int:
    difference = minus(a, b)
    return 0 if difference < 0 and fits(difference) else difference


def _div(a: int, b: int) -> int:
    if b == 0:
        return fault(Status.DIVISION_BY_ZERO)
    return a // b if (a < 0) == (b < 0) else -(-a // b)


def _mod(a: int, b: int) -> int:
    if b == 0:
        return fault(Status.DIVISION_BY_ZERO)
    return a % abs(b) if a >= 0 else -(-a % abs(b))


@helper
def _divide_out(a: int, b: int) -> tuple[int, int]:
    """What is left of a after every exact division by b, and how many there were."""
    count = 0
    while a != 0 and abs(b) > 1 and a % b == 0:
        a //= b
        count += 1
    return a, count


def _dgr(a: int, b: int) -> int:
    if b < 2:
        return fault(Status.UNDEFINED)
    digit = 1 + (abs(a) - 1) % (b - 1)
    return digit if a > 0 else -digit if a < 0 else 0


def _dgs(a: int, b: int) -> int:
    if b < 2:
        return fault(Status.UNDEFINED)
    total, rest = 0, abs(a)
    while rest > 0:
        rest, digit = divmod(rest, b)
        total += digit
    return total if a >= 0 else -total


def _pow(a: int, b: int) -> int:
    if a == 0:
        return 0 if b > 0 else 1 if b == 0 else fault(Status.DIVISION_BY_ZERO)
    if abs(a) == 1:
        return a if b & 1 else 1
    return power(a, b) if b >= 0 else 0


def _bin(a: int, b: int) -> int:
    if 0 <= b <= a:
        n, k = a, b
    elif a < 0 <= b:
        n, k = minus(b, a + 1), b
    elif b <= a < 0:
        n, k = -b - 1, a - b
    else:
        return 0
    if not fits(n):
        return n
    shorter = min(k, n - k)
    result = choose(n, shorter)
    # The language holds this product to the size limit too.
    product = times(result, shorter) if fits(result) else result
    if not fits(product):
        return product
    return -result if a < 0 and k & 1 else result


def _fac(a: int, b: int) -> int:
    if b == 0:
        return 1
    count = abs(b)
    away_from_zero = a > 0 if b > 0 else a < 0
    least = abs(a) if away_from_zero else abs(a) - count + 1
    if least <= 0:
        return 0
    result = rising(least, count)
    return -result if a < 0 and count & 1 and fits(result) else result


def _log(a: int, b: int) -> int:
    if a < 1 or b < 2:
        return fault(Status.UNDEFINED)
    exponent = 0
    while a >= b:
        certain = max(1, (bits(a) - 1) // bits(b))
        a //= power(b, certain)
        exponent += certain
    return exponent


def _nrt(a: int, b: int) -> int:
    if a < 0 or b < 1:
        return fault(Status.UNDEFINED)
    if b >= bits(a):
        return min(a, 1)
    return root(a, b) if b > 1 else a


OPERATIONS: dict[Op, Callable[[int, int], int]] = {
    Op.MOV: lambda a, b: b,
    Op.ADD: lambda a, b: plus(a, b),
    Op.SUB: lambda a, b: minus(a, b),
    Op.TRN: _trn,
    Op.EQU: lambda a, b: 1 if a == b else 0,
    Op.NEQ: lambda a, b: 1 if a != b else 0,
    Op.LEQ: lambda a, b: 1 if a <= b else 0,
    Op.GEQ: lambda a, b: 1 if a >= b else 0,
    Op.MIN: lambda a, b: min(a, b),
    Op.MAX: lambda a, b: max(a, b),
    Op.BAN: lambda a, b: checked(a & b),
    Op.BOR: lambda a, b: checked(a | b),
    Op.BXO: lambda a, b: checked(a ^ b),
    Op.MUL: lambda a, b: times(a, b),
    Op.DIV: _div,
    Op.MOD: _mod,
    Op.DIF: lambda a, b: a // b if b != 0 and a % b == 0 else a,
    Op.DGR: _dgr,
    Op.DGS: _dgs,
    Op.DIR: lambda a, b: _divide_out(a, b)[0],
    Op.LEX: lambda a, b: _divide_out(a, b)[1],
    Op.GCD: lambda a, b: math.gcd(a, b),
    Op.POW: _pow,
    Op.BIN: _bin,
    Op.FAC: _fac,
    Op.LOG: _log,
    Op.NRT: _nrt,
}


@intrinsic
def apply(typing: Any, op: Any, a: Any, b: Any) -> Any:
    """`OPERATIONS[op](a, b)` in compiled code, as one jump table."""
    word = types.int64

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start, done = builder.block, builder.append_basic_block()
        table = builder.switch(args[0], done)
        with builder.goto_block(done):
            result = builder.phi(args[0].type)
        result.add_incoming(args[1], start)
        for code, function in OPERATIONS.items():
            builder.position_at_end(builder.append_basic_block())
            table.add_case(int(code), builder.block)
            value = context.compile_internal(builder, function, word(word, word), args[1:])
            result.add_incoming(value, builder.block)
            builder.branch(done)
        builder.position_at_end(done)
        return result

    return word(word, word, word), generate
