"""Making an index, and adding to one."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from nextterm.core import InputError
from nextterm.locking import locked
from nextterm.lookup.catalogue import Catalogue, precedence
from nextterm.lookup.container import write_arrays
from nextterm.lookup.index import FILE_NAME, VERSION, Index, Known, digest, packed, parse_text
from nextterm.lookup.parts import WHOLE, indexed_parts
from nextterm.lookup.relations import repeat_table
from nextterm.lookup.tokens import ALPHABETS, POSITION_BITS, WINDOW, Alphabet, Strands, sort_keys
from nextterm.progress import note

_SOURCES_AT_ONCE = 1_000
_POSITIONS_AT_ONCE = 1 << 14


def build_index(folder: Path, known: Iterable[Known]) -> int:
    """Adds sequences to the index in `folder`, or starts one. Returns how many sequences it then holds.

    It waits for other writers. The file is replaced in one step at the end, and is left alone if nothing is new.
    """
    with locked(Path(folder)):
        path = Path(folder) / FILE_NAME
        # A catalogue is a copy, so the file is no longer mapped when it is replaced.
        old = Catalogue.of(Index(folder)) if path.exists() else Catalogue()
        catalogue = Catalogue(set(old.entries), dict(old.names), set(old.marks))
        corrected = catalogue.add(known)
        if not path.exists() or catalogue != old:
            write_arrays(path, VERSION, _arrays(catalogue))
    if corrected:
        note(f"{len(corrected):,} replaced by a newer version, first {min(corrected)[0]}")
    return len({text for _, text in catalogue.entries})


def _blobs(name: str, blobs: Sequence[bytes]) -> dict[str, np.ndarray]:
    starts = np.cumsum([0, *map(len, blobs)])
    return {name: np.frombuffer(b"".join(blobs), np.uint8), f"{name}_starts": starts}


def _arrays(catalogue: Catalogue) -> dict[str, np.ndarray]:
    # Among equal matches the search meets the lowest A-number first, which is the best known.
    entries = sorted(catalogue.entries, key=lambda entry: (precedence(entry[0]), entry[1]))
    numbers: dict[bytes, int] = {}
    labels: list[str] = []
    other_labels, names = [], catalogue.names
    for label, text in entries:
        if text in numbers:
            other_labels.append((label, numbers[text]))
        else:
            numbers[text] = len(labels)
            labels.append(label)
    texts = list(numbers)
    digests = np.array([digest(text) for text in texts], np.uint64)
    unshown = {"labels": other_labels, "names": {key: names[key] for key in sorted(names.keys() - labels)}}
    arrays: dict[str, np.ndarray] = {
        "digests": np.sort(digests),
        "digest_sources": np.argsort(digests).astype(np.uint32),
        **_blobs("texts", list(map(packed, texts))),
        **_blobs("titles", [f"{label}\n{names.get(label, '')}".encode() for label in labels]),
        "unshown": np.frombuffer(json.dumps(unshown).encode(), np.uint8),
        "file_marks": np.array(sorted(catalogue.marks), np.uint64),
    }
    strands, sources, parts = _strands(texts)
    if strands.starts[-1] >> POSITION_BITS:
        raise InputError(f"an index holds at most {1 << POSITION_BITS:,} terms")
    arrays["strand_starts"] = strands.starts
    arrays["strand_sources"], arrays["strand_parts"] = np.array(sources, np.uint32), np.array(parts, np.uint8)
    wholes = np.flatnonzero(arrays["strand_parts"] == WHOLE)
    arrays["repeat_strands"], arrays["repeats"] = repeat_table(strands, wholes)
    for alphabet in ALPHABETS:
        arrays[f"{alphabet.name}_tokens"] = strands.tokens[alphabet]
        arrays[f"{alphabet.name}_buckets"], arrays[f"{alphabet.name}_entries"] = _table(alphabet, strands)
    return arrays


def _strands(texts: Sequence[bytes]) -> tuple[Strands, list[int], list[int]]:
    """All indexed parts of all sources, with the source and the kind of each."""
    pieces, sources, parts = [Strands.of([])], [], []
    for first in range(0, len(texts), _SOURCES_AT_ONCE):
        sequences = []
        for source, text in enumerate(texts[first : first + _SOURCES_AT_ONCE], first):
            for part, terms in indexed_parts(parse_text(text)):
                sources.append(source)
                parts.append(part)
                sequences.append(terms)
        pieces.append(Strands.of(sequences))
    return Strands.joined(pieces), sources, parts


def _table(alphabet: Alphabet, strands: Strands) -> tuple[np.ndarray, np.ndarray]:
    """Where each bucket starts, and an entry for each term that has enough terms before it."""
    starts = strands.starts.astype(np.int32)
    before = np.arange(WINDOW, starts[-1], dtype=np.int32) - np.repeat(starts[:-1], np.diff(starts))
    kept = np.flatnonzero(before >= alphabet.bucket_depth + alphabet.overhang)
    bucket_bits = max(12, len(kept).bit_length() - 2)
    buckets, entries = np.empty(len(kept), np.uint32), np.empty(len(kept), np.uint64)
    for first in range(0, len(kept), _POSITIONS_AT_ONCE):
        chunk = slice(first, first + _POSITIONS_AT_ONCE)
        positions = kept[chunk] + WINDOW
        endings = strands.endings(alphabet, positions, before[kept[chunk]])
        buckets[chunk], keys = sort_keys(alphabet, endings, bucket_bits)
        entries[chunk] = keys | positions.astype(np.uint64)
    directory = np.cumsum(np.bincount(buckets + 1, minlength=(1 << bucket_bits) + 1)).astype(np.uint32)
    # Two sorts of plain words are several times as fast as np.lexsort.
    by_entry = np.argsort(entries)
    ranked = buckets[by_entry].astype(np.uint64) << np.uint64(32) | np.arange(len(kept), dtype=np.uint64)
    ranked.sort()
    return directory, entries[by_entry[ranked.astype(np.uint32)]]
