"""Writes Kaggle's tables: `Id,Sequence` rows and `Id,Last` submissions."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from nextterm.compressing import inner_name
from nextterm.core import Terms
from nextterm.files import atomic_text
from nextterm.formats.terms import join_terms

_FORMULA = re.compile(r"'*[=+@\t\r-](?![0-9]+$)")


def _escape(cell: str) -> str:
    """Keeps a spreadsheet from running text as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _write(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    separator = "\t" if inner_name(path).suffix.lower() == ".tsv" else ","
    with atomic_text(path) as text:
        writer = csv.writer(text, delimiter=separator, lineterminator="\n")
        writer.writerow(header)
        writer.writerows(rows)


def write_rows(path: Path, rows: Mapping[str, Terms]) -> None:
    _write(path, ["Id", "Sequence"], ((_escape(key), join_terms(terms)) for key, terms in rows.items()))


def write_answers(path: Path, rows: Iterable[Sequence[object]], more_columns: Sequence[str] = ()) -> None:
    """Writes rows of an Id, a last term and a cell for each of `more_columns`."""
    _write(path, ["Id", "Last", *more_columns], ([_escape(str(cell)) for cell in row] for row in rows))
