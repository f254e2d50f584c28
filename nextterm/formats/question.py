"""A sequence as it was read."""

from dataclasses import dataclass, field

from nextterm.core import Number, Terms
from nextterm.long_integers import any_digits, quotient


@dataclass(frozen=True)
class Question:
    """`terms` are the numerators, as typed, if there are `denominators`."""

    terms: Terms
    denominators: Terms | None = None
    offset: int | None = None  # the index of the first term, if the text says
    falling: bool = False  # the text's indices fall, so its a(n) is a(-n) here
    title: str = field(
        default="", compare=False, repr=False
    )  # the words that stand before or after the terms

    @property
    def given(self) -> list[Number]:
        return list(map(quotient, self.terms, self.denominators) if self.denominators else self.terms)

    @any_digits
    def to_json(self) -> dict[str, int | str]:
        given = self.given
        return {
            "count": len(given),
            "offset": self.offset or 0,
            "first": str(given[0]),
            "last": str(given[-1]),
        }
