"""Tables whose cells one sign sets apart: CSV, TSV, semicolons, Markdown and LaTeX."""

import csv
import re
from dataclasses import replace
from itertools import chain

from nextterm.core import InputError
from nextterm.formats.columns import mostly_counts
from nextterm.formats.grids import from_table, is_text
from nextterm.formats.numerals import is_gap, is_number
from nextterm.formats.question import Question
from nextterm.formats.separators import Rows
from nextterm.formats.terms import quoted
from nextterm.formats.text import MAX_LINE
from nextterm.formats.titles import refuse_terms_in

csv.field_size_limit(MAX_LINE)


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        line = line.removeprefix("|")
    cells = (
        next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
        if '"' in line
        else line.split(delimiter)
    )
    cells = [cell.strip() for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _start(rows: Rows) -> int:
    """The first row of terms: the first that begins with a number, or else the first with one after its name."""
    by_number = (at for at, row in enumerate(rows) if is_number(next(filter(None, row), "")))
    by_name = (at for at in range(1, len(rows)) if _has_number(rows[at]) > _has_number(rows[at - 1]))
    return next(chain(by_number, by_name), 0)


def _header_lines(rows: Rows, start: int) -> range:
    """The lines of text just above the terms, which may give names, groups and units."""
    first = start
    while first and len(rows[first - 1]) > 1 and all(map(is_text, rows[first - 1])):
        first -= 1
    return range(first, start)


def _is_list(lines: list[str], body: Rows, delimiter: str) -> bool:
    """Though the line above has the delimiter too, as a title may have a comma."""
    if any(delimiter not in line for line in lines[:2]):
        return True
    is_indexed = mostly_counts([row[0] for row in body])
    return delimiter == "," and ", " in lines[0] and not (is_indexed or is_text(body[0][0]))


def _are_pairs(lines: list[str], body: Rows, delimiter: str) -> bool:
    """With no header. Commas are left to the reader of lists, as they may mark thousands."""
    if delimiter == "," or {len(row) for row in body[:-1]} != {2} or len(body[-1]) > 2:
        return False
    runs_on = delimiter == ";" and lines[0].endswith(";") and not lines[-1].endswith(";")
    is_whole = delimiter in lines[-1] or is_gap(body[-1][0])
    return is_whole and not runs_on and mostly_counts([row[0] for row in body])


def _table(lines: list[str], delimiter: str, trusted: str) -> Question | None:
    rows = [_cells(line, delimiter) or [""] for line in lines]
    if len(rows) > 2 and rows[0][1:] in (["0"], ["0", "1"]) and is_text(rows[0][0]) and is_number(rows[1][0]):
        rows[0][1:] = [f"column {name}" for name in rows[0][1:]]  # as pandas numbers those with no name
    start = _start(rows)
    if not _has_number(rows[start]) or not rows[start][0]:
        return None
    above = _header_lines(rows, start)
    wide = [rows[at] for at in above if len(rows[at]) >= len(rows[start])] or [rows[at] for at in above]
    named = [row for row in wide if all(re.match(r"[^\W\d]|#|$", name) for name in row)]
    header = (named or wide or [[]])[-1]
    body = [row for row in rows[start:] if row != header]
    if not header:
        if not _are_pairs(lines[start:], body, delimiter) or (
            start and re.search(r"[0-9]\W*$", lines[start - 1])
        ):
            return None
    elif _is_list(lines[start:], body, delimiter) or (len(body) == 1 and len(body[0]) > len(header)):
        return None
    elif broken := next((row for row in body if len(row) > len(header)), None):
        shown = quoted(delimiter.join(broken))
        raise InputError(
            f"the line {shown} has more cells than the header; put a number with commas in quotes"
        )
    refuse_terms_in(lines[: above.start])
    question = from_table(header or ["n", ""], body, "" if delimiter == ";" else trusted)
    return replace(question, title="\n".join(lines[: above.start]))


def read_delimited(lines: list[str], trusted: str) -> Question | None:
    """None if the lines are no such table, as a wrapped list is not."""
    if len(lines) < 2:
        return None
    for delimiter in "\t|;&,":
        if 2 * sum(delimiter in line for line in lines[-9:]) > min(len(lines), 9):
            return _table(lines, delimiter, trusted)
    return None
