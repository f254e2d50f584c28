"""The stored index, open for reading. docs/lookup.md gives the format."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nextterm.core import InputError, Terms
from nextterm.lookup.container import map_arrays
from nextterm.lookup.parts import part_of
from nextterm.lookup.tokens import ALPHABETS, POSITION_BITS, Alphabet, Strands, sort_keys

VERSION = 1
FILE_NAME = "known.index"
MAX_TERMS = 2_000
MAX_BITS = 14_000
_POSITION_MASK = np.uint64((1 << POSITION_BITS) - 1)


@dataclass(frozen=True, slots=True)
class Known:
    """A known sequence. One with a name and no terms gives that name to the sequences of its label."""

    label: str
    terms: Terms
    name: str = ""


def stored_text(terms: Terms) -> bytes:
    """The terms as far as the index keeps them: the first MAX_TERMS, up to one of more than MAX_BITS."""
    kept = terms[:MAX_TERMS]
    if kept and max(max(kept), -min(kept)).bit_length() > MAX_BITS:
        kept = kept[: next(place for place, term in enumerate(kept) if term.bit_length() > MAX_BITS)]
    return ",".join(map(str, kept)).encode()


def parse_text(text: bytes) -> Terms:
    return tuple(map(int, text.split(b",")))


def digest(text: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest())


class Index:
    def __init__(self, folder: Path) -> None:
        path = Path(folder) / FILE_NAME
        if not path.is_file():
            raise InputError(f"{folder}: holds no index; make one with `nextterm index`")
        self.arrays = arrays = map_arrays(path, VERSION)
        self.strands = Strands(
            arrays["strand_starts"], {key: arrays[f"{key.name}_tokens"] for key in ALPHABETS}
        )
        self.strand_sources, self.strand_parts = arrays["strand_sources"], arrays["strand_parts"]

    def __len__(self) -> int:
        return len(self.arrays["digests"])

    def __iter__(self) -> Iterator[Known]:
        return map(self.known, range(len(self)))

    def _blob(self, name: str, source: int) -> bytes:
        starts = self.arrays[f"{name}_starts"]
        return self.arrays[name][starts.item(source) : starts.item(source + 1)].tobytes()

    def text(self, source: int) -> bytes:
        return self._blob("texts", source)

    def title(self, source: int) -> tuple[str, str]:
        """The label and the name."""
        label, _, name = self._blob("titles", source).decode().partition("\n")
        return label, name

    def known(self, source: int) -> Known:
        label, name = self.title(source)
        return Known(label, parse_text(self.text(source)), name)

    def spare_names(self) -> dict[str, str]:
        """Names of labels that have no terms yet."""
        return json.loads(self.arrays["spare_names"].tobytes())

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
        first, last = self.strand_sources.searchsorted([place, place + 1])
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
