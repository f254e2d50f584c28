"""Files of `factored=expanded` lines."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from nextterm.core import InputError
from nextterm.files import write_text
from nextterm.formats.terms import MINUS_SIGNS, quoted
from nextterm.formats.text import read_lines
from nextterm.neural.polynomial_encoding import Pair, variable

MOST_LINES = 5_000_000
LONGEST_LINE = 200
_SYMBOLS = re.compile(r"[0-9A-Za-z+\-*/^().]*")
# A blank between two digits or letters stays, to be refused: "1 2" must not be read as 12.
_BLANK = re.compile(r"(?<!\w)\s|\s(?!\w)")


def numbered_lines(path: Path) -> Iterator[tuple[str, str, str]]:
    """The place and the two sides of each line that is not empty. The right side may be empty."""
    found = False
    for number, line in enumerate(read_lines(path), 1):
        place = f"{path}, line {number}"
        if number > MOST_LINES:
            raise InputError(f"{path}: has more than the limit of {MOST_LINES:,} lines")
        # A spreadsheet adds quotes and empty cells.
        if text := line.strip().strip("\"',; \t"):
            if len(text) > LONGEST_LINE:
                raise InputError(f"{place}: is longer than the limit of {LONGEST_LINE} characters")
            left, _, right = _BLANK.sub("", text).translate(MINUS_SIGNS).partition("=")
            if not left:
                raise InputError(f"{place}: nothing stands before the =")
            found = True
            yield place, left, right
    if not found:
        raise InputError(f"{path}: holds no lines")


def read_pairs(path: Path) -> list[Pair]:
    pairs = []
    for place, left, right in numbered_lines(path):
        if not right or variable(right) not in (variable(left), ""):
            raise InputError(f"{place}: {quoted(left)} needs = and its expansion, in the same variable")
        if unknown := _SYMBOLS.sub("", left + right):
            raise InputError(f"{place}: unknown symbol {unknown[0]!r}")
        pairs.append((left, right))
    return pairs


def write_pairs(path: Path, pairs: Iterable[Pair]) -> None:
    write_text(path, "".join(f"{left}={right}\n" for left, right in pairs))
