"""Terms may have more digits than the 4,300 that Python converts between integers and text by default."""

from __future__ import annotations

import sys
import threading
from collections.abc import Callable
from fractions import Fraction
from functools import wraps
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from flint import fmpq


class _Depth(threading.local):
    blocks = 0


class _AnyDigits:
    """Lifts the limit for a `with` block or a decorated function. A generator needs the block.

    The limit belongs to the whole process, so the last thread to leave puts it back.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, 0
        self._depth = _Depth()

    def __call__[**Arguments, Result](
        self, function: Callable[Arguments, Result]
    ) -> Callable[Arguments, Result]:
        @wraps(function)
        def lifted(*args: Arguments.args, **options: Arguments.kwargs) -> Result:
            if self._depth.blocks:  # inner loops call the classics, where the lock would show
                return function(*args, **options)
            with self:
                return function(*args, **options)

        return lifted

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = sys.get_int_max_str_digits()
                sys.set_int_max_str_digits(0)
            self._users += 1
        self._depth.blocks += 1

    def __exit__(self, *_: object) -> None:
        self._depth.blocks -= 1
        with self._lock:
            self._users -= 1
            if not self._users:
                sys.set_int_max_str_digits(self._limit)


any_digits = _AnyDigits()


def with_any_digits[Kind: type](kind: Kind, *methods: str) -> Kind:
    """Decorates the class's own `methods`, and its repr. Put it above `dataclass`, which writes that."""
    for name in vars(kind).keys() & {"__repr__", *methods}:
        setattr(kind, name, any_digits(vars(kind)[name]))
    return kind


_SHORT_BITS = 2_000  # Python writes these quickly, and under the least limit that it allows


def in_decimal(number: int | Fraction) -> str:
    """As `str`, but under any limit, and many times faster for a long number.

    >>> len(in_decimal(10**5000))
    5001
    """
    if number.denominator != 1:
        return f"{in_decimal(number.numerator)}/{in_decimal(number.denominator)}"
    if (whole := number.numerator).bit_length() < _SHORT_BITS:
        return str(whole)
    from flint import fmpz

    return str(fmpz(whole))


class LowestTerms(NamedTuple):
    """`Fraction` takes this as it is. Given two integers, or a pickle, it reduces them in quadratic time."""

    numerator: int
    denominator: int

    def as_integer_ratio(self) -> tuple[int, int]:
        return self.numerator, self.denominator


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(LowestTerms(int(value.p), int(value.q)))  # type: ignore[call-overload]


def quotient(numerator: int, denominator: int) -> Fraction:
    """As `Fraction`, but many times faster for long numbers."""
    if denominator.bit_length() < _SHORT_BITS:
        return Fraction(numerator, denominator)
    from flint import fmpq

    return as_fraction(fmpq(numerator, denominator))
