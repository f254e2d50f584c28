"""Examples from a CSV file: one column for each argument, and the outputs last."""

import csv
import re
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from nextterm.core import InputError
from nextterm.formats.characters import tidy
from nextterm.formats.columns import counts
from nextterm.formats.grids import is_text
from nextterm.formats.numerals import is_number, proven_point, ratio, refuse_readings, unmarked, without_marks
from nextterm.formats.terms import quoted
from nextterm.formats.text import read_lines
from nextterm.formula.examples import MOST_EXAMPLES, read_number
from nextterm.formula.operations import is_free_name
from nextterm.progress import note

_CURRENCY = re.compile("^([-+]?)[$\u20ac\u00a3\u00a5]\\s?(?=[-+.0-9])|(?<=[0-9])\\s?[$\u20ac\u00a3\u00a5]$")
_NO_ROW = re.compile(r"\s*(?:#(?!N/A|[A-Z/0]+[!?]|[,;\t]).*|```\w*|sep=.|[|+][-|+:= ]*)\s*")
_NO_VALUE = re.compile(r"|[-?]|#?n/?a|nan|null|none|#.*!", re.IGNORECASE)
_GROUP = re.compile(r"0[0-9]{2}")

Row = tuple[int, list[str]]  # a line's number and its cells


class Table(NamedTuple):
    inputs: list[list[float]]
    outputs: list[float]
    names: list[str] | None


class _Column(NamedTuple):
    place: int
    name: str
    cells: list[str]

    def __str__(self) -> str:
        return f"the column {quoted(self.name)}" if self.name else f"column {self.place}"


def _rows(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold something, less the columns that hold nothing."""
    cleaned = (line.strip() if separator == " " else line for line in lines)
    reader = csv.reader(cleaned, delimiter=separator, skipinitialspace=True)
    rows = [(reader.line_num, [_CURRENCY.sub(r"\1", cell.strip()) for cell in row]) for row in reader]
    used = sorted({at for _, cells in rows for at, cell in enumerate(cells) if cell})
    return [
        (line, [cells[at] if at < len(cells) else "" for at in used]) for line, cells in rows if any(cells)
    ]


def _fit(rows: list[Row]) -> int:
    """How many rows have an input and an output, be they written well or not."""
    return sum(
        any(map(is_number, cells)) and sum(not is_text(cell) for cell in cells) > 1 for _, cells in rows
    )


def _names(header: list[str]) -> list[str] | None:
    names = [re.sub(r"\W+", "_", cell).strip("_") for cell in header[:-1]]
    return names if all(header) and all(map(is_free_name, names)) and len(set(names)) == len(names) else None


def _split(rows: list[Row], separator: str) -> tuple[list[str], list[Row]]:
    """The header, if there is one, and the rows under it."""
    start = next(at for at, row in enumerate(rows) if _fit([row]))
    # A row that lacks a cell is no title, and must be refused.
    while start and not all(map(is_text, rows[start - 1][1])) and not is_text(rows[start - 1][1][0]):
        start -= 1
    above = [cells for _, cells in rows[:start]]
    if above[1:] and all(above[-2][1:]) and not any(re.match(r"[^\W\d]", cell) for cell in above[-1]):
        above.pop()  # units
    header = above[-1] if above else []
    body = [(line, cells) for line, cells in rows[start:] if cells != header]
    if separator == " " and header[2:] and not header[-1] and counts([cells[0] for _, cells in body]):
        header = ["", *header[:-1]]  # pandas and R begin it above the second column
    elif sum(map(bool, header)) > 1 and (
        line := next((n for n, cells in body if cells[-1] and not header[-1]), 0)
    ):
        raise InputError(f"line {line} has more cells than the header; put a number with commas in quotes")
    return header, body


def _numeric_columns(header: list[str], body: list[Row]) -> tuple[list[_Column], list[_Column]]:
    """The columns of numbers, and those of text."""
    cells = zip(*(cells for _, cells in body))
    columns = [_Column(at + 1, header[at] if header else "", list(each)) for at, each in enumerate(cells)]
    numeric = [column for column in columns if not all(map(is_text, column.cells))]
    texts = [column for column in columns if any(column.cells) and all(map(is_text, column.cells))]
    if all(column.name for column in numeric) and (
        empty := [c for c in columns if c.name and all(map(_NO_VALUE.fullmatch, c.cells))]
    ):
        raise InputError(f"{empty[0]} has no values")
    # Such cells as sqrt(2) or USD 10, in the last column, were meant as the outputs.
    if texts and texts[-1].place > numeric[-1].place and all(re.search("[0-9]", c) for c in texts[-1].cells):
        raise InputError(
            f"{texts[-1]} holds {quoted(texts[-1].cells[0])}, not numbers; correct it or leave it out"
        )
    first, *others = numeric
    is_unnamed = first.name in ("", "Unnamed: 0") and all(column.name for column in others)
    if is_unnamed and len(others) > 1 and counts(first.cells):
        return others, [first, *texts]
    return numeric, texts


def _values(column: _Column, lines: list[int], point: str | None, separator: str) -> list[float]:
    # Semicolons come from lands that write 1.000 for a thousand, but a column of points throughout is decimal.
    trusted = ".," if separator == "," else "." * (separator != ";" or all("." in c for c in column.cells))
    try:
        words = without_marks(column.cells, point) if point else unmarked(column.cells, trusted)
    except InputError as error:
        raise InputError(f"{column}: {error}") from None
    if (
        separator in ", "
        and column.place > 1
        and (group := next(filter(_GROUP.fullmatch, column.cells), None))
    ):
        refuse_readings(group, "a cell", "part of a number with thousands", "put such numbers in quotes")
    values = []
    for line, word in zip(lines, words):
        value = Fraction(*ratio(word)) if "/" in word and is_number(word) and word[-2:] != "/0" else word
        values.append(read_number(value, f"line {line}: field {column.place}"))
    return values


def _table(lines: list[str]) -> tuple[Table, list[_Column]]:
    sample = lines[:200]
    # The comma comes late, since beside another separator it marks decimals.
    separator = max(";\t|, ", key=lambda each: _fit(_rows(sample, each)))
    if not _fit(rows := _rows(lines, separator)):
        raise InputError("no line has two or more numbers: the inputs, then the output")
    header, body = _split(rows, separator)
    numeric, skipped = _numeric_columns(header, body)
    if numeric[-1].name.lower() in ("x", "n", "input"):
        note(f"The outputs are taken from {numeric[-1]}, as it is the last.")
    point = proven_point([cell for column in numeric for cell in column.cells])
    *inputs, outputs = (_values(column, [line for line, _ in body], point, separator) for column in numeric)
    return Table(list(map(list, zip(*inputs))), outputs, _names([column.name for column in numeric])), skipped


def read_table(path: Path) -> Table:
    """The header is optional, and names the arguments. Lines above it are a title, and columns of text notes."""
    lines = []
    for line in read_lines(path):
        lines.append("\n" if _NO_ROW.fullmatch(line) else tidy(line))
        if len(lines) > 3 * MOST_EXAMPLES:
            raise InputError(f"{path}: has more than the limit of {MOST_EXAMPLES:,} examples")
    try:
        table, skipped = _table(lines)
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV file: {error}") from None
    except InputError as error:
        raise InputError(f"{path}{',' if str(error).startswith('line') else ':'} {error}") from None
    if skipped:
        note(f"{path}: left out {' and '.join(map(str, skipped))}, as text or row numbers")
    return table
