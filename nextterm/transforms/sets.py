"""Transforms between a sequence and the places where something happens in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import lt

from nextterm.core import Terms
from nextterm.transforms.base import Transform, shifted

# One term of the image can stand for any number of terms, and the other way round.
MAX_SPAN = 5_000
_LONGEST_RUN = 16


@dataclass(frozen=True)
class Complement(Transform):
    """The numbers that an increasing sequence leaves out, from its first term on."""

    def apply(self, terms: Terms) -> Terms | None:
        if not terms or terms[-1] - terms[0] > MAX_SPAN or not all(map(lt, terms, terms[1:])):
            return None
        return tuple(sorted(set(range(terms[0], terms[-1])).difference(terms))) or None

    def needed(self, count: int) -> int:
        return count * _LONGEST_RUN

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        restored: list[int] = []
        for previous, missing in zip([terms[-1], *continuation], continuation):
            if missing <= previous or missing - terms[-1] > MAX_SPAN:
                break
            restored += range(previous + 1, missing)
        return restored

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = the numbers above a({offset}) that are not terms"


@dataclass(frozen=True)
class Places(Transform):
    """Where `value` occurs, counted from 1. Other terms are restored only if they are all the same."""

    value: int

    def apply(self, terms: Terms) -> Terms | None:
        return tuple([place for place, term in enumerate(terms, 1) if term == self.value]) or None

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        others = list(set(terms) - {self.value})
        restored: list[int] = []
        for place in continuation:
            gap = place - len(terms) - len(restored) - 1
            if gap < 0 or gap > MAX_SPAN or (gap and len(others) != 1):
                break
            restored += [*others[:1] * gap, self.value]
        return restored

    def describe(self, offset: int = 0) -> str:
        return f"b(n) = the k with a({shifted(offset - 1, 'k')}) = {self.value}"


@dataclass(frozen=True)
class RunLengths(Transform):
    """Lengths of the finished runs of equal terms.

    A new run is restored only if the runs' values alternate or go in equal steps.
    """

    def apply(self, terms: Terms) -> Terms | None:
        return tuple([len(list(run)) for _, run in groupby(terms)][:-1]) or None

    def needed(self, count: int) -> int:
        return count + 1

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        values = [value for value, _ in groupby(terms)]
        steps = {after - before for before, after in pairwise(values)}
        alternating = len(set(values)) == 2
        given = next((count for count, term in enumerate(reversed(terms)) if term != terms[-1]), len(terms))
        restored: list[int] = []
        for length in continuation:
            if not max(given, 1) <= length <= MAX_SPAN:
                break
            restored += values[-1:] * (length - given)
            if not alternating and len(steps) != 1:
                break
            values.append(values[-2] if alternating else 2 * values[-1] - values[-2])
            given = 0
        return restored

    def describe(self, offset: int = 0) -> str:
        return "b(n) = the lengths of the runs of equal terms"
