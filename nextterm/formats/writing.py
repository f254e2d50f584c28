"""Writes Kaggle's tables: `Id,Sequence` rows and `Id,Last` submissions."""

import csv
import gzip
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nextterm.core import Terms
from nextterm.files import atomic_path
from nextterm.formats.terms import join_terms

_FORMULA = re.compile(r"'*[=+@\t\r-](?![0-9]+$)")


def _escape(cell: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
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
