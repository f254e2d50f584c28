"""Making an index, and adding to one."""

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from nextterm.core import InputError
from nextterm.lookup.container import write_arrays
from nextterm.lookup.index import FILE_NAME, VERSION, Index, Known, digest, parse_text, stored_text
from nextterm.lookup.parts import indexed_parts
from nextterm.lookup.tokens import ALPHABETS, POSITION_BITS, WINDOW, Alphabet, Strands, sort_keys

A_NUMBER = re.compile(r"A[0-9]{6,7}")
_SOURCES_AT_ONCE = 1_000
_POSITIONS_AT_ONCE = 1 << 14


def build_index(folder: Path, known: Iterable[Known]) -> int:
    """Adds sequences to the index in `folder`, or starts one. Returns how many sequences it then holds.

    The file is replaced in one step at the end, and is left alone if nothing is new.
    """
    path = Path(folder) / FILE_NAME
    old_labels, old_names = _read_catalogue(Index(folder)) if path.exists() else ({}, {})
    labels, names = dict(old_labels), dict(old_names)
    for entry in known:
        label, text = " ".join(entry.label.split()), stored_text(entry.terms)
        if text and (text not in labels or _precedence(label) < _precedence(labels[text])):
            labels[text] = label
        if name := " ".join(entry.name.split()):
            names[label] = name
    labels = _without_shorter_copies(labels)
    if not path.exists() or (labels, names) != (old_labels, old_names):
        write_arrays(path, VERSION, _arrays(labels, names))
    return len(labels)


def _read_catalogue(index: Index) -> tuple[dict[bytes, str], dict[str, str]]:
    """The label of each text of terms, and the name of each label."""
    labels, names = {}, index.spare_names()
    for source in range(len(index)):
        label, name = index.title(source)
        labels[index.text(source)] = label
        if name:
            names[label] = name
    return labels, names


def _precedence(label: str) -> tuple[bool, str]:
    """Equal sequences are stored once, under the lowest A-number if they have one."""
    return not A_NUMBER.fullmatch(label), label


def _without_shorter_copies(labels: dict[bytes, str]) -> dict[bytes, str]:
    """Leaves out a sequence if another of the same label starts with it."""
    ordered = sorted((label, text + b",") for text, label in labels.items())
    return {
        text[:-1]: label
        for (label, text), (next_label, next_text) in zip(ordered, [*ordered[1:], ("", b"")])
        if label != next_label or not next_text.startswith(text)
    }


def _blobs(name: str, blobs: Sequence[bytes]) -> dict[str, np.ndarray]:
    starts = np.cumsum([0, *map(len, blobs)])
    return {name: np.frombuffer(b"".join(blobs), np.uint8), f"{name}_starts": starts}


def _arrays(labels: dict[bytes, str], names: dict[str, str]) -> dict[str, np.ndarray]:
    # In the order of their digests, the sources are a fair sample wherever only some are read, and the
    # file depends neither on the order of adding nor on how it was split.
    digests = sorted((digest(text), text) for text in labels)
    texts = [text for _, text in digests]
    used = set(labels.values())
    spare_names = {label: name for label, name in sorted(names.items()) if label not in used}
    arrays = {
        "digests": np.array([number for number, _ in digests], np.uint64),
        **_blobs("texts", texts),
        **_blobs("titles", [f"{labels[text]}\n{names.get(labels[text], '')}".encode() for text in texts]),
        "spare_names": np.frombuffer(json.dumps(spare_names).encode(), np.uint8),
    }
    strands, sources, parts = _strands(texts)
    if strands.starts[-1] >> POSITION_BITS:
        raise InputError(f"an index holds at most {1 << POSITION_BITS:,} terms")
    arrays["strand_starts"] = strands.starts
    arrays["strand_sources"], arrays["strand_parts"] = np.array(sources, np.int64), np.array(parts, np.uint8)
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
