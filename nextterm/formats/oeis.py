"""The OEIS's dumps: `stripped` holds each sequence's terms, and `names` its name."""

import re
from collections.abc import Iterator
from pathlib import Path

from nextterm.core import InputError, Terms
from nextterm.formats.terms import parse_terms, quoted
from nextterm.formats.text import read_lines

_ENTRY = re.compile(r"([Aa][0-9]{6,7})\b\s*(.*)")


def _entries(path: Path) -> Iterator[tuple[int, str, str]]:
    found = False
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if entry := _ENTRY.fullmatch(line):
            found = True
            yield number, entry[1].upper(), entry[2]
        elif found and line and not line.startswith("#"):
            raise InputError(f"{path}, line {number}: {quoted(line)} does not start with an A-number")
    if not found:
        raise InputError(f"{path}: no line starts with an A-number, so this is not an OEIS dump")


def read_stripped(path: Path) -> dict[str, Terms]:
    """Terms by A-number. Entries that have no terms yet are left out."""
    sequences = {}
    for number, key, text in _entries(path):
        try:
            if listed := text.strip(", "):
                sequences[key] = parse_terms(listed)
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error}") from None
    return sequences


def read_names(path: Path) -> dict[str, str]:
    return {key: name for _, key, name in _entries(path)}
