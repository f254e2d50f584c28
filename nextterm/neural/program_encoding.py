"""How the translator reads a sequence's first terms, and the pairs that it learns from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import ClassVar, Literal

import numpy as np

from nextterm.core import Terms
from nextterm.formats.lessons import Lesson
from nextterm.neural.program_tokens import Spelling
from nextterm.neural.recipe import PAD, STOP

_CHARACTERS, _ORIGINAL_TERMS, _ORIGINAL_DIGITS = "0123456789~#_", 16, 6
_TERMS, _MOST_BITS = 20, 400
_MODULI, _PRODUCT = (16, 45, 7), 16 * 45 * 7
_SIZES = 60  # for numbers past a field's range, by each sign
_FIELD = 320  # tokens
_FIELDS = 10
_AT_ONCE = 20_000


def digit_source(terms: Terms) -> np.ndarray:
    """The original's: the first terms reversed, a token a character.

    >>> "".join(_CHARACTERS[token - STOP - 1] for token in digit_source((1, -25, 10**6)))
    '_#~25#1'
    """
    words = [str(term) if abs(term) < 10**_ORIGINAL_DIGITS else "_" for term in terms[:_ORIGINAL_TERMS]]
    text = "#".join(reversed(words)).replace("-", "~")
    return np.array([STOP + 1 + _CHARACTERS.index(character) for character in text], np.int16)


def _value_or_size(numbers: np.ndarray, least: int, most: int) -> np.ndarray:
    size = np.minimum(2 * np.log2(np.maximum(abs(numbers), 16) / 16), _SIZES - 1)
    inside = (least <= numbers) & (numbers <= most)
    return np.where(inside, 2 * _SIZES + numbers - least, size + _SIZES * (numbers < 0))


def _growth(numbers: np.ndarray) -> np.ndarray:
    """The ratio to the number before, finely near 1. The last two classes are for a zero and a new sign."""
    before = np.roll(numbers, 1, axis=1)
    ratio = np.log2(np.maximum(abs(numbers), 1) / np.maximum(abs(before), 1))
    graded = np.clip(np.rint(np.sign(ratio) * np.sqrt(abs(ratio)) * 24), -48, 100) + 48
    return np.where(numbers * before > 0, graded, 149 + (numbers * before < 0))


def _fields(rows: Sequence[Terms]) -> np.ndarray:
    """Differences are divided by their gcd, as the matchers supply any scale and shift."""
    terms = np.array([(*row, *row[-1:] * (_TERMS - len(row))) for row in rows], object)
    steps = np.diff(terms, axis=1, prepend=terms[:, :1])
    steps //= np.maximum(np.gcd.reduce(steps, axis=1, keepdims=True), 1)
    bends = np.diff(steps, axis=1, prepend=0)
    residues, values = (terms % _PRODUCT).astype(np.int64), terms.astype(float)
    shared = np.gcd(terms, np.roll(terms, 1, axis=1)).astype(float)
    fields = [
        _value_or_size(values, -24, 175),
        _value_or_size(steps.astype(float), -50, 100),
        _value_or_size(bends.astype(float), -32, 64),
        _value_or_size(np.diff(bends, axis=1, prepend=0).astype(float), -24, 36),
        _growth(values),
        _growth(steps.astype(float)),
        np.rint(8 * np.log(shared + 1) / np.log(np.maximum(abs(values), shared) + 2)),
        *(residues % modulus for modulus in _MODULI),
    ]
    return np.stack(fields, axis=-1).astype(np.int16) + np.arange(_FIELDS, dtype=np.int16) * _FIELD + PAD + 1


def field_sources(rows: Sequence[Terms]) -> list[np.ndarray]:
    """A step for each term, with a token for each of its sizes, differences, ratios and residues."""
    heads = [
        tuple(takewhile(lambda term: term.bit_length() < _MOST_BITS, row[:_TERMS])) or (0,) for row in rows
    ]
    fields = (each for at in range(0, len(heads), _AT_ONCE) for each in _fields(heads[at : at + _AT_ONCE]))
    return [each[: len(head)] for each, head in zip(fields, heads)]


@dataclass(frozen=True)
class ProgramEncoding:
    """Its fields are stored with the weights."""

    kind: ClassVar[str] = "a translator from terms to programs"
    source: Literal["digits", "fields"]
    words: Sequence[str]

    @cached_property
    def spelling(self) -> Spelling:
        return Spelling(self.words)

    def limits(self) -> dict[str, int]:
        by_fields = self.source == "fields"
        return {
            "source_tokens": _FIELDS * _FIELD + PAD + 1 if by_fields else STOP + 1 + len(_CHARACTERS),
            "target_tokens": len(self.spelling.vocabulary),
            "longest": 40 if by_fields and self.words else 176,
        }

    def sources(self, rows: Sequence[Terms]) -> list[np.ndarray]:
        return field_sources(rows) if self.source == "fields" else [digit_source(terms) for terms in rows]

    def pairs(self, lessons: Sequence[Lesson]) -> list[tuple[np.ndarray, list[int]]]:
        """Without those whose program is too long to write."""
        targets, longest = (self.spelling.tokens(lesson.line) for lesson in lessons), self.limits()["longest"]
        pairs = zip(self.sources([lesson.terms for lesson in lessons]), targets)
        return [pair for pair in pairs if len(pair[1]) <= longest]
