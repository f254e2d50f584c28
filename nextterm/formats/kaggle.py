"""Kaggle's tables: `Id,Sequence` rows, and `Id,Last` submissions and solutions."""

import csv
import gzip
import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from nextterm.core import InputError, Terms
from nextterm.files import atomic_path
from nextterm.formats.terms import join_terms, parse_integer, parse_terms, quoted
from nextterm.formats.text import MAX_LINE, read_lines

MAX_TITLE_LINES = 50
_SEPARATORS = ",;\t| "
_FORMULA = re.compile(r"'*[=+@\t\r-](?![0-9]+$)")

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
        if not "".join(cells).strip() or [cell.strip().lower() for cell in cells] == names:
            continue
        try:
            if any(cell.endswith("\n") or '"' in cell for cell in cells[cell_at : cell_at + 1]):
                raise InputError("a quotation mark is not closed")
            if "".join(cells[width:]).strip():
                raise InputError(f"{len(cells)} fields under {width} columns; put the {column} in quotes")
            if len(cells) <= max(id_at, cell_at):
                raise InputError(f"the row has no {column if len(cells) <= cell_at else 'Id'}")
            row_id = _unescape(cells[id_at].strip())
            if not row_id:
                raise InputError("the Id is empty")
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


def _escape(cell: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        # With no name and no time inside, equal tables are equal files.
        packed = gzip.GzipFile("", "wb", 6, file, mtime=0) if path.suffix == ".gz" else file
        with io.TextIOWrapper(packed, encoding="utf-8", newline="") as text:
            writer = csv.writer(text, lineterminator="\n")
            writer.writerow(header)
            writer.writerows(rows)


def write_rows(path: Path, rows: Mapping[str, Terms]) -> None:
    _write(path, ["Id", "Sequence"], ((_escape(key), join_terms(terms)) for key, terms in rows.items()))


def write_answers(path: Path, rows: Iterable[Sequence[object]], more_columns: Sequence[str] = ()) -> None:
    """Writes rows of an Id, a last term and a cell for each of `more_columns`."""
    _write(path, ["Id", "Last", *more_columns], ([_escape(str(cell)) for cell in row] for row in rows))
