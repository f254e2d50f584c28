"""Fingerprints of the sequences that a weight has read, which tell whether it has seen a row's next term.

Rows carry no A-number, and each snapshot of the OEIS cuts them at another length. So a sequence is known by a
hash of its opening, as far as tells it from its neighbours, and beside that stands how many terms were read.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, islice, pairwise
from pathlib import Path

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import Terms, shared_start

SEEN_FOLDER = "seen"  # beside the weights
_KIND = "fingerprints of rows"
_BITS = 36
_MODULUS, _FACTOR = 2**64 - 59, 0x9E3779B97F4A7C15
# Terms beyond those that a neighbour shares. Fewer mistake new sequences for seen ones; more miss rows cut short.
_MARGIN = 3
_ENDLESS = 2**16 - 1


def _hashes(terms: Terms) -> Iterator[int]:
    """Of each opening, the shortest first."""
    states = accumulate(terms, lambda state, term: (state + term) * _FACTOR % _MODULUS, initial=_FACTOR)
    return (state >> (64 - _BITS) for state in islice(states, 1, None))


def _by_byte(numbers: Iterable[int]) -> np.ndarray:
    """The numbers' first bytes, then their second ones, and so on, which packs far better."""
    return np.fromiter(numbers, "<u8").view(np.uint8).reshape(-1, 8).T.copy()


def _numbers(by_byte: np.ndarray) -> np.ndarray:
    return by_byte.T.copy().view("<u8").ravel()


@dataclass(frozen=True)
class Fingerprints:
    lengths: dict[int, int]  # by the hash of an opening

    @staticmethod
    def of(rows: Iterable[Terms], apart_from: Iterable[Terms] = (), endless: bool = False) -> Fingerprints:
        """`apart_from` are other sequences, to tell these from. Whoever read a program has `endless` terms."""
        read = {terms for terms in rows if len(terms) > 1}
        ordered = sorted(read.union(apart_from))
        shared = pairwise([0, *map(shared_start, ordered, ordered[1:]), 0])
        lengths: dict[int, int] = {}
        for terms, with_neighbours in zip(ordered, shared):
            if terms in read:
                *_, key = _hashes(terms[: min(max(with_neighbours) + _MARGIN, len(terms) - 1)])
                lengths[key] = max(lengths.get(key, 0), _ENDLESS if endless else len(terms))
        return Fingerprints(lengths)

    @staticmethod
    def joined(several: Iterable[Fingerprints]) -> Fingerprints:
        lengths: dict[int, int] = {}
        for each in several:
            lengths |= {key: length for key, length in each.lengths.items() if length > lengths.get(key, 0)}
        return Fingerprints(lengths)

    def saw_next(self, terms: Terms) -> bool:
        """Whether this sequence was read beyond these terms.

        >>> read = Fingerprints.of([(3, 1, 4, 1, 5, 9, 2, 6)])
        >>> [read.saw_next((3, 1, 4, 1, 5, 9, 2, 6)[:count]) for count in (5, 7, 8)]
        [True, True, False]
        """
        return any(self.lengths.get(key, 0) > len(terms) for key in _hashes(terms))

    def save(self, path: Path) -> None:
        keys = sorted(self.lengths)
        arrays = {
            "steps": _by_byte(after - before for before, after in pairwise([0, *keys])),
            "lengths": _by_byte(self.lengths[key] for key in keys),
        }
        Checkpoint({"kind": _KIND}, arrays).save(path)

    @staticmethod
    def load(path: Path) -> Fingerprints:
        arrays = Checkpoint.load(path, _KIND).arrays
        keys, lengths = _numbers(arrays["steps"]).cumsum(), _numbers(arrays["lengths"])
        return Fingerprints(dict(zip(keys.tolist(), lengths.tolist())))


def seen_path(folder: Path, name: str) -> Path:
    """`folder` holds weights."""
    return folder / SEEN_FOLDER / f"{name}.npz"
