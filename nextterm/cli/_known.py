"""Known sequences out of a user's files, each recognised by what it holds."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from nextterm.core import InputError
from nextterm.formats.kaggle import MAX_TITLE_LINES, read_rows
from nextterm.formats.oeis import read_names, read_stripped
from nextterm.formats.programs import ProgramFile, read_programs
from nextterm.formats.text import naming_damage, read_lines, read_text
from nextterm.lookup.index import A_NUMBER, Known

_TAR = re.compile(r"\.(tar(\.\w+)?|tgz|txz|tbz2?)$", re.IGNORECASE)
_COLUMN = re.compile(r"(^|[,;\t|\"])\s*(id|sequence)\s*([,;\t|\"]|$)|^id +sequence$", re.IGNORECASE)
_ENTRY = re.compile(rf"{A_NUMBER.pattern}\b\s*(,|[-0-9,;\s]+$)?", re.IGNORECASE)
_ROW = " row "


def read_known(path: Path, programs: list[ProgramFile]) -> Iterator[Known]:
    """The sequences or names of a Kaggle table, an OEIS dump, or LODA programs, which join `programs`."""
    earlier = len(programs)
    if _holds_programs(path):
        programs += read_programs(path)
    elif path.suffix.lower() == ".asm" and A_NUMBER.fullmatch(path.stem.upper()):
        programs.append(ProgramFile(int(path.stem[1:]), read_text(path)))
    if programs[earlier:]:
        return map(_listed, programs[earlier:])
    lines = (line for line in map(str.strip, read_lines(path)) if line and not line.startswith("#"))
    start = list(islice(lines, MAX_TITLE_LINES))
    for line in start:
        if _ENTRY.match(line):
            with_terms = [bool(entry[1]) for entry in map(_ENTRY.match, start) if entry]
            if 2 * sum(with_terms) > len(with_terms):
                return (Known(label, terms) for label, terms in read_stripped(path).items())
            return (Known(label, (), name) for label, name in read_names(path).items())
        if _COLUMN.search(line):
            return (Known(_row_label(path, key), terms) for key, terms in read_rows(path).items())
    raise InputError(f"{path}: is not a table of Id and Sequence, an OEIS dump or LODA programs")


def origin(label: str) -> str:
    """The table that a label's row is from, or the OEIS."""
    return "the OEIS and LODA" if A_NUMBER.fullmatch(label) else label.partition(_ROW)[0]


def _holds_programs(path: Path) -> bool:
    if path.is_dir() or _TAR.search(path.name):
        return True
    if path.suffix.lower() != ".zip":
        return False
    with naming_damage(path), zipfile.ZipFile(path) as archive:
        return any(name.lower().endswith(".asm") for name in archive.namelist())


def _listed(program: ProgramFile) -> Known:
    return Known(f"A{program.number:06}", program.listed_terms, program.name)


def _row_label(path: Path, key: str) -> str:
    """Tables share Ids, so a label has the table's name too: "train row 3"."""
    table = re.sub(r"(\.(csv|tsv|txt|gz|zip))+$", "", path.name, flags=re.IGNORECASE)
    return key if A_NUMBER.fullmatch(key) else f"{table}{_ROW}{key}"
