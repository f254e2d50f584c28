"""Sequences for the digit model, a step for each character.

A term is its digits and then `,`, or `-` in place of the comma if it is negative. Two settings help the model:
the last digit first, as carries run, and guides. A guide is a number known before the term begins, such as the
previous term. The model sees each guide's character at the place that it is about to write, and whether the
term has followed that guide so far.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from nextterm.core import Terms
from nextterm.neural.history import History, one_hot

ALPHABET = "0123456789,- "  # a blank stands for a guide that has ended
COMMA, MINUS, BLANK = 10, 11, 12
_TOKENS = bytes.maketrans(ALPHABET.encode(), bytes(range(len(ALPHABET))))
_MOST_TERMS = 110


def _guides(history: History) -> list[np.ndarray]:
    last, differences = history.terms, history.differences
    second_differences = differences - history.back(differences, 1)
    return [
        last,
        history.back(last, 1),
        history.back(last, 2),
        last + differences,
        last + differences + second_differences,
        history.same_ratio(),
        history.repeat(last)[0],
        last + history.repeat(differences)[0],
        history.back(last, history.triangle_row - 1),
        history.back(last, np.maximum(2 * history.triangle_column - history.triangle_row - 1, 0)),
    ]


def _tokens(text: str) -> np.ndarray:
    return np.frombuffer(text.encode().translate(_TOKENS), np.uint8)


def digit_facts(
    token: np.ndarray, place: np.ndarray, where: np.ndarray, guides: np.ndarray, following: np.ndarray
) -> np.ndarray:
    """The input of steps that have just read `token` and will write the `place`-th character of a term.

    The last axis of `where` holds the term's index and its distances from a triangle's sides, and that of
    `guides` and `following` has an entry for each guide.
    """
    index, from_left, from_right = np.moveaxis(where, -1, 0)
    seen = np.moveaxis(guides + len(ALPHABET) * following, -1, 0)
    position = [(place, 32), (index, 64), (index % 12, 12), (from_left, 12), (from_right, 12)]
    return one_hot([(token, BLANK), *position, *((guide, 2 * len(ALPHABET)) for guide in seen)])


@dataclass(frozen=True)
class EncodedDigits:
    facts: np.ndarray
    targets: np.ndarray
    lengths: np.ndarray
    next_where: np.ndarray  # (rows, 3), of the term to come
    next_guides: np.ndarray  # (rows, characters, guides), ending in blanks


@dataclass(frozen=True)
class DigitEncoding:
    kind: ClassVar[str] = "a digit model"
    window: int  # how many of the latest characters are read
    last_digit_first: bool
    guided: bool

    def spell(self, term: int) -> str:
        digits = str(abs(term))
        return (digits[::-1] if self.last_digit_first else digits) + (",-"[term < 0])

    def value(self, tokens: list[int]) -> int:
        digits = "".join(map(str, tokens[:-1]))
        return int(digits[::-1] if self.last_digit_first else digits) * (-1 if tokens[-1] == MINUS else 1)

    def _spelled(self, terms: Terms) -> list[str]:
        """The latest terms: enough to fill the window, and enough for the guides."""
        spelled, length = list[str](), 0
        for term in terms[: -_MOST_TERMS - 1 : -1]:
            if length >= self.window and len(spelled) >= 4:
                break
            spelled.append(self.spell(term))
            length += len(spelled[-1])
        return spelled[::-1]

    def length(self, terms: Terms) -> int:
        return min(sum(map(len, self._spelled(terms))), self.window)

    def encode(self, rows: Sequence[Terms], steps: int = 0) -> EncodedDigits:
        spelled = [self._spelled(row) for row in rows]
        history = History(rows, [len(words) for words in spelled])
        column = history.triangle_column
        where = np.stack([history.count, column, history.triangle_row - column], axis=-1)
        numbers = [guide.T.tolist() for guide in _guides(history)] if self.guided else []

        lengths = np.array([min(sum(map(len, words)), self.window) for words in spelled])
        shape = (max(steps, lengths.max()), len(rows))
        token, place, target = np.zeros(shape, int), np.zeros(shape, int), np.full(shape, BLANK)
        step_where = np.zeros((*shape, 3), int)
        guides, following = np.zeros((2, *shape, len(numbers)), int)
        upcoming = []
        for at, (words, length) in enumerate(zip(spelled, lengths)):
            # Of the term to come there is one character, which the last step predicts.
            text, sizes = _tokens("".join(words) + " "), np.array([*map(len, words), 1])
            term = np.repeat(np.arange(len(sizes)), sizes)
            start = (np.cumsum(sizes) - sizes)[term]
            lined_up = np.zeros((len(text), len(numbers)), int)
            upcoming.append([self.spell(guide[at][len(words) - 1]) for guide in numbers])
            for number, guide in enumerate(numbers):
                pieces = [self.spell(g).ljust(size)[:size] for g, size in zip(guide[at], sizes[1:].tolist())]
                lined_up[:, number] = _tokens(" " * sizes[0] + "".join(pieces))
            wrong = lined_up != text[:, None]
            wrong_so_far = np.cumsum(wrong, axis=0)
            agreeing = wrong_so_far == (wrong_so_far - wrong)[start]

            read, written = slice(-length - 1, -1), slice(-length, None)
            token[:length, at], following[:length, at] = text[read], agreeing[read]
            target[:length, at], guides[:length, at] = text[written], lined_up[written]
            place[:length, at] = (np.arange(len(text)) - start)[written]
            step_where[:length, at] = np.where(term[:, None] > 0, where[term - 1, at], 0)[written]

        width = 1 + max((len(word) for words in upcoming for word in words), default=0)
        padded = _tokens("".join(word.ljust(width) for words in upcoming for word in words))
        return EncodedDigits(
            facts=digit_facts(token, place, step_where, guides, following),
            targets=one_hot([(target, len(ALPHABET))])[..., :BLANK],
            lengths=lengths,
            next_where=where[history.lengths - 1, np.arange(len(rows))],
            next_guides=padded.reshape(len(rows), len(numbers), width).transpose(0, 2, 1),
        )
