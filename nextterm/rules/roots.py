"""A transform for sequences of perfect powers."""

from collections.abc import Iterable
from dataclasses import dataclass

from flint import fmpz

from nextterm.core import Language, Terms
from nextterm.transforms.base import Stepwise, all_or_none, expression_in

PRIME_EXPONENTS = (2, 3, 5, 7, 11, 13)


@dataclass(frozen=True)
class HigherRoots(Stepwise):
    exponent: int

    @classmethod
    def of(cls, terms: Terms) -> HigherRoots | None:
        """The least root that every term has, if some term exceeds 1."""
        roots = map(cls, PRIME_EXPONENTS if min(terms) >= 0 and max(terms) > 1 else ())
        return next((root for root in roots if root.apply(terms[::-1])), None)

    def _root(self, term: int) -> int | None:
        root = fmpz(abs(term)).root(self.exponent)
        return int(root) if root**self.exponent == term else None

    def apply(self, terms: Terms) -> Terms | None:
        return all_or_none(map(self._root, terms), len(terms))

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return (int(fmpz(term) ** self.exponent) for term in continuation)

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = a(n)^(1/{self.exponent})"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        return expression_in(language, f"b(n) ** {self.exponent}", f"b(n)^{self.exponent}")
