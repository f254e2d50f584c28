"""Transforms that change each term by one function of its value."""

from abc import abstractmethod
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import compress
from math import gcd, isqrt, log

from nextterm.core import Language, Terms
from nextterm.transforms.base import (
    MAX_BITS,
    Stepwise,
    all_or_none,
    definition,
    exact_quotient,
    expression_in,
    while_known,
)

_PRIME_LIMITS = (1 << 12, 1 << 17, 1 << 21)
_MAX_REBASED_BITS = 1_024


class _Termwise(Stepwise):
    @abstractmethod
    def forward(self, term: int) -> int | None: ...

    @abstractmethod
    def backward(self, image: int) -> int | None: ...

    def apply(self, terms: Terms) -> Terms | None:
        # The last term is the likeliest to refuse.
        if not terms or self.forward(terms[-1]) is None:
            return None
        return all_or_none(map(self.forward, terms), len(terms))

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return while_known(map(self.backward, continuation))


@dataclass(frozen=True)
class Affine(_Termwise):
    """a(n) = scale*b(n) + shift."""

    scale: int = 1
    shift: int = 0

    def forward(self, term: int) -> int | None:
        return exact_quotient(term - self.shift, self.scale)

    def backward(self, image: int) -> int | None:
        return self.scale * image + self.shift

    def describe(self, offset: int = 0) -> str:
        moved = f"a(n){_plus(-self.shift)}"
        if self.scale == 1:
            return f"b(n) = {moved}"
        divisor = self.scale if self.scale > 0 else f"({self.scale})"
        return f"b(n) = ({moved})/{divisor}" if self.shift else f"b(n) = a(n)/{divisor}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        text = f"{self.scale}*b(n){_plus(self.shift)}"
        return expression_in(language, text, text)


def _plus(number: int) -> str:
    return f" {'+' if number > 0 else '-'} {abs(number)}" if number else ""


def normal_form(terms: Terms) -> tuple[Terms, Affine]:
    """The image that all affine copies of `terms` share, and the transform that gives it.

    It starts with 0, its terms have no common factor, and its first other term is positive.

    >>> normal_form((7, 1, -8))
    ((0, 2, 5), Affine(scale=-3, shift=7))
    """
    moved = [term - terms[0] for term in terms]
    scale = gcd(*moved) or 1
    if next(filter(None, moved), 0) < 0:
        scale = -scale
    return tuple(moved if scale == 1 else [term // scale for term in moved]), Affine(scale, terms[0])


@dataclass(frozen=True)
class Rebase(_Termwise):
    """Reads the base-`written` digits of a term in base `read`. Rebase(10, 2) takes 101 to 5."""

    written: int = 10
    read: int = 2

    def forward(self, term: int) -> int | None:
        return _rebased(term, self.written, self.read)

    def backward(self, image: int) -> int | None:
        return _rebased(image, self.read, self.written)

    def describe(self, offset: int = 0) -> str:
        if self.read == 10:
            return f"b(n) = a(n) written in base {self.written}"
        return f"b(n) = the base-{self.written} digits of a(n) read in base {self.read}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        digit = f"m // {self.read}**k % {self.read}"
        python = f"m = b(n)\nreturn sum({digit} * {self.written}**k for k in range(m.bit_length()))"
        return {"python": python, "pari": f"fromdigits(digits(b(n), {self.read}), {self.written})"}.get(
            language
        )


def _rebased(number: int, written: int, read: int) -> int | None:
    if number < 0 or number.bit_length() > _MAX_REBASED_BITS:
        return None
    result, place = 0, 1
    while number:
        number, digit = divmod(number, written)
        if digit >= read:
            return None
        result += digit * place
        place *= read
    return result


@cache
def primes_below(limit: int) -> list[int]:
    odd_is_prime = bytearray([0]) + bytearray([1]) * (limit // 2 - 1)
    for factor in range(3, isqrt(limit) + 1, 2):
        if odd_is_prime[factor // 2]:
            multiples = range(factor * factor // 2, limit // 2, factor)
            odd_is_prime[multiples.start :: factor] = bytes(len(multiples))
    return [2, *compress(range(1, limit, 2), odd_is_prime)]


def _prime_index(number: int) -> int | None:
    for limit in _PRIME_LIMITS:
        if number < limit and (number % 2 or number == 2):
            primes = primes_below(limit)
            place = bisect_left(primes, number)
            return place + 1 if primes[place : place + 1] == [number] else None
    return None


def _nth_prime(index: int) -> int | None:
    if 0 < index < _PRIME_LIMITS[-1] // 13:
        for limit in _PRIME_LIMITS:
            if index <= len(primes := primes_below(limit)):
                return primes[index - 1]
    return None


_PYTHON_PRIME_TEST = "all(p % d for d in range(2, isqrt(p) + 1))"


@dataclass(frozen=True)
class PrimeIndex(_Termwise):
    """Applies to primes below 2^21."""

    def forward(self, term: int) -> int | None:
        return _prime_index(term)

    def backward(self, image: int) -> int | None:
        return _nth_prime(image)

    def describe(self, offset: int = 0) -> str:
        return "b(n) = primepi(a(n))"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        return "prime(b(n))" if language == "pari" else None

    def inverse_program(self, language: Language, terms: Terms, offset: int) -> str | None:
        if language != "python":
            return super().inverse_program(language, terms, offset)
        body = (
            "from math import isqrt\np, index = b_primes[-1], b(n)\nwhile len(b_primes) < index:\n"
            f"    p += 1\n    if {_PYTHON_PRIME_TEST}:\n        b_primes.append(p)\nreturn b_primes[index - 1]"
        )
        return definition(language, body, b_primes=[2])


@dataclass(frozen=True)
class NthPrime(_Termwise):
    """Applies to the indices of primes below 2^21."""

    def forward(self, term: int) -> int | None:
        return _nth_prime(term)

    def backward(self, image: int) -> int | None:
        return _prime_index(image)

    def describe(self, offset: int = 0) -> str:
        return "b(n) = prime(a(n))"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        python = f"sum({_PYTHON_PRIME_TEST} for p in range(2, b(n) + 1))"
        return expression_in(language, python, "primepi(b(n))", imports="isqrt")


@dataclass(frozen=True)
class Roots(_Termwise):
    """Applies where factor*a(n) + shift is a square. Roots(8, 1) applies to triangular numbers."""

    factor: int = 1
    shift: int = 0

    def forward(self, term: int) -> int | None:
        square = self.factor * term + self.shift
        if square < 0 or square.bit_length() > MAX_BITS:
            return None
        root = isqrt(square)
        return root if root * root == square else None

    def backward(self, image: int) -> int | None:
        return exact_quotient(image * image - self.shift, self.factor) if image >= 0 else None

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = sqrt({'' if self.factor == 1 else f'{self.factor}*'}a(n){_plus(self.shift)})"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        python, pari = f"b(n) ** 2{_plus(-self.shift)}", f"b(n)^2{_plus(-self.shift)}"
        if self.factor != 1:
            python, pari = f"({python}) // {self.factor}", f"({pari})/{self.factor}"
        return expression_in(language, python, pari)


@dataclass(frozen=True)
class Exponents(_Termwise):
    """Applies where each term is a power of `base`, plus `shift`."""

    base: int = 2
    shift: int = 0

    def forward(self, term: int) -> int | None:
        if term <= self.shift:
            return None
        exponent = round(log(term - self.shift, self.base))
        return exponent if self.backward(exponent) == term else None

    def backward(self, image: int) -> int | None:
        return self.base**image + self.shift if 0 <= image <= MAX_BITS / log(self.base, 2) else None

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = log_{self.base}(a(n){_plus(-self.shift)})"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        shift = _plus(self.shift)
        return expression_in(language, f"{self.base} ** b(n){shift}", f"{self.base}^b(n){shift}")
