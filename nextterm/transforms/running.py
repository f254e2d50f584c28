"""Transforms that combine neighbouring terms."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, chain, islice, pairwise
from operator import add, mul, sub

from nextterm.core import Language, Terms
from nextterm.transforms.base import (
    Stepwise,
    all_or_none,
    cumulative,
    exact_quotient,
    expression_in,
    shifted,
)


def _running(language: Language, first: Terms, offset: int, sign: str) -> str | None:
    """The program that joins each term of the image to the term that is len(first) places back."""
    lag = len(first)
    image = f"b({shifted(offset - 1 - lag, 'm')})"
    python = f"b_found.append(b_found[-{lag}] {sign} {image})"
    return cumulative(language, first, offset, python, f"listput(~b_found, b_found[m-{lag}] {sign} {image})")


@dataclass(frozen=True)
class Differences(Stepwise):
    """Differences of terms that are `lag` apart."""

    lag: int = 1

    def apply(self, terms: Terms) -> Terms | None:
        return tuple(map(sub, terms[self.lag :], terms)) or None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        last = deque(terms[-self.lag :], self.lag)
        for difference in continuation:
            last.append(last[0] + difference)
            yield last[-1]

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = a(n+{self.lag}) - a(n)"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        if self.lag == 1:
            python = f"{terms[0]} + sum(b(k) for k in range({offset}, n))"
            return expression_in(language, python, f"{terms[0]} + sum(k={offset}, n-1, b(k))")
        lag, head, position = self.lag, list(terms[: self.lag]), f"({shifted(-offset)})"
        python = f"{head}[{position} % {lag}] + sum(b(k) for k in range(n - {lag}, {offset - 1}, -{lag}))"
        pari = f"{head}[{position}%{lag}+1] + sum(k=1, {position}\\{lag}, b(n-{lag}*k))"
        return expression_in(language, python, pari)

    def inverse_program(self, language: Language, terms: Terms, offset: int) -> str | None:
        return _running(language, terms[: self.lag], offset, "+")


@dataclass(frozen=True)
class PairSums(Stepwise):
    def apply(self, terms: Terms) -> Terms | None:
        return tuple(map(add, terms[1:], terms)) or None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return islice(accumulate(continuation, lambda last, total: total - last, initial=terms[-1]), 1, None)

    def describe(self, offset: int = 0) -> str:
        return "b(n) = a(n+1) + a(n)"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        position = shifted(-offset)
        python = (
            f"(-1) ** ({position}) * {terms[0]} + sum((-1) ** (n - 1 - k) * b(k) for k in range({offset}, n))"
        )
        pari = f"(-1)^({position})*({terms[0]}) + sum(k={offset}, n-1, (-1)^(n-1-k)*b(k))"
        return expression_in(language, python, pari)


@dataclass(frozen=True)
class PartialSums(Stepwise):
    def apply(self, terms: Terms) -> Terms | None:
        return tuple(accumulate(terms)) or None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return (after - before for before, after in pairwise(chain([sum(terms)], continuation)))

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = Sum_{{k={offset}..n}} a(k)"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        python = f"b(n) - b(n - 1) if n > {offset} else b(n)"
        return expression_in(language, python, f"b(n) - if(n > {offset}, b(n-1))")


@dataclass(frozen=True)
class Ratios(Stepwise):
    """Applies where each term divides the next."""

    def apply(self, terms: Terms) -> Terms | None:
        return all_or_none(map(exact_quotient, terms[1:], terms), len(terms) - 1) or None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return islice(accumulate(continuation, mul, initial=terms[-1]), 1, None)

    def describe(self, offset: int = 0) -> str:
        return "b(n) = a(n+1)/a(n)"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        python = f"{terms[0]} * prod(b(k) for k in range({offset}, n))"
        return expression_in(language, python, f"{terms[0]} * prod(k={offset}, n-1, b(k))", imports="prod")

    def inverse_program(self, language: Language, terms: Terms, offset: int) -> str | None:
        return _running(language, terms[:1], offset, "*")
