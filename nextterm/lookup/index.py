"""The stored index, open for reading. docs/lookup.md gives the format."""

import binascii
import hashlib
import json
import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from nextterm.core import InputError, Terms
from nextterm.lookup.container import MappedFile
from nextterm.lookup.parts import part_of
from nextterm.lookup.tokens import ALPHABETS, POSITION_BITS, Alphabet, Strands, sort_keys

A_NUMBER = re.compile(r"A[0-9]{6,7}")
VERSION = 2
FILE_NAME = "known.index"
MAX_TERMS = 10_000
MAX_BITS = 2_000_000
_TO_HEX, _FROM_HEX = bytes.maketrans(b",-", b"ab"), bytes.maketrans(b"ab", b",-")
_POSITION_MASK = np.uint64((1 << POSITION_BITS) - 1)


@dataclass(frozen=True, slots=True)
class Known:
    """A known sequence. One with a name and no terms gives that name to the sequences of its label.

    One that names its `file` replaces an earlier version of itself.
    """

    label: str
    terms: Terms
    name: str = ""
    file: str = ""


def stored_terms(terms: Terms) -> Terms:
    """The terms as far as the index keeps them: at most MAX_TERMS, of at most MAX_BITS together."""
    kept = terms[:MAX_TERMS]
    if sum(map(int.bit_length, kept)) <= MAX_BITS:
        return kept
    return kept[: bisect_right(list(accumulate(map(int.bit_length, kept))), MAX_BITS)]


def stored_text(terms: Terms) -> bytes:
    return ",".join(map(str, stored_terms(terms))).encode()


def packed(text: bytes) -> bytes:
    """Two characters a byte. `Index.text` undoes it."""
    return binascii.unhexlify(text.translate(_TO_HEX) + b"f" * (len(text) % 2))


def parse_text(text: bytes) -> Terms:
    return tuple(map(int, text.split(b",")))


def digest(text: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())


class Index:
    def __init__(self, folder: Path) -> None:
        path = Path(folder) / FILE_NAME
        if not path.is_file():
            raise InputError(f"{folder}: holds no index; make one with `nextterm index`")
        self.file = MappedFile(path, VERSION)
        self.arrays = arrays = self.file.arrays
        try:
            tokens = {key: arrays[f"{key.name}_tokens"] for key in ALPHABETS}
            self.strands = Strands(arrays["strand_starts"], tokens)
            self.strand_sources, self.strand_parts = arrays["strand_sources"], arrays["strand_parts"]
        except KeyError:
            raise self.file.damaged() from None

    def __len__(self) -> int:
        return len(self.arrays["digests"])

    def _blob(self, name: str, source: int) -> bytes:
        starts = self.arrays[f"{name}_starts"]
        return self.arrays[name][starts.item(source) : starts.item(source + 1)].tobytes()

    def text(self, source: int) -> bytes:
        return binascii.hexlify(self._blob("texts", source)).translate(_FROM_HEX, b"f")

    def title(self, source: int) -> tuple[str, str]:
        """The label and the name."""
        label, _, name = self._blob("titles", source).decode().partition("\n")
        return label, name

    def unshown(self) -> dict[str, Any]:
        """What no title shows: further "labels", each with its source, and the "names" of other labels."""
        return json.loads(self.arrays["unshown"].tobytes())

    def strand_terms(self, strand: int) -> Terms:
        return part_of(
            parse_text(self.text(self.strand_sources.item(strand))), self.strand_parts.item(strand)
        )

    def span_of(self, terms: Terms) -> tuple[int, int]:
        """The positions that belong to the source with just these terms; none if there is no such source."""
        digests, wanted = self.arrays["digests"], np.uint64(digest(stored_text(terms)))
        place = digests.searchsorted(wanted)
        if place == len(digests) or digests[place] != wanted:
            return 0, 0
        source = self.arrays["digest_sources"].item(place)
        first, last = self.strand_sources.searchsorted(np.array([source, source + 1], np.uint32))
        return self.strands.starts.item(first), self.strands.starts.item(last)

    def neighbours(
        self, alphabet: Alphabet, endings: np.ndarray, reach: np.ndarray, barred: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Positions whose preceding tokens sort within `reach` entries of each ending, and which ending.

        Positions in an ending's `barred` span are passed over as if they were not in the index.
        """
        directory, entries = self.arrays[f"{alphabet.name}_buckets"], self.arrays[f"{alphabet.name}_entries"]
        buckets, keys = sort_keys(alphabet, endings, (len(directory) - 1).bit_length() - 1)
        first, last = directory[buckets].astype(np.int64), directory[buckets + 1].astype(np.int64)
        middle = _insertion_points(entries, first, last, keys)
        owners, positions = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for direction, cursor, room in ((1, middle.copy(), last - middle), (-1, middle - 1, middle - first)):
            wanted = np.minimum(reach, room)
            while wanted.any():
                owner = np.repeat(np.arange(len(wanted)), wanted)
                steps = np.arange(len(owner)) - (np.cumsum(wanted) - wanted)[owner]
                position = (entries[cursor[owner] + direction * steps] & _POSITION_MASK).astype(np.int64)
                is_barred = (barred[owner, 0] <= position) & (position < barred[owner, 1])
                owners.append(owner[~is_barred])
                positions.append(position[~is_barred])
                cursor += direction * wanted
                room -= wanted
                wanted = np.minimum(np.bincount(owner[is_barred], minlength=len(wanted)), room)
        return np.concatenate(positions), np.concatenate(owners)


def _insertion_points(
    entries: np.ndarray, first: np.ndarray, last: np.ndarray, keys: np.ndarray
) -> np.ndarray:
    """Binary search for each key within its own range of entries."""
    low, high = first.copy(), last.copy()
    active = np.flatnonzero(low < high)
    while len(active):
        middle = (low[active] + high[active]) // 2
        below = entries[middle] < keys[active]
        low[active[below]] = middle[below] + 1
        high[active[~below]] = middle[~below]
        active = active[low[active] < high[active]]
    return low
