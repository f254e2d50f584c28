"""Programs that keep a term as the user gave it, although their rule has another there."""

from collections.abc import Iterable
from dataclasses import dataclass

from nextterm.core import Language, Rule, Terms
from nextterm.rules.derived import Derived
from nextterm.rules.notation import number
from nextterm.transforms.base import Stepwise, expression_in

_COMMENTS = {"python": "#", "pari": "\\\\", "loda": ";"}


@dataclass(frozen=True)
class _Mended(Stepwise):
    place: int
    given: int
    expected: int

    def apply(self, terms: Terms) -> Terms | None:
        return (*terms[: self.place], self.expected, *terms[self.place + 1 :])

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return continuation

    def describe(self, offset: int = 0) -> str:
        return f"a({offset + self.place}) is kept as given; the rule has {number(self.expected)} there."

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        test = f"n == {offset + self.place}"
        return expression_in(language, f"{self.given} if {test} else b(n)", f"if({test}, {self.given}, b(n))")


def code_with_exception(
    rule: Rule, place: int, given: int, expected: int, language: Language, offset: int
) -> str | None:
    """`place` counts the terms from 0."""
    mended = _Mended(place, given, expected)
    code = Derived(mended, (), rule).code(language, offset)
    return code and f"{_COMMENTS[language]} {mended.describe(offset)}\n{code}"
