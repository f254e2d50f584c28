"""Transforms that keep some of the terms, or drop their signs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import gcd
from operator import mul

from nextterm.core import Language, Terms
from nextterm.transforms.base import Stepwise, Transform, bracketed, expression_in, shifted


@dataclass(frozen=True)
class Drop(Stepwise):
    """Leaves out the first `count` terms. The others keep their indices."""

    count: int

    def apply(self, terms: Terms) -> Terms | None:
        return terms[self.count :] or None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return continuation

    def image_offset(self, offset: int) -> int:
        return offset + self.count

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = a(n) for n >= {offset + self.count}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        head, start = list(terms[: self.count]), offset + self.count
        python = f"{head}[{shifted(-offset)}] if n < {start} else b(n)"
        return expression_in(language, python, f"if(n < {start}, {head}[{shifted(1 - offset)}], b(n))")


@dataclass(frozen=True)
class Section(Stepwise):
    """terms[start::step]. It restores at most one term; `Interleaved` joins rules for all sections."""

    step: int
    start: int

    @classmethod
    def holding_next(cls, terms: Terms, step: int) -> Section:
        return cls(step, len(terms) % step)

    def apply(self, terms: Terms) -> Terms | None:
        return terms[self.start :: self.step] or None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        return islice(continuation, int((len(terms) - self.start) % self.step == 0))

    def image_offset(self, offset: int) -> int:
        return 0

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = a({shifted(offset + self.start, f'{self.step}*n')})"


@dataclass(frozen=True)
class Spaced(Section):
    """terms[start::step], where all other terms are zero."""

    @classmethod
    def of(cls, terms: Terms) -> Spaced | None:
        """The widest spacing that the terms have, if three or more of them show it."""
        places = [place for place, term in enumerate(terms) if term]
        step = gcd(*(place - places[0] for place in places))
        return cls(step, places[0] % step) if step > 1 and len(places) > 2 else None

    def apply(self, terms: Terms) -> Terms | None:
        kept = terms[self.start :: self.step]
        return kept if kept and len(terms) - terms.count(0) == len(kept) - kept.count(0) else None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        yield from [0] * ((self.start - len(terms)) % self.step)
        for term in continuation:
            yield from [term] + [0] * (self.step - 1)

    def describe(self, offset: int = 0) -> str:
        return f"{super().describe(offset)} and all other terms 0"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        position = bracketed(shifted(-offset - self.start))
        python = f"0 if {position} % {self.step} else b({position} // {self.step})"
        return expression_in(language, python, f"if({position}%{self.step}, 0, b({position}/{self.step}))")


@dataclass(frozen=True)
class Signs(Stepwise):
    """Multiplies the terms by a repeating `pattern` of 1 and -1."""

    pattern: tuple[int, ...] = (1, -1)

    @classmethod
    def of(cls, terms: Terms, longest: int = 12) -> Signs | None:
        """The pattern that gives absolute values, if a term is negative and the signs repeat."""
        if min(terms, default=0) >= 0:
            return None
        for period in range(1, min(longest, len(terms) // 2) + 1):
            classes = [terms[start::period] for start in range(period)]
            if all(min(members) >= 0 or max(members) <= 0 for members in classes):
                return cls(tuple(-1 if min(members) < 0 else 1 for members in classes))
        return None

    def apply(self, terms: Terms) -> Terms | None:
        return tuple(map(mul, terms, cycle(self.pattern))) or None

    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        period = len(self.pattern)
        return (term * self.pattern[place % period] for place, term in enumerate(continuation, len(terms)))

    def describe(self, offset: int = 0) -> str:
        if self.pattern == (-1,):
            return "b(n) = -a(n)"
        if self.pattern in ((1, -1), (-1, 1)):
            return f"b(n) = (-1)^{bracketed(shifted((offset + (self.pattern[0] < 0)) % 2))}*a(n)"
        signs = "".join("+" if sign > 0 else "-" for sign in self.pattern)
        return f"b(n) = a(n) times the repeating signs {signs}"

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        signs, position = list(self.pattern), bracketed(shifted(-offset))
        python = f"{signs}[{position} % {len(signs)}] * b(n)"
        return expression_in(language, python, f"{signs}[{position}%{len(signs)}+1]*b(n)")


@dataclass(frozen=True)
class Absolute(Transform):
    """For signs that do not repeat. It restores one term, and guesses that its sign is that of a(n-2)."""

    def apply(self, terms: Terms) -> Terms | None:
        return tuple(map(abs, terms)) if len(terms) > 1 else None

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        return [-size if terms[-2] < 0 else size for size in continuation[:1] if size >= 0]

    def describe(self, offset: int = 0) -> str:
        return "b(n) = |a(n)| and the next sign that of a(n-2)"
