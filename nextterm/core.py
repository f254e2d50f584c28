"""The three ideas that everything else is written in: methods, candidates and rules."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import takewhile
from operator import eq
from typing import Literal, Protocol

from nextterm.long_integers import with_any_digits

Terms = tuple[int, ...]
Number = int | Fraction
Effort = Literal["quick", "normal", "full"]
Language = Literal["python", "pari", "loda"]


def shared_start(one: Iterable[object], other: Iterable[object]) -> int:
    """For how many items the two agree from the beginning on.

    >>> shared_start((1, 2, 4, 8), (1, 2, 4, 7, 11))
    3
    """
    return sum(takewhile(bool, map(eq, one, other)))


class InputError(ValueError):
    """Something the user supplied cannot be used. The message is one line that names the cause."""


class Rule(ABC):
    """Why a sequence goes on as it does. A rule is bound to the terms that it was found on."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        with_any_digits(cls, "describe", "code")

    @abstractmethod
    def extend(self, count: int) -> list[int]:
        """The next `count` terms, or as many of them as the rule determines at a bearable cost."""

    @abstractmethod
    def describe(self, offset: int = 0) -> str:
        """One line in OEIS notation, where the first given term is a(offset)."""

    def code(self, language: Language, offset: int = 0) -> str | None:
        """A standalone, exact program that defines a(n), or None if the language cannot express the rule."""
        return None

    def row_lengths(self, count: int) -> list[int] | None:
        """If the rule reads the terms as a table: the lengths of the rows that hold its first `count` terms."""
        return None


@with_any_digits
@dataclass(frozen=True, slots=True)
class Candidate:
    """A possible next term, with what speaks for it.

    `family` names the kind of reasoning, from a small fixed set for each method. `score` orders a method's
    candidates, higher first. The ranker learns from `family`, `score` and each name in `evidence`.
    """

    value: int
    family: str
    score: float
    evidence: dict[str, float] = field(default_factory=dict)
    rule: Rule | None = None


class Method(Protocol):
    """Proposes next terms. It never sees an answer. Only for `program` does a row's result depend on other rows."""

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        """For each row, which holds at least one term, its candidates with the best first."""
