"""Transforms in which each term of the image depends on all earlier terms."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice
from operator import add, mul, sub
from typing import ClassVar

from flint import fmpz_poly

from nextterm.core import Language, Terms
from nextterm.streams import Extensible, growing_counts
from nextterm.transforms.base import Transform, cumulative, definition, expression_in, shifted

# Their work grows with the square of the number of terms.
MAX_TERMS = 1_000
MAX_SERIES_BITS = 200_000
_SHORT_SERIES = 64


class Convolution(Transform):
    first_index: ClassVar[int] = 1
    longest: ClassVar[int] = MAX_TERMS

    @abstractmethod
    def forward(self, terms: Sequence[int], /) -> list[int]: ...

    @abstractmethod
    def backward(self, image: Sequence[int], /) -> list[int]: ...

    def apply(self, terms: Terms) -> Terms | None:
        image = self.forward(terms) if 0 < len(terms) <= self.longest else []
        return tuple(image) if image and len(image) == len(terms) else None

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        image = self.apply(terms)
        return self.backward([*image, *continuation[: self.longest]])[len(terms) :] if image else []

    def far_backward(self, image: Sequence[int]) -> Iterable[int]:
        """As `backward`, for an image of any length."""
        return self.backward(image)

    def restoring(self, terms: Terms, image: Extensible[int], count: int) -> Iterator[int]:
        known, given = self.apply(terms), len(terms)
        for asked in growing_counts(count) if known else ():
            for term in islice(self.far_backward([*(known or ()), *image.extend(asked)]), given, None):
                given += 1
                yield term
            if given < len(terms) + asked:
                return

    def image_offset(self, offset: int) -> int:
        return self.first_index

    def _original(self, offset: int, variable: str) -> str:
        """The term of a that the transform knows by the index `variable`."""
        return f"a({shifted(offset - self.first_index, variable)})"

    def _index(self, offset: int) -> str:
        """The index by which the transform knows a(n)."""
        return shifted(self.first_index - offset)


def _divisor_sums(terms: Sequence[int]) -> list[int]:
    sums = list(terms)
    for divisor in range(1, len(terms) // 2 + 1):
        for multiple in range(2 * divisor - 1, len(terms), divisor):
            sums[multiple] += terms[divisor - 1]
    return sums


def _moebius(sums: Sequence[int]) -> list[int]:
    terms = list(sums)
    for divisor in range(1, len(terms) // 2 + 1):
        for multiple in range(2 * divisor - 1, len(terms), divisor):
            terms[multiple] -= terms[divisor - 1]
    return terms


def _euler_series(exponents: Sequence[int]) -> Iterator[int]:
    """By n*a(n) = Sum_{k>=1} sums(k)*a(n-k), where each half passes its share to the next by one product."""
    sums = _divisor_sums([index * exponent for index, exponent in enumerate(exponents, 1)])
    series, shares = [1], [0] * (len(exponents) + 1)

    def between(low: int, high: int) -> Iterator[int]:
        if high - low <= _SHORT_SERIES:
            for n in range(len(series), high):
                series.append((shares[n] + sum(map(mul, sums, reversed(series[low:])))) // n)
                yield series[-1]
            return
        middle = (low + high) // 2
        yield from between(low, middle)
        product = fmpz_poly(series[low:]).mul_low(fmpz_poly([0, *sums[: high - low]]), high - low)
        for n in range(middle, high):
            shares[n] += int(product[n - low])
        yield from between(middle, high)

    return between(0, len(shares))


def _euler(exponents: Sequence[int]) -> list[int]:
    """Stops early where the terms grow too large."""
    series = []
    for index, term in enumerate(_euler_series(exponents), 1):
        series.append(term)
        if term.bit_length() * index > MAX_SERIES_BITS:
            break
    return series


def _inverse_euler(series: Sequence[int]) -> list[int]:
    """Stops early where the terms grow too large."""
    sums: list[int] = []
    for index, term in enumerate(series, 1):
        sums.append(index * term - sum(map(mul, series, reversed(sums))))
        if max(sums[-1].bit_length(), term.bit_length()) * index > MAX_SERIES_BITS:
            break
    return [total // index for index, total in enumerate(_moebius(sums), 1)]


@dataclass(frozen=True)
class Moebius(Convolution):
    """The first term counts as that of index 1."""

    forward, backward = staticmethod(_moebius), staticmethod(_divisor_sums)

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = Sum_{{d|n}} mu(n/d)*{self._original(offset, 'd')}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        index = self._index(offset)
        python = f"sum(b(d) for d in range(1, {index} + 1) if ({index}) % d == 0)"
        return expression_in(language, python, f"sumdiv({index}, d, b(d))")


_PYTHON_MOEBIUS = """\
for d in range(1, m + 1):
    for multiple in range(2 * d, m + 1, d):
        sums[multiple] -= sums[d]
"""


@dataclass(frozen=True)
class DivisorSums(Convolution):
    """The inverse of `Moebius`."""

    forward, backward = staticmethod(_divisor_sums), staticmethod(_moebius)

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = Sum_{{d|n}} {self._original(offset, 'd')}"

    def inverse_program(self, language: Language, terms: Terms, offset: int) -> str | None:
        if language == "pari":
            return definition(language, f"my(m = {self._index(offset)}); sumdiv(m, d, moebius(m/d)*b(d))")
        python = "b_found.append(b(m) - sum(b_found[d - 1] for d in range(1, m // 2 + 1) if m % d == 0))"
        return cumulative(language, [], offset, python, "")


@dataclass(frozen=True)
class Euler(Convolution):
    """From the exponents of a product to its coefficients, without the leading 1."""

    forward, backward = staticmethod(_euler), staticmethod(_inverse_euler)

    def describe(self, offset: int = 0) -> str:
        return f"1 + Sum_{{n>=1}} b(n)*x^n = Product_{{k>=1}} 1/(1-x^k)^{self._original(offset, 'k')}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        python = (
            f"m = {self._index(offset)}\nseries, sums = [1] + [b(k) for k in range(1, m + 1)], [0]\n"
            "for k in range(1, m + 1):\n"
            "    sums.append(k * series[k] - sum(sums[j] * series[k - j] for j in range(1, k)))\n"
            f"{_PYTHON_MOEBIUS}return sums[m] // m"
        )
        pari = (
            f"my(m = {self._index(offset)}, s = log(1 + sum(k=1, m, b(k)*'x^k) + O('x^(m+1)))); "
            "sumdiv(m, d, moebius(m/d)*d*polcoef(s, d))/m"
        )
        return {"python": python, "pari": pari}.get(language)


@dataclass(frozen=True)
class InverseEuler(Convolution):
    """From coefficients to the exponents of their product. Chain it after Drop(1) to skip a leading 1."""

    forward, backward = staticmethod(_inverse_euler), staticmethod(_euler)

    def far_backward(self, image: Sequence[int]) -> Iterable[int]:
        return _euler_series(image)

    def describe(self, offset: int = 0) -> str:
        return f"Product_{{k>=1}} 1/(1-x^k)^b(k) = 1 + Sum_{{n>=1}} {self._original(offset, 'n')}*x^n"

    def inverse_program(self, language: Language, terms: Terms, offset: int) -> str | None:
        python = (
            "b_sums.append(sum(d * b(d) for d in range(1, m + 1) if m % d == 0))\n"
            "b_found.append((b_sums[-1] + sum(x * y for x, y in zip(b_sums, reversed(b_found)))) // m)"
        )
        pari = (
            "listput(~b_sums, sumdiv(m, d, d*b(d))); "
            "listput(~b_found, (b_sums[m] + sum(k=1, m-1, b_sums[k]*b_found[m-k]))/m)"
        )
        return cumulative(language, [], offset, python, pari, b_sums=[])


@dataclass(frozen=True)
class Binomial(Convolution):
    """The binomial transform, or with `sign` -1 its inverse. The first term counts as that of index 0."""

    first_index: ClassVar[int] = 0
    sign: int = 1

    def forward(self, terms: Sequence[int]) -> list[int]:
        return _binomial(terms, self.sign)

    def backward(self, image: Sequence[int]) -> list[int]:
        return _binomial(image, -self.sign)

    def far_backward(self, image: Sequence[int]) -> Iterable[int]:
        """The series B(x/(1 + sign*x))/(1 + sign*x), by one shift of the reversed polynomial."""
        length = len(image)
        shifted_image = fmpz_poly(list(image[::-1]))(fmpz_poly([self.sign, 1]))
        numerator = fmpz_poly([shifted_image[length - 1 - k] for k in range(length)])
        reciprocal = accumulate(
            range(1, length), lambda c, k: -self.sign * c * (length + k - 1) // k, initial=1
        )
        series = numerator.mul_low(fmpz_poly(list(reciprocal)), length)
        return (int(series[k]) for k in range(length))

    def describe(self, offset: int = 0) -> str:
        sign = "" if self.sign > 0 else "(-1)^(n-k)*"
        return f"b(n) = Sum_{{k=0..n}} {sign}binomial(n,k)*{self._original(offset, 'k')}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        index = self._index(offset)
        python = f"sum(({-self.sign}) ** ({index} - k) * comb({index}, k) * b(k) for k in range({index} + 1))"
        pari = f"sum(k=0, {index}, ({-self.sign})^({index}-k)*binomial({index}, k)*b(k))"
        return expression_in(language, python, pari, imports="comb")

    def inverse_program(self, language: Language, terms: Terms, offset: int) -> str | None:
        index, sign = self._index(offset), "-" * (self.sign > 0)
        python = (
            f"m = {index}\nb_image.extend(map(b, range(len(b_image), m + 1)))\ntotal, weight = 0, 1\n"
            "for k in range(m + 1):\n    total += weight * b_image[m - k]\n"
            f"    weight = {sign}weight * (m - k) // (k + 1)\nreturn total"
        )
        pari = (
            f"my(m = {index}, weight = 1); for(k = #b_image, m, listput(~b_image, b(k))); "
            f"sum(k=0, m, if(k, weight = {sign}weight*(m-k+1)/k); weight*b_image[m-k+1])"
        )
        body = {"python": python, "pari": pari}.get(language)
        return body and definition(language, body, b_image=[])


def _binomial(terms: Sequence[int], sign: int) -> list[int]:
    combine, row, image = add if sign > 0 else sub, terms, []
    while row:
        image.append(row[0])
        row = list(map(combine, row[1:], row))
    return image
