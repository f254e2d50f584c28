"""Sequences for the number model, a step for each term.

A class is a move: an anchor computed from the terms so far, plus a small offset. The anchor 0 gives the values
themselves, the last term gives the differences, and so on, so a term of any size can be predicted. A term's
probability is the sum over the moves that reach it, and those moves are also the next step's input.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import ClassVar

import numpy as np

from nextterm.core import Terms
from nextterm.neural.history import History, one_hot

Move = tuple[np.ndarray, int, int]  # an anchor at each step, and the lowest and highest offset from it
_PRIME_LIMIT = 4_000_000


@cache
def _primes() -> np.ndarray:
    sieve = np.ones(_PRIME_LIMIT + 2000, bool)
    for factor in range(2, math.isqrt(len(sieve)) + 1):
        if sieve[factor]:
            sieve[factor * factor :: factor] = False
    return np.flatnonzero(sieve)[2:]


def _moves(history: History) -> Iterator[Move]:
    last, differences, back = history.terms, history.differences, history.back
    before = back(last, 1)
    yield np.zeros_like(last), -100, 999
    yield last, -60, 300
    yield last + differences, -40, 60

    polynomial, higher = last + differences, differences
    for _ in range(5):
        higher = higher - back(higher, 1)
        polynomial = polynomial + higher
        yield polynomial, -2, 2
    for factor in (-1, 2, 3, 4, 5, 6, 7, 8, 9, 10, history.count, history.count + 1):
        yield last * factor, -2, 2
    for anchor in (last + before, last + 2 * differences, 2 * before, history.same_ratio()):
        yield anchor, -3, 3
    for anchor in (last + 2 * before, 2 * last + before, 3 * last - before, last + back(last, 2)):
        yield anchor, 0, 0

    for lag in range(1, 40):
        yield back(last, lag), *((-2, 2) if lag < 4 else (0, 0))
    for lag in range(1, 24):
        yield last + back(differences, lag), 0, 0
    for lag in range(1, 6):
        yield last + differences + back(differences, lag) - back(differences, lag + 1), 0, 0
    yield history.repeat(last)[0], 0, 0
    yield last + history.repeat(differences)[0], 0, 0

    row, column = history.triangle_row, history.triangle_column
    above, above_left = back(last, row - 1), back(last, row)
    mirrored = back(last, np.maximum(2 * column - row - 1, 0))
    for anchor in (above, above_left, above + above_left, mirrored):
        yield anchor, -1, 1

    following = np.searchsorted(_primes(), np.clip(last, 0, _PRIME_LIMIT).astype(np.int64), side="right")
    for skipped in range(24):
        yield _primes()[following + skipped], 0, 0


def _log2(values: np.ndarray) -> np.ndarray:
    sizes = abs(values) + 1
    log2 = np.frompyfunc(math.log2, 1, 1) if sizes.dtype == object else np.log2
    return np.asarray(log2(sizes), float)


def _traits(history: History) -> np.ndarray:
    last, differences = history.terms, history.differences
    size = _log2(last)
    return one_hot(
        [
            *((last % modulus, modulus) for modulus in (60, 7, 8, 9)),
            (last < 0, 2),
            (differences < 0, 2),
            (2 * size, 64),
            (2 * _log2(differences), 64),
            (6 * (size - history.back(size, 1)) + 16.5, 48),
            (history.count, 128),
            (history.count % 12, 12),
            (history.triangle_column, 16),
            (history.triangle_row - history.triangle_column, 16),
            (history.repeat(last)[1], 16),
            (history.repeat(differences)[1], 16),
        ]
    )


def _reached(history: History, moves: Sequence[Move]) -> np.ndarray:
    """At each step, the classes that lead to the following term. The last class is for none of the others."""
    following = np.roll(history.terms, -1, axis=0)
    reached = np.zeros((*following.shape, sum(high - low + 1 for _, low, high in moves) + 1), np.uint8)
    known = history.step + 1 < history.lengths
    missed = known.copy()
    start = 0
    for anchor, low, high in moves:
        offset = following - anchor
        hit = known & (offset == low if low == high else (offset >= low) & (offset <= high))
        reached[(*np.nonzero(hit), offset[hit].astype(np.int64) - low + start)] = 1
        missed &= ~hit
        start += high - low + 1
    reached[..., -1] = missed
    return reached


@dataclass(frozen=True)
class EncodedNumbers:
    facts: np.ndarray
    targets: np.ndarray
    lengths: np.ndarray
    moves: list[Move]

    def class_values(self) -> tuple[np.ndarray, np.ndarray]:
        """Each class's anchor after each row's last term, (rows, classes - 1), and its offset."""
        last = (self.lengths - 1, np.arange(len(self.lengths)))
        anchors = np.stack([anchor[last] for anchor, _, _ in self.moves], axis=1)
        offsets = [np.arange(low, high + 1) for _, low, high in self.moves]
        return np.repeat(anchors, [len(each) for each in offsets], axis=1), np.concatenate(offsets)


@dataclass(frozen=True)
class NumberEncoding:
    kind: ClassVar[str] = "a number model"
    window: int  # how many of the latest terms are read

    def length(self, terms: Terms) -> int:
        return min(len(terms), self.window)

    def encode(self, rows: Sequence[Terms], steps: int = 0) -> EncodedNumbers:
        history = History(rows, self.window, steps)
        moves = list(_moves(history))
        targets = _reached(history, moves)
        arrivals = history.back(targets, 1)
        # The first term has no move before it but its value.
        _, low, high = moves[0]
        arrivals[0, :, : high - low + 1] = history.terms[0][:, None] == np.arange(low, high + 1)
        facts = np.concatenate([arrivals, _traits(history)], axis=-1)
        return EncodedNumbers(facts, targets, history.lengths, moves)
