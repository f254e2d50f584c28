"""Terms as machine words, and the sort keys under which similar endings lie side by side.

The index and the queries are coded by the same functions. Words only find matches: each one that is
proposed has been confirmed on the exact terms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WINDOW = 32
POSITION_BITS = 28
_PRIME, _GENERATOR = 65521, 17
_MODULUS = _PRIME * 65519
NOTHING = 0
_LEVEL, _FIRST_STEP, _RATIOS = 1, 2, 3

# (depth, bits): a key is a hash of the last tokens, then a hash of a few more, and so on. Whatever shares
# a long ending with a query therefore sorts next to it. The first hash chooses the bucket.
_LEVELS = ((1, 7), (2, 5), (3, 4), (4, 4), (5, 3), (7, 3), (10, 3), (15, 3), (26, 4))
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_MULTIPLIERS = np.array([pow(0xD1342543DE82EF95, n + 2, 1 << 64) for n in range(WINDOW)], np.uint64)


@dataclass(frozen=True)
class Alphabet:
    """A way to turn terms into tokens. Equal runs of tokens span `overhang` more terms than tokens."""

    name: str
    bucket_depth: int
    overhang: int


EXACT = Alphabet("exact", bucket_depth=1, overhang=0)
AFFINE = Alphabet("affine", bucket_depth=2, overhang=2)
ALPHABETS = (EXACT, AFFINE)


@dataclass(frozen=True)
class Strands:
    """Sequences laid end to end after WINDOW blanks. Strand i is tokens[starts[i]:starts[i + 1]]."""

    starts: np.ndarray
    tokens: dict[Alphabet, np.ndarray]

    @classmethod
    def of(cls, sequences: Iterable[Sequence[int]]) -> Strands:
        lengths, residues = [], []
        for terms in sequences:
            lengths.append(len(terms))
            residues += [term % _MODULUS for term in terms]
        starts = np.cumsum([0, *lengths])
        words = np.array(residues, np.int64)
        coded = {EXACT: (words + 1).astype(np.uint32), AFFINE: _step_ratios(words, starts)}
        return cls(starts + WINDOW, {key: np.pad(tokens, (WINDOW, 0)) for key, tokens in coded.items()})

    @classmethod
    def joined(cls, pieces: Sequence[Strands]) -> Strands:
        starts = np.cumsum(np.concatenate([[WINDOW], *(np.diff(piece.starts) for piece in pieces)]))
        tokens = {
            key: np.pad(np.concatenate([piece.tokens[key][WINDOW:] for piece in pieces]), (WINDOW, 0))
            for key in ALPHABETS
        }
        return cls(starts, tokens)

    def endings(self, alphabet: Alphabet, stops: np.ndarray, lengths: np.ndarray) -> np.ndarray:
        """The WINDOW tokens before each stop, the latest first, and NOTHING beyond `lengths` of them."""
        windows = sliding_window_view(self.tokens[alphabet], WINDOW)[stops - WINDOW]
        return windows[:, ::-1] * _masks()[np.minimum(lengths, WINDOW)]

    def values(self, positions: np.ndarray) -> np.ndarray:
        return small_values(self.tokens[EXACT][positions])


def exact_token(term: int) -> int:
    return term % _MODULUS + 1


def small_values(tokens: np.ndarray) -> np.ndarray:
    """The terms of EXACT tokens. A term of more than 30 bits comes back as some number of about 30."""
    words = tokens.astype(np.int64) - 1
    return np.where(words > _MODULUS // 2, words - _MODULUS, words)


@cache
def _masks() -> np.ndarray:
    return np.tri(WINDOW + 1, WINDOW, -1, dtype=bool)


@cache
def _logarithms() -> np.ndarray:
    low = np.array([pow(_GENERATOR, n, _PRIME) for n in range(256)])
    high = np.array([pow(_GENERATOR, 256 * n, _PRIME) for n in range(256)])
    table = np.zeros(_PRIME, np.int32)
    table[(np.outer(high, low) % _PRIME).ravel()[: _PRIME - 1]] = np.arange(_PRIME - 1)
    return table


def _step_ratios(words: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each step over the last step that was not zero, modulo a prime. No affine map changes that."""
    steps = np.diff(words, prepend=0) % _PRIME
    is_first = np.zeros(len(words), bool)
    is_first[starts[:-1]] = True
    moves = np.flatnonzero((steps != 0) | is_first)
    ratios = np.diff(_logarithms()[steps[moves]], prepend=0) % (_PRIME - 1) + _RATIOS
    ratios[1:][is_first[moves[:-1]]] = _FIRST_STEP
    tokens = np.full(len(words), _LEVEL, np.uint16)
    tokens[moves] = ratios
    tokens[is_first] = NOTHING
    return tokens


def sort_keys(alphabet: Alphabet, endings: np.ndarray, bucket_bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Each ending's bucket, and its key within the bucket, whose lowest POSITION_BITS are left zero."""
    columns = np.ascontiguousarray(endings.T)
    state = np.zeros(len(endings), np.uint64)
    hashes, done = [], 0
    for depth, bits in ((0, bucket_bits), *_LEVELS):
        for column in range(done, done := depth + alphabet.bucket_depth):
            state += columns[column] * _MULTIPLIERS[column]
        hashes.append(((state ^ (state >> np.uint64(29))) * _MIXER) >> np.uint64(64 - bits))
    keys = np.zeros(len(endings), np.uint64)
    for (_, bits), level in zip(_LEVELS, hashes[1:]):
        keys = keys << np.uint64(bits) | level
    return hashes[0].astype(np.int64), keys << np.uint64(POSITION_BITS)
