"""A rule's further terms one at a time, so that whoever reads them can stop at any of them.

`extend` keeps its own cost bearable. A rule may also have `stream`, which leaves that to its reader.
"""

import time
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, pairwise
from typing import Protocol

from nextterm.core import Number, Rule

LARGEST_TERM_BITS = 1 << 21
LARGEST_TOTAL_BITS = 1 << 31
_FIRST_STEP, _SLOW_STEP = 16, 0.3  # terms, and seconds


class Extensible[Term: Number](Protocol):
    def extend(self, count: int) -> Sequence[Term]: ...


def bits_in(term: Number) -> int:
    if isinstance(term, int):
        return term.bit_length()
    return term.numerator.bit_length() + term.denominator.bit_length()


class StreamingRule(Rule):
    """A rule whose cost lies in the size of its terms, so that `extend` need bound only that."""

    @abstractmethod
    def stream(self, count: int) -> Iterator[int]:
        """At most `count` further terms."""

    def extend(self, count: int) -> list[int]:
        terms, total = [], 0
        for term in self.stream(count):
            terms.append(term)
            total += (size := bits_in(term))
            if size > LARGEST_TERM_BITS or total > LARGEST_TOTAL_BITS:
                break
        return terms


def growing_counts(count: int) -> Iterator[int]:
    """Up to `count`, for work that starts again each time. Long steps repeat little, and short ones lose little."""
    asked = count
    while asked > _FIRST_STEP:
        asked = -(-asked // 8)
    while asked < count:
        started = time.process_time()
        yield asked
        asked *= 8 if time.process_time() - started < _SLOW_STEP else 2
    yield count


def in_steps[Term: Number](extend: Callable[[int], Sequence[Term]], count: int) -> Iterator[Term]:
    for given, asked in pairwise(chain([0], growing_counts(count))):
        terms = extend(asked)
        yield from terms[given:]
        if len(terms) < asked:
            return


def stream_of[Term: Number](rule: Extensible[Term], count: int) -> Iterator[Term]:
    """At most `count` further terms of any rule. A subclass that changes `extend` alone has no stream."""
    if "stream" in next(names for kind in type(rule).__mro__ if "extend" in (names := vars(kind))):
        return rule.stream(count)  # type: ignore[attr-defined]
    return in_steps(rule.extend, count)
