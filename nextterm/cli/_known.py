"""Known sequences out of a user's files, each recognised by what it holds."""

import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path, PurePath

from nextterm.core import InputError
from nextterm.formats.entries import internal_entries
from nextterm.formats.kaggle import MAX_TITLE_LINES, read_rows
from nextterm.formats.oeis import read_names, read_stripped
from nextterm.formats.pasted import B_FILE_NAME, parse_question
from nextterm.formats.programs import PROGRAM_NAME, ProgramFile, named_files, program_file
from nextterm.formats.terms import parse_terms
from nextterm.formats.text import MAX_LINE, as_text, naming_damage, read_lines, read_text
from nextterm.lookup.index import A_NUMBER, Known

_TAR = re.compile(r"\.(tar(\.\w+)?|tgz|txz|tbz2?)$", re.IGNORECASE)
_ENDINGS = re.compile(r"(\.(csv|tsv|txt|seq|json|gz|zip|bz2|xz|zst))+$", re.IGNORECASE)
_MEMBER = re.compile(
    rf"{PROGRAM_NAME.pattern}|(?:^|/)(?:[^./][^/]*\.seq|{B_FILE_NAME.pattern})$", re.IGNORECASE
)
_COLUMN = re.compile(r"(^|[,;\t|\"])\s*(id|sequence)\s*([,;\t|\"]|$)|^id +sequence$", re.IGNORECASE)
_ENTRY = re.compile(rf"{A_NUMBER.pattern}\b\s*(,|[-0-9,;\s]+$)?", re.IGNORECASE)
_FIELD = re.compile(r"%[SV]\s")
_INDEX_AND_TERM = re.compile(r"-?[0-9]+(?:\s+|\s*[,;]\s*)\S+")
_ROW = " row "


def read_known(path: Path, programs: list[ProgramFile]) -> Iterator[Known]:
    """The sequences or names of a Kaggle table, of the OEIS's files, or of LODA programs, which join `programs`."""
    if _holds_many_files(path):
        return _members(path, programs)
    if path.suffix.lower() == ".asm" and A_NUMBER.fullmatch(path.stem.upper()):
        programs.append(ProgramFile(int(path.stem[1:]), read_text(path)))
        return map(_listed, programs[-1:])
    lines = (line for line in map(str.strip, read_lines(path)) if line and not line.startswith("#"))
    start = list(islice(lines, MAX_TITLE_LINES))
    # A b-file may have a title that begins with its A-number.
    is_b_file = 2 * sum(bool(_INDEX_AND_TERM.fullmatch(line)) for line in start) > len(start)
    for line in start:
        if _FIELD.match(line):
            return iter(_entries(path, read_text(path)))
        if _ENTRY.match(line) and not is_b_file:
            with_terms = [bool(entry[1]) for entry in map(_ENTRY.match, start) if entry]
            if 2 * sum(with_terms) > len(with_terms):
                return (Known(label, terms) for label, terms in read_stripped(path).items())
            return (Known(label, (), name) for label, name in read_names(path).items())
        if _COLUMN.search(line):
            return (Known(_row_label(path, key), terms) for key, terms in read_rows(path).items())
    if is_b_file or _MEMBER.search(path.name):
        return iter(_entries(path, read_text(path)))
    raise InputError(
        f"{path}: is not a table of Id and Sequence, an OEIS dump or entry, a b-file or LODA programs"
    )


def origin(label: str) -> str:
    """The table that a label's row is from, or the OEIS."""
    return "the OEIS and LODA" if A_NUMBER.fullmatch(label) else label.partition(_ROW)[0]


def _holds_many_files(path: Path) -> bool:
    if path.is_dir() or _TAR.search(path.name):
        return True
    if path.suffix.lower() != ".zip":
        return False
    with naming_damage(path), zipfile.ZipFile(path) as archive:
        return any(map(_MEMBER.search, archive.namelist()))


def _members(path: Path, programs: list[ProgramFile]) -> Iterator[Known]:
    found = False
    for name, data in named_files(path, _MEMBER, MAX_LINE):
        found = True
        if PROGRAM_NAME.search(name):
            programs.append(program_file(path, name, data))
            yield _listed(programs[-1])
        else:
            yield from _entries(path / name, as_text(data, path / name))
    if not found:
        raise InputError(
            f"{path}: holds no LODA programs, entries or b-files (A000045.asm, A000045.seq, b000045.txt)"
        )


def _entries(path: PurePath, text: str) -> list[Known]:
    """Those of a text in the internal format, or else the one of a b-file."""
    stem = _ENDINGS.sub("", path.name)
    stated = re.fullmatch("[ab]([0-9]{6,7})", stem, re.IGNORECASE) or re.match(r"\W*A([0-9]{6,7})\b", text)
    label = f"A{stated[1]}" if stated else stem
    try:
        if entries := internal_entries(text):
            return [Known(each.label or label, parse_terms(each.data), each.name) for each in entries]
        if text.lstrip().startswith(("%I", "version https://git-lfs")):
            return []  # an entry that has no terms yet, or a file that a clone of the OEIS has not fetched
        question = parse_question(text, path.name)
        if question.denominators:
            raise InputError("holds fractions, and the index only integers")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return [Known(label, question.terms)]


def _listed(program: ProgramFile) -> Known:
    return Known(f"A{program.number:06}", program.listed_terms, program.name)


def _row_label(path: Path, key: str) -> str:
    """Tables share Ids, so a label has the table's name too: "train row 3"."""
    return key if A_NUMBER.fullmatch(key) else f"{_ENDINGS.sub('', path.name)}{_ROW}{key}"
