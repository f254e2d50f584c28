"""A hit, worked out on the exact terms: what it predicts, how far it really agrees, and its rule."""

from dataclasses import dataclass
from math import gcd

from nextterm.core import Rule, Terms
from nextterm.lookup.index import A_NUMBER, Index
from nextterm.lookup.parts import PARTS
from nextterm.lookup.tokens import WINDOW
from nextterm.transforms.base import exact_quotient, shifted, until_none

LATEST_TERMS = 4
_FEWEST_SHARED = 5


@dataclass(slots=True)
class Match(Rule):
    """`terms` end as source[:place] does, where divisor*term = factor*source term + shift."""

    terms: Terms
    source: Terms
    place: int
    factor: int = 1
    shift: int = 0
    divisor: int = 1

    @classmethod
    def affine(cls, terms: Terms, source: Terms, place: int) -> Match | None:
        """With the map that takes the source's last change to that of the terms, if there is one."""
        last, known = terms[-1], source[place - 1]
        for back in range(2, min(len(terms), place, WINDOW) + 1):
            rise, run = last - terms[-back], known - source[place - back]
            if rise and run:
                common = gcd(rise, run) if run > 0 else -gcd(rise, run)
                factor, divisor = rise // common, run // common
                return cls(terms, source, place, factor, divisor * last - factor * known, divisor)
            if rise or run:
                break
        return None

    @property
    def is_exact(self) -> bool:
        return (self.factor, self.shift, self.divisor) == (1, 0, 1)

    def agreements(self) -> list[bool]:
        """For each term that lies beside one of the source, from the last back, whether they agree."""
        factor, shift, divisor = self.factor, self.shift, self.divisor
        pairs = zip(reversed(self.terms), self.source[self.place - 1 :: -1])
        return [divisor * term == factor * known + shift for term, known in pairs]

    def left_after(self) -> int:
        """If the terms go with the source for long and then leave it for good, those before that; or else 0."""
        agreements = self.agreements()
        is_long = sum(agreements) >= max(_FEWEST_SHARED, len(self.terms) / 3)
        has_left = is_long and not agreements[0] and agreements == sorted(agreements)
        return len(self.terms) - agreements.count(False) if has_left else 0

    def extend(self, count: int) -> list[int]:
        mapped = [self.factor * known + self.shift for known in self.source[self.place : self.place + count]]
        return (
            mapped if self.divisor == 1 else until_none(exact_quotient(term, self.divisor) for term in mapped)
        )

    def describe(self, offset: int = 0) -> str:
        agreements, given = self.agreements(), len(self.terms)
        length = [*agreements, False].index(False)
        if length == given:
            extent = f"all {given} terms"
        elif length >= min(4, sum(agreements)):
            extent = f"the last {length} of {given} terms"
        elif self.left_after() == sum(agreements):
            extent = f"only the first {sum(agreements)} of {given} terms"
        else:
            extent = f"{sum(agreements)} of {given} terms"
        return f"a(n) = {self._formula(offset)} for {extent}"

    def _formula(self, offset: int) -> str:
        text = f"s({shifted(self.place + 1 - len(self.terms) - offset)})"
        text = {1: text, -1: f"-{text}"}.get(self.factor) or f"{self.factor}*{text}"
        if self.shift:
            text = f"{text} {'+' if self.shift > 0 else '-'} {abs(self.shift)}"
        if self.divisor == 1:
            return text
        return f"({text})/{self.divisor}" if self.shift else f"{text}/{self.divisor}"


class Relation(Match):
    """Each term is a function of the source's term at the same place."""

    @property
    def is_exact(self) -> bool:
        return False

    def _table(self) -> dict[int, int]:
        return dict(zip(self.source, self.terms))

    def agreements(self) -> list[bool]:
        table = self._table()
        return [table[known] == term for known, term in zip(self.source, self.terms)][::-1]

    def extend(self, count: int) -> list[int]:
        return until_none(map(self._table().get, self.source[self.place : self.place + count]))

    def _formula(self, offset: int) -> str:
        return f"a function of {super()._formula(offset)}"


@dataclass(frozen=True, slots=True)
class Cited(Rule):
    """Says what s is. It goes outermost, since lifting a rule renames the a(n) in a source's name too."""

    rule: Rule
    title: str

    def extend(self, count: int) -> list[int]:
        return self.rule.extend(count)

    def describe(self, offset: int = 0) -> str:
        return f"{self.rule.describe(offset)}, where s(1), s(2), ... are {self.title}"


def title_of(index: Index, strand: int) -> str:
    label, name = index.title(index.strand_sources.item(strand))
    link = f"https://oeis.org/{label}" if A_NUMBER.fullmatch(label) else ""
    details = "; ".join(filter(None, (name.rstrip("."), link)))
    part = PARTS[index.strand_parts.item(strand)] or "the terms of "
    return f"{part}{label} ({details})" if details else f"{part}{label}"
