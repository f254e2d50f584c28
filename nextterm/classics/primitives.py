"""Primes, factors and digits: the few operations that the classics are written in.

Those that take `Whole` also work on a NumPy array of small numbers, element by element. A definition written
in them therefore gives both one exact term and a whole table.
"""

import math
from functools import cache, lru_cache
from typing import Any

import numpy as np
from flint import fmpz

Whole = Any  # an int, or an int64 array

SIEVE_SIZES = (1 << 12, 1 << 16, 1 << 20, 1 << 24)
SIEVE_LIMIT = SIEVE_SIZES[-1]
PRIMES_IN_SIEVE = 1_077_871
PRIMALITY_BITS = 2048
FACTORING_BITS = 256


class OutOfReach(ArithmeticError):
    """The value is undefined, or would cost too much to compute."""


@cache
def _sieve(size: int) -> np.ndarray:
    flags = np.zeros(size, dtype=bool)
    flags[2] = flags[3::2] = True
    for p in range(3, math.isqrt(size) + 1, 2):
        if flags[p]:
            flags[p * p :: 2 * p] = False
    return flags


@cache
def _primes(size: int) -> np.ndarray:
    return np.flatnonzero(_sieve(size))


def _size_for(n: float) -> int:
    return next((size for size in SIEVE_SIZES if n < size), SIEVE_LIMIT)


def prime_flags(n: float) -> np.ndarray:
    """Whether each index is prime, at least up to n or else up to SIEVE_LIMIT."""
    return _sieve(_size_for(n))


def primes_through(n: float) -> np.ndarray:
    """The primes in order, at least up to n or else up to SIEVE_LIMIT."""
    return _primes(_size_for(n))


def is_prime(n: int) -> bool:
    """Certain below 2^64, and the Baillie-PSW test above."""
    if n.bit_length() > PRIMALITY_BITS:
        raise OutOfReach("too large to test for primality")
    return n > 1 and bool(fmpz(n).is_probable_prime())


def nth_prime(n: Whole) -> Whole:
    if isinstance(n, np.ndarray):
        return primes_through(16 * n.max())[n - 1]
    if not 1 <= n <= PRIMES_IN_SIEVE:
        raise OutOfReach("past the table of primes")
    return int(primes_through(16 * n)[n - 1])


def count_primes(n: Whole) -> Whole:
    if isinstance(n, np.ndarray):
        return primes_through(n.max()).searchsorted(n, side="right")
    if n >= SIEVE_LIMIT:
        raise OutOfReach("past the table of primes")
    return int(primes_through(n).searchsorted(n, side="right"))


@lru_cache(maxsize=1 << 15)  # mutants ask many classics about the same numbers
def _factors_of_word(n: int) -> tuple[tuple[int, int], ...]:
    return tuple(sorted((int(p), e) for p, e in fmpz(n).factor()))


def factor(n: Whole) -> list[tuple[Whole, Whole]]:
    """Primes and their exponents, ascending. In an array, a number that has run out gives 2^0."""
    if isinstance(n, np.ndarray):
        return [(p[n], e[n]) for p, e in _factor_table(_size_for(n.max()))]
    if n.bit_length() <= 64:
        return list(_factors_of_word(n))
    if n.bit_length() > FACTORING_BITS:
        raise OutOfReach("too large to factor")
    exponents: dict[int, int] = {}
    for part, power in fmpz(n).factor_smooth(20):
        if part.bit_length() > 64 and not part.is_probable_prime():
            raise OutOfReach("too hard to factor")
        for p, e in part.factor() if part.bit_length() <= 64 else [(part, 1)]:
            exponents[int(p)] = exponents.get(int(p), 0) + e * power
    return sorted(exponents.items())


@cache
def _factor_table(size: int) -> list[tuple[np.ndarray, np.ndarray]]:
    least = np.arange(size)
    for small in range(math.isqrt(size), 1, -1):
        least[small * small :: small] = small
    least[:2] = 2
    rest = np.maximum(np.arange(size), 1)
    layers = []
    while (rest > 1).any():
        p, e = least[rest], np.zeros(size, dtype=np.int64)
        while (divisible := rest % p == 0).any():
            e += divisible
            rest = np.where(divisible, rest // p, rest)
        layers.append((p, e))
    return layers


def prefixes(n: Whole, base: int) -> list[Whole]:
    """n, then n without its last digit, and so on. In an array, a number that has run out gives 0."""
    is_array = isinstance(n, np.ndarray)
    found = []
    while n.any() if is_array else n > 0:
        found.append(n)
        n = n // base
    return found


def gcd(a: Whole, b: Whole) -> Whole:
    return np.gcd(a, b) if isinstance(a, np.ndarray) or isinstance(b, np.ndarray) else math.gcd(a, b)


def isqrt(n: Whole) -> Whole:
    return np.sqrt(n).astype(np.int64) if isinstance(n, np.ndarray) else math.isqrt(n)


def largest(values: list[Whole]) -> Whole:
    """The maximum of numbers that are not negative, or 0 of none."""
    return np.max(values, axis=0) if values and isinstance(values[0], np.ndarray) else max(values, default=0)
