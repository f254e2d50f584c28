"""The inner loops. Whole numbers are held as floats, and a row that starts with NaN has no values."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from nextterm.jit import jit

SIGNS = (
    *("+", "-", "*", "//", "%", "^", "gcd", "lcm", "max", "min", "xor", "bitand", "distance", "=", "<"),
    *("binomial", "concat", "a"),
)
CALL = len(SIGNS)  # the code CALL + i reads row i of the tables of functions
LARGEST = 2.0**53

_ODD = np.uint64(0x9E3779B97F4A7C15)
_ROW_BITS = np.uint64(24)
_NOISE_BITS = np.uint64(18)

# A first question waits for the compiler, so the loops allocate nothing and get no wrapper that is not called.
_loop = partial(jit, _nrt=False, error_model="numpy", no_cfunc_wrapper=True)
_inner = partial(_loop, no_cpython_wrapper=True)


def _filling(dtype: type, *shape: int) -> Callable[[Callable[..., None]], Callable[..., np.ndarray]]:
    """For a loop that fills its first argument, which starts as zeros, with an entry for each row of its second."""

    def decorate(function: Callable[..., None]) -> Callable[..., np.ndarray]:
        loop = _loop(function)

        def filled(rows: np.ndarray, *others: object) -> np.ndarray:
            result: np.ndarray = np.zeros((len(rows), *shape), dtype)
            loop(result, rows, *others)
            return result

        return filled

    return decorate


@_inner
def _gcd(a: int, b: int) -> int:
    while b:
        a, b = b, a % b
    return a


@_inner
def _binomial(n: float, k: float) -> float:
    if n < 0:
        return math.nan
    if k < 0 or k > n:
        return 0.0
    value = 1.0
    for i in range(int(k if 2 * k < n else n - k)):
        value *= n - i
        if value >= LARGEST:
            return math.nan
        value /= i + 1
    return value


@_inner
def _power(base: float, exponent: float) -> float:
    if exponent < 0:
        return math.nan
    if exponent == 2:
        return base * base
    value, bits = 1.0, int(exponent)
    while bits:
        value, base, bits = value * base if bits & 1 else value, base * base, bits >> 1
    return value


@_inner
def _operate(code: int, a: float, b: float) -> float:
    """The codes are places in SIGNS. The first five have loops of their own."""
    if code == 5:
        return _power(a, b)
    if code < 8:
        common = _gcd(int(abs(a)), int(abs(b)))
        return common if code == 6 else abs(a / (common or 1) * b)
    if code < 10:
        return a if (a > b) == (code == 8) else b
    if code < 12:
        return int(a) ^ int(b) if code == 10 else int(a) & int(b)
    if code < 15:
        return abs(a - b) if code == 12 else 1.0 * (a == b if code == 13 else a < b)
    if code == 15:
        return _binomial(a, b)
    shift = 10.0
    while shift <= b:
        shift *= 10
    return a * shift + b if a >= 0 and b >= 0 else math.nan


@_loop
def run(recipes: np.ndarray, codes: np.ndarray, values: np.ndarray, tables: np.ndarray, terms: np.ndarray,
        first: int) -> None:  # fmt: skip
    """Fills the rows of `values` from `first` on by the recipes. Row 0 holds n, and `terms[n]` is a(n)."""
    for at in range(len(recipes)):
        code, left, right = codes[recipes[at, 0]], recipes[at, 1], recipes[at, 2]
        if math.isnan(values[left, 0] + values[right, 0]):
            values[first + at, 0] = math.nan
            continue
        a, b, made = values[left], values[right], values[first + at]
        # The commonest operators get loops without branches, which the compiler turns into vector code.
        if code < 2:
            for point in range(len(made)):
                made[point] = a[point] + (1 - 2 * code) * b[point]
        elif code == 2:
            for point in range(len(made)):
                made[point] = a[point] * b[point]
        elif code < 5:
            for point in range(len(made)):
                quotient = np.floor(a[point] / b[point]) if b[point] > 0 else math.nan
                made[point] = quotient if code == 3 else a[point] - quotient * b[point]
        else:
            table, end = (tables[code - CALL], tables.shape[1]) if code >= CALL else (terms, 0)
            for point in range(len(made)):
                if code < CALL - 1:
                    made[point] = _operate(code, a[point], b[point])
                else:
                    made[point] = (
                        table[int(a[point])] if 0 <= a[point] < (end or values[0, point]) else math.nan
                    )
                if not abs(made[point]) < LARGEST:
                    made[0] = math.nan
                    break
            continue
        exact = True
        for point in range(len(made)):
            exact &= abs(made[point]) < LARGEST
        if not exact:
            made[0] = math.nan


@_inner
def _mixed(key: np.uint64, word: np.uint64) -> np.uint64:
    key = (key ^ word) * _ODD
    return key ^ (key >> np.uint64(29))


@_filling(np.uint64)
def identities(keys: np.ndarray, values: np.ndarray) -> None:
    """A key for each row of values, or 0 for one that is constant or has none."""
    for row in range(len(values)):
        if not math.isnan(values[row, 0]):
            key, varies = _ODD, False
            for point in range(values.shape[1]):
                key = _mixed(key, np.uint64(np.int64(values[row, point])))
                varies |= values[row, point] != values[row, 0]
            keys[row] = key if varies else np.uint64(0)


@_filling(np.float64, 3)
def project(sums: np.ndarray, values: np.ndarray, weights: np.ndarray) -> None:
    """`values @ weights` for three columns, summed in one order so that every machine rounds alike."""
    for row in range(len(values)):
        x = y = z = 0.0
        for point in range(1 if math.isnan(values[row, 0]) else values.shape[1]):
            value = values[row, point]
            x, y, z = (
                x + value * weights[point, 0],
                y + value * weights[point, 1],
                z + value * weights[point, 2],
            )
        sums[row, 0], sums[row, 1], sums[row, 2] = x, y, z


@_filling(np.uint64)
def shapes(keys: np.ndarray, sums: np.ndarray) -> None:
    """A key for the direction of each triple, or 0 if it has none."""
    for row in range(len(sums)):
        if abs(sums[row, 0]) > 0:
            key = _ODD
            for column in (1, 2):
                word = np.float64(sums[row, column] / sums[row, 0]).view(np.uint64)
                key = _mixed(key, (word + (np.uint64(1) << _NOISE_BITS - np.uint64(1))) >> _NOISE_BITS)
            keys[row] = key


@_inner
def _place(slots: np.ndarray, key: np.uint64) -> int:
    """Where the key is, or where it would go. A slot holds the key's low bits and then a row, plus 1."""
    place = np.int64((key >> np.uint64(32)) * np.uint64(len(slots)) >> np.uint64(32))
    while slots[place] and (slots[place] ^ (key << _ROW_BITS)) >> _ROW_BITS:
        place = place + 1 if place + 1 < len(slots) else np.int64(0)
    return int(place)


@_filling(np.bool_)
def _file(new: np.ndarray, keys: np.ndarray, slots: np.ndarray, row: int, end: int, skips: bool) -> None:
    for at in range(len(keys)):
        if keys[at] and row < end:
            place = _place(slots, keys[at])
            if not slots[place]:
                slots[place], new[at] = keys[at] << _ROW_BITS | np.uint64(row + 1), True
        row += new[at] or skips


def insert(keys: np.ndarray, slots: np.ndarray, first: int) -> np.ndarray:
    """Files the keys as rows from `first` on, and tells which were new. The first row with a key keeps it."""
    return _file(keys, slots, first, first + len(keys), True)


def append(keys: np.ndarray, slots: np.ndarray, first: int, end: int) -> np.ndarray:
    """As `insert`, but only a new key takes a row, and only one before `end`."""
    return _file(keys, slots, first, end, False)


@_filling(np.int64)
def find(rows: np.ndarray, keys: np.ndarray, slots: np.ndarray) -> None:
    """The row of each key, or -1."""
    for at in range(len(keys)):
        slot = slots[_place(slots, keys[at])] if keys[at] else np.uint64(0)
        rows[at] = np.int64(slot & (np.uint64(1) << _ROW_BITS) - np.uint64(1)) - 1


@_filling(np.int64)
def agreements(masks: np.ndarray, values: np.ndarray, target: np.ndarray) -> None:
    """For each row, a bit for each point at which it equals the target."""
    for row in range(len(values)):
        for point in range(0 if math.isnan(values[row, 0]) else values.shape[1]):
            masks[row] |= (values[row, point] == target[point]) << point
