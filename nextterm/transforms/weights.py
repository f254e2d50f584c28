"""Multiplying by, dividing by and adding a simple function of the position: n, n! or c^n."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, count, islice, repeat
from math import factorial
from operator import mul

from nextterm.core import Language, Terms
from nextterm.transforms.base import (
    Stepwise,
    all_or_none,
    bracketed,
    exact_quotient,
    expression_in,
    shifted,
    while_known,
)
from nextterm.transforms.values import primes_below

# The total size of n! and c^n grows with the square of the number of terms.
MAX_TERMS = 2_000


class Weight(ABC):
    """A function of the position, which is 0 for the first term."""

    @abstractmethod
    def values(self, position: int) -> Iterator[int]:
        """Its values from `position` on."""

    @abstractmethod
    def text(self, offset: int) -> str:
        """In OEIS notation, which PARI reads too."""

    def python(self, offset: int) -> str:
        return self.text(offset).replace("^", "**")


@dataclass(frozen=True)
class Position(Weight):
    """start, start + 1, ..."""

    start: int = 1

    def values(self, position: int) -> Iterator[int]:
        return count(self.start + position)

    def text(self, offset: int) -> str:
        return bracketed(shifted(self.start - offset))


@dataclass(frozen=True)
class Factorial(Weight):
    """start!, (start + 1)!, ..."""

    start: int = 0

    def values(self, position: int) -> Iterator[int]:
        first = self.start + position
        return accumulate(count(first + 1), mul, initial=factorial(first))

    def text(self, offset: int) -> str:
        return f"{bracketed(shifted(self.start - offset))}!"

    def python(self, offset: int) -> str:
        return f"factorial({shifted(self.start - offset)})"


@dataclass(frozen=True)
class Power(Weight):
    """base^start, base^(start + 1), ..."""

    base: int = 2
    start: int = 0

    def values(self, position: int) -> Iterator[int]:
        return accumulate(repeat(self.base), mul, initial=self.base ** (self.start + position))

    def text(self, offset: int) -> str:
        return f"{bracketed(str(self.base))}^{bracketed(shifted(self.start - offset))}"


@dataclass(frozen=True)
class Monomial(Weight):
    """start^degree, (start + 1)^degree, ..."""

    degree: int = 2
    start: int = 1

    def values(self, position: int) -> Iterator[int]:
        return map(pow, count(self.start + position), repeat(self.degree))

    def text(self, offset: int) -> str:
        return f"{bracketed(shifted(self.start - offset))}^{self.degree}"


@dataclass(frozen=True)
class Primes(Weight):
    """2, 3, 5, ..."""

    def values(self, position: int) -> Iterator[int]:
        return islice(primes_below(1 << 17), position, None)

    def text(self, offset: int) -> str:
        return f"prime({shifted(1 - offset)})"

    def python(self, offset: int) -> str:
        index = bracketed(shifted(1 - offset))
        candidates = f"range(2, 3 * {index} * {index}.bit_length())"
        return f"[p for p in {candidates} if all(p % d for d in range(2, p))][{index} - 1]"


@dataclass(frozen=True)
class _Weighted(Stepwise):
    weight: Weight

    def _code(self, language: Language, offset: int, python: str, pari: str) -> str | None:
        weight = self.weight
        imports = "factorial" if isinstance(weight, Factorial) else ""
        return expression_in(language, python + weight.python(offset), pari + weight.text(offset), imports)


@dataclass(frozen=True)
class Times(_Weighted):
    def apply(self, terms: Terms) -> Terms | None:
        if not 0 < len(terms) <= MAX_TERMS or 0 in islice(self.weight.values(0), len(terms)):
            return None
        return tuple(map(mul, terms, self.weight.values(0)))

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return while_known(map(exact_quotient, continuation, self.weight.values(len(terms))))

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = {self.weight.text(offset)}*a(n)"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        return self._code(language, offset, "b(n) // ", "b(n)/")


@dataclass(frozen=True)
class Over(_Weighted):
    """Applies where the weight divides each term."""

    def apply(self, terms: Terms) -> Terms | None:
        if not 0 < len(terms) <= MAX_TERMS:
            return None
        return all_or_none(map(exact_quotient, terms, self.weight.values(0)), len(terms))

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return map(mul, continuation, self.weight.values(len(terms)))

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = a(n)/{self.weight.text(offset)}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        return self._code(language, offset, "b(n) * ", "b(n)*")


@dataclass(frozen=True)
class Plus(_Weighted):
    """Adds `factor` times the weight."""

    factor: int = 1

    def apply(self, terms: Terms) -> Terms | None:
        if len(terms) > MAX_TERMS:
            return None
        return (
            tuple(term + self.factor * weight for term, weight in zip(terms, self.weight.values(0))) or None
        )

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        weights = self.weight.values(len(terms))
        return (term - self.factor * weight for term, weight in zip(continuation, weights))

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = a(n){_addend(self.factor)}{self.weight.text(offset)}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        start = f"b(n){_addend(-self.factor)}"
        return self._code(language, offset, start, start)


def _addend(factor: int) -> str:
    return (" + " if factor > 0 else " - ") + ("" if abs(factor) == 1 else f"{abs(factor)}*")
