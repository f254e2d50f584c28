"""Examples from a CSV file: one column for each argument, and the outputs last."""

import csv
import re
from pathlib import Path
from typing import NamedTuple

from nextterm.core import InputError
from nextterm.formats.text import read_lines
from nextterm.formula.examples import MOST_EXAMPLES, NUMBER, read_number
from nextterm.formula.operations import is_free_name

_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")

Row = tuple[int, list[str]]  # a line's number and its cells


class Table(NamedTuple):
    inputs: list[list[float]]
    outputs: list[float]
    names: list[str] | None


def _rows(lines: list[str], separator: str) -> list[Row]:
    """The rows that hold something, less the columns that hold nothing."""
    cleaned = (line.strip() if separator == " " else line for line in lines)
    reader = csv.reader(cleaned, delimiter=separator, skipinitialspace=True)
    rows = [
        (reader.line_num, [cell.strip().replace("\N{MINUS SIGN}", "-") for cell in row]) for row in reader
    ]
    used = sorted({at for _, cells in rows for at, cell in enumerate(cells) if cell})
    return [
        (line, [cells[at] if at < len(cells) else "" for at in used]) for line, cells in rows if any(cells)
    ]


def _is_numeric(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell) or _DECIMAL_COMMA.fullmatch(cell))


def _numeric_rows(rows: list[Row]) -> int:
    return sum(sum(map(_is_numeric, cells)) > 1 for _, cells in rows)


def _names(header: list[str]) -> list[str] | None:
    names = [re.sub(r"\W+", "_", cell).strip("_") for cell in header[:-1]]
    return names if all(header) and all(map(is_free_name, names)) and len(set(names)) == len(names) else None


def read_table(path: Path) -> Table:
    """The header is optional, and names the arguments. Lines above it are a title, and columns of text notes."""
    lines = []
    for line in read_lines(path):
        lines.append(line)
        if len(lines) > 3 * MOST_EXAMPLES:
            raise InputError(f"{path}: has more than the limit of {MOST_EXAMPLES:,} examples")
    try:
        # The comma comes late, since beside another separator it marks decimals.
        separator = max(";\t|, ", key=lambda each: _numeric_rows(_rows(lines, each)))
        rows = _rows(lines, separator)
    except csv.Error as error:
        raise InputError(f"{path}: not a CSV file: {error}") from None
    if not _numeric_rows(rows):
        raise InputError(f"{path}: no line has two or more numbers: the inputs, then the output")
    start = next(at for at, (_, cells) in enumerate(rows) if any(map(_is_numeric, cells)))
    names = rows[start - 1][1] if start else []
    lines_below = [(line, cells) for line, cells in rows[start:] if cells != names]
    columns = list(zip(*(cells for _, cells in lines_below)))
    kept = [at for at, column in enumerate(columns) if any(map(_is_numeric, column))]
    header = [names[at] for at in kept] if start else []
    if all(header) and (empty := [name for name, column in zip(names, columns) if name and not any(column)]):
        raise InputError(f"{path}: the column {empty[0]!r} has no values")
    body = [(line, [cells[at] for at in kept]) for line, cells in lines_below]
    commas = [(line, cell) for line, cells in body for cell in cells if _DECIMAL_COMMA.fullmatch(cell)]
    if commas and all(_THOUSANDS.fullmatch(cell) for _, cell in commas):
        number, cell = commas[0]
        raise InputError(
            f"{path}, line {number}: {cell} may hold decimals or thousands; write it without a comma"
        )
    numbers = [
        [
            read_number(
                cell.replace(",", ".") if _is_numeric(cell) else cell, f"{path}, line {line}: field {at + 1}"
            )
            for at, cell in zip(kept, cells)
        ]
        for line, cells in body
    ]
    return Table(
        [row[:-1] for row in numbers], [row[-1] for row in numbers], _names(header) if header else None
    )
