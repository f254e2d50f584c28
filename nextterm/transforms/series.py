"""Operations on the generating function of a sequence whose first term is 1. The image starts with 1 too."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import comb
from operator import mul
from typing import ClassVar

from nextterm.core import Language, Terms
from nextterm.transforms.base import exact_quotient
from nextterm.transforms.convolutions import MAX_SERIES_BITS, Convolution


class _Series(Convolution):
    first_index: ClassVar[int] = 0

    @abstractmethod
    def following(self, terms: Sequence[int], image: list[int], /) -> int | None:
        """The next term of an unfinished image."""

    @abstractmethod
    def preceding(self, image: Sequence[int], terms: list[int], /) -> int | None:
        """The next term of an unfinished original."""

    def forward(self, terms: Sequence[int]) -> list[int]:
        return _unrolled(self.following, terms)

    def backward(self, image: Sequence[int]) -> list[int]:
        return _unrolled(self.preceding, image)


def _unrolled(step: Callable[[Sequence[int], list[int]], int | None], given: Sequence[int]) -> list[int]:
    found = [1] if given[0] == 1 else []
    while 0 < len(found) < len(given) and found[-1].bit_length() * len(found) <= MAX_SERIES_BITS:
        if (term := step(given, found)) is None:
            break
        found.append(term)
    return found


@dataclass(frozen=True)
class Reciprocal(_Series):
    """The reciprocal of the generating function."""

    def following(self, terms: Sequence[int], image: list[int]) -> int | None:
        return -sum(map(mul, terms[1:], reversed(image)))

    preceding = following

    def describe(self, offset: int = 0) -> str:
        return f"Sum_{{n>=0}} b(n)*x^n = 1/Sum_{{n>=0}} {self._original(offset, 'n')}*x^n"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        python = (
            f"m = {self._index(offset)}\nimage, series = [b(k) for k in range(m + 1)], [1]\n"
            "for k in range(1, m + 1):\n"
            "    series.append(-sum(image[j] * series[k - j] for j in range(1, k + 1)))\n"
            "return series[m]"
        )
        pari = f"my(m = {self._index(offset)}); polcoef(1/(sum(k=0, m, b(k)*'x^k) + O('x^(m+1))), m)"
        return {"python": python, "pari": pari}.get(language)


@dataclass(frozen=True)
class SeriesSquare(_Series):
    def following(self, terms: Sequence[int], image: list[int]) -> int | None:
        return sum(map(mul, terms, terms[len(image) :: -1]))

    def preceding(self, image: Sequence[int], terms: list[int]) -> int | None:
        return exact_quotient(image[len(terms)] - sum(map(mul, terms[1:], reversed(terms))), 2)

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = Sum_{{k=0..n}} {self._original(offset, 'k')}*{self._original(offset, 'n-k')}"


@dataclass(frozen=True)
class Logarithm(_Series):
    """n times the coefficients of the logarithm of the generating function."""

    def following(self, terms: Sequence[int], image: list[int]) -> int | None:
        return len(image) * terms[len(image)] - sum(map(mul, terms[1 : len(image)], reversed(image)))

    def preceding(self, image: Sequence[int], terms: list[int]) -> int | None:
        return exact_quotient(sum(map(mul, image[1:], reversed(terms))), len(terms))

    def describe(self, offset: int = 0) -> str:
        return f"Sum_{{n>=1}} b(n)*x^n/n = log(Sum_{{n>=0}} {self._original(offset, 'n')}*x^n), b(0) = 1"


@lru_cache(maxsize=128)
def _binomials(row: int) -> Terms:
    return tuple(comb(row, column) for column in range(row + 1))


@dataclass(frozen=True)
class ExponentialLogarithm(_Series):
    """From the counts of labelled structures to those of the connected ones."""

    longest: ClassVar[int] = 120

    def following(self, terms: Sequence[int], image: list[int]) -> int | None:
        return terms[len(image)] - self._composites(image, terms[: len(image)])

    def preceding(self, image: Sequence[int], terms: list[int]) -> int | None:
        return self._composites(image, terms)

    @staticmethod
    def _composites(image: Sequence[int], terms: Sequence[int]) -> int:
        return sum(map(mul, map(mul, _binomials(len(terms) - 1), image[1:]), reversed(terms)))

    def describe(self, offset: int = 0) -> str:
        return f"Sum_{{n>=0}} b(n)*x^n/n! = 1 + log(Sum_{{n>=0}} {self._original(offset, 'n')}*x^n/n!)"
