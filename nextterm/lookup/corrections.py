"""Which stored rows give way when a file is indexed. Tables may share names and Ids, so a label does not decide."""

from collections import defaultdict
from collections.abc import Mapping, Set
from operator import eq

from nextterm.core import shared_start
from nextterm.lookup.index import digest

Entry = tuple[str, bytes]  # a label and a text of terms


def mark(file: str, entry: Entry) -> int:
    """What the index keeps to know that the entry came from this file."""
    return digest(repr((file, entry)).encode())


def _one_starts_the_other(first: bytes, second: bytes) -> bool:
    return (first + b",").startswith(second + b",") or (second + b",").startswith(first + b",")


def _resemble(first: bytes, second: bytes) -> bool:
    """Whether most terms agree: in their places, or around a stretch that was put in or left out."""
    old, new = first.split(b","), second.split(b",")
    around = shared_start(old, new) + shared_start(old[::-1], new[::-1])
    return 2 * max(around, sum(map(eq, old, new))) > max(len(old), len(new))


def outdated(stored: Set[Entry], marks: Set[int], files: Mapping[str, Set[Entry]]) -> set[Entry]:
    """The stored entries that `files` correct.

    A row replaces the one of its label that came from the same file. A file that has moved is known by most
    of its rows agreeing with stored ones, and then a row replaces one that it resembles.
    """
    texts = defaultdict[str, list[bytes]](list)
    for label, text in stored:
        texts[label].append(text)
    gone: set[Entry] = set()
    for file, entries in files.items():
        shared = [(label, text) for label, text in entries if label in texts]
        gone.update(
            (label, old) for label, _ in shared for old in texts[label] if mark(file, (label, old)) in marks
        )
        changed = [
            [(label, old) for old in texts[label] if _resemble(old, text)]
            for label, text in shared
            if not any(_one_starts_the_other(old, text) for old in texts[label])
        ]
        if 2 * changed.count([]) < len(shared):
            gone.update(*changed)
    return gone.difference(*files.values())
