"""Kaggle's tables: `Id,Sequence` rows, and `Id,Last` submissions and solutions."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path

from nextterm.core import InputError, Terms
from nextterm.formats.terms import parse_integer, parse_terms, quoted
from nextterm.formats.text import MAX_LINE, read_lines
from nextterm.formats.writing import unescape

MAX_TITLE_LINES = 50
_SEPARATORS = ",;\t| "
_SUMS = ("total", "sum", "grand total")

csv.field_size_limit(MAX_LINE)


def _find_header(path: Path, lines: Iterator[str], column: str) -> tuple[int, str, list[str]]:
    """The header's line number, separator and lower-case names. Lines above it are a title."""
    problem = f"{path}, line 1: no header with the columns Id and {column}"
    wanted = {"id": "Id", column.lower(): column}
    for number, line in enumerate(islice(lines, MAX_TITLE_LINES), 1):
        for separator in _SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            names = [cell.strip().lower() for cell in cells]
            missing = [shown for name, shown in wanted.items() if name not in names]
            if len(missing) == 1:
                problem = f"{path}, line {number}: the column {missing[0]} is missing"
            if missing:
                continue
            for name, shown in wanted.items():
                if names.count(name) > 1:
                    raise InputError(f"{path}, line {number}: two columns are named {shown}")
            return number, separator, names
    raise InputError(problem)


def _is_filler(cells: list[str], names: list[str]) -> bool:
    return "".join(cells).strip() in ("", "```") or [cell.strip().lower() for cell in cells] == names


def _read_column[Cell](path: Path, column: str, parse: Callable[[str], Cell]) -> Iterator[tuple[str, Cell]]:
    lines = read_lines(path)
    header_line, separator, names = _find_header(path, lines, column)
    id_at, cell_at = names.index("id"), names.index(column.lower())
    width = max(at for at, name in enumerate(names) if name) + 1
    trimmed = (line.rstrip(" \n") + "\n" for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True)
    first_seen: dict[str, int] = {}
    next_line = header_line + 1
    for cells in reader:
        line, next_line = next_line, header_line + reader.line_num + 1
        # Most rows begin with a number, and so are neither empty nor the header again.
        if not (cells and cells[0].isdigit()) and _is_filler(cells, names):
            continue
        try:
            if any(cell.endswith("\n") or '"' in cell for cell in cells[cell_at : cell_at + 1]):
                raise InputError("a quotation mark is not closed")
            if "".join(cells[width:]).strip():
                raise InputError(f"{len(cells)} fields under {width} columns; put the {column} in quotes")
            if len(cells) <= max(id_at, cell_at):
                raise InputError(f"the row has no {column if len(cells) <= cell_at else 'Id'}")
            row_id = unescape(cells[id_at].strip())
            if not row_id:
                raise InputError("the Id is empty")
            if row_id.lower() in _SUMS and first_seen and all(map(str.isdigit, first_seen)):
                raise InputError(f"{quoted(row_id)} sums up the rows above it; leave that row out")
            if first_seen.setdefault(row_id, line) != line:
                raise InputError(f"the Id {quoted(row_id)} repeats that of line {first_seen[row_id]}")
            yield row_id, parse(cells[cell_at])
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
    if not first_seen:
        raise InputError(f"{path}, line {header_line}: there are no rows under the header")


def _by_id[Cell](rows: Iterable[tuple[str, Cell]]) -> dict[str, Cell]:
    """Ids that all end in ".0" are whole numbers that passed through a column of floats."""
    cells = dict(rows)
    if all(re.fullmatch(r"[0-9]+\.0", key) for key in cells):
        return {key.removesuffix(".0"): cell for key, cell in cells.items()}
    return cells


def read_rows(path: Path) -> dict[str, Terms]:
    """Each row's terms by its Id, in the file's order."""
    return _by_id(_read_column(path, "Sequence", parse_terms))


def read_rows_into(path: Path, keep: Callable[[Terms], None]) -> list[str]:
    """The Ids. Each row's terms go to `keep`, so that a large file need not fit in memory."""
    return list(_by_id(_read_column(path, "Sequence", lambda cell: keep(parse_terms(cell)))))


def read_answers(path: Path) -> dict[str, int]:
    """Each row's last term by its Id, from a submission or a solution."""
    return _by_id(_read_column(path, "Last", parse_integer))
