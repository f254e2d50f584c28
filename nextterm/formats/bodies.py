"""The lines that hold the terms, once a title is set apart: bare, in brackets, or each after a name."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import NoReturn

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS
from nextterm.formats.columns import counts, indexed, listed, mostly_counts
from nextterm.formats.grids import flat, from_nested, from_rows, from_table, is_text
from nextterm.formats.numerals import is_gap, is_number, is_steady, refuse_readings, refuse_word
from nextterm.formats.question import Question
from nextterm.formats.separators import Rows, chunks, cut
from nextterm.formats.terms import quoted, refuse_count
from nextterm.formats.titles import Parts

_GROUP = re.compile(r"[(\[{]([^()\[\]{}]*+)[)\]}]")
_BRACKETS = "()[]{}"
_TERMINAL_WIDTH = 72


def _words(text: str, tight: bool = False) -> list[str]:
    return flat(cut([text], tight))


def _firsts(rows: Rows) -> list[str]:
    return [row[0] for row in rows]


def _refuse_break(before: str, after: str) -> NoReturn:
    shown = f"{re.split('[^0-9]', before[-20:])[-1]} {re.split('[^0-9]', after[:20])[0]}"
    refuse_readings(shown, "two terms", "one that the end of a line cuts", "join the lines, or add the comma")


def _breaks_between_digits(lines: list[str]) -> list[tuple[str, str]]:
    """A terminal breaks a line wherever it is full, also inside a number."""
    return [
        (before, after) for before, after in pairwise(lines) if before[-1].isdigit() and after[0].isdigit()
    ]


def _refuse_cut_number(lines: list[str], rows: Rows) -> None:
    breaks = [pair for pair in _breaks_between_digits(lines) if "," in pair[0]]
    if not breaks:
        return
    is_full = len({*map(len, lines[:-1])}) == 1 and len(lines[0]) >= _TERMINAL_WIDTH
    has_commas = any(before[-1] == "," or after[0] == "," for before, after in pairwise(lines))
    if (has_commas or (is_full and len({*map(len, rows)}) > 1)) and not is_steady(flat(rows)):
        _refuse_break(*breaks[0])


def _header(heading: list[str], rows: Rows) -> list[str] | None:
    """The names above columns that blanks set apart. pandas and R leave the first without one."""
    widths = {len(row) for row in rows if not is_gap(row[0])}
    if not heading or len(widths) != 1 or (width := widths.pop()) < 2:
        return None
    if len(rows) > 1 and not any(map(mostly_counts, zip(*rows))):
        return None
    for line in heading[-3:]:
        has_long_names = "  " in line and re.search(r"\S \S", line)
        names = re.split(r"\s{2,}|\t", line) if has_long_names else line.split()
        if len(rows) == 1:
            if len(names) == width - 1 > 1 and rows[0][0] == "0" and "  " in line:
                return ["", *names]
        elif len(names) in (width, width - 1) and all(map(is_text, names)):
            return ["", *names][-width:]
    return None


def _rows(lines: list[str]) -> Rows:
    """A row for each line, or for each pair if the lines hold several, as `1,1; 2,4; 3,9` does."""
    if len(lines) == 1 and "," not in lines[0]:
        lines = [re.sub(r"--?>", ",", lines[0])]
    rows = cut(lines)
    if not rows or len(rows[0]) < 4 or len(parts := chunks(" ".join(lines))) < 3:
        return rows
    if len(words := flat(rows)) >= 2 * len(parts):
        paired = cut(parts, tight=True)
        if mostly_counts(_firsts(paired)) or not is_steady(words):
            return paired
    return rows


def _bare(lines: list[str], heading: list[str], trusted: str, is_named: bool = False) -> Question:
    kaggle_row = len(lines) == 1 and re.fullmatch(r'"?(\w++)"?,"([^",]*+,[^"]*+)"', lines[0])
    if kaggle_row and not is_number(kaggle_row[2]):
        return replace(listed(_words(kaggle_row[2]), trusted), title=kaggle_row[1])
    rows = _rows(lines)
    if names := _header(heading, rows):
        return from_table(names, rows, trusted)
    if len(rows) > 1 and all(len(row) == 2 and row[0][:1].isdigit() and is_text(row[0]) for row in rows):
        return listed([term for _, term in rows], trusted)  # beside dates
    _refuse_cut_number(lines, rows)
    ends = [line.endswith((",", ";")) for line in lines]
    is_indexed = (ends[0] or is_named) and len(rows) > 1 and counts(_firsts(rows))
    # A spreadsheet ends every row with a separator, and a wrapped list all but the last.
    runs_on = (ends[0] and not (all(ends) and is_indexed)) or (is_named and {*map(len, rows[:1])} == {2})
    runs_on &= len(rows) <= len(lines)
    if runs_on and is_indexed and len(rows) > 2 and {*map(len, rows)} == {2}:
        refuse_readings(lines[0], "two terms", "an index and a term", "put a list on one line")
    is_table = any(re.search(r"[\t,;|&]|\S  ", line) for line in lines[:2])
    return from_rows(rows, runs_on=runs_on, is_table=is_table, trusted=trusted)


def _groups(text: str) -> list[str]:
    """What the innermost brackets hold. Outside them may stand only brackets, separators and marks at the ends."""
    pieces = _GROUP.split(text)
    if len(pieces) == 1:
        return [text.strip(_BRACKETS + " \t\n,;.")]  # one of its two brackets was not copied
    groups, between = pieces[1::2], [part.strip(_BRACKETS + " \t\n,;.:\"'") for part in pieces[::2]]
    for at, part in enumerate(between):
        is_end = at == len(groups) or (at == 0 and part == ELLIPSIS)
        if not part or (is_end and all(map(is_gap, _words(part)))):
            continue
        if not re.search("[0-9]", part):
            refuse_word(part)
        shown = quoted(f"({groups[min(at, len(groups) - 1)]})")
        raise InputError(f"{shown} is in brackets and {quoted(part)} is not; write all terms alike")
    return groups


def _nested(groups: list[str], trusted: str) -> Question:
    refuse_count(len(groups))
    rows = cut([group.replace("\n", " ") for group in groups], tight=True)
    return from_nested(rows, trusted)


def _bracketed(text: str, trusted: str) -> Question:
    if len(groups := _groups(text)) > 1:
        return _nested(groups, trusted)
    inside = groups[0].strip()
    if re.match(r"[\[{]\s*+[({]", text) and len(_words(inside, tight=True)) == 2:
        refuse_readings(text, "two terms", "an index and a term", "give more terms")
    lines = [line.strip() for line in inside.split("\n") if line.strip()]
    if "," not in inside and ";" not in inside:
        # NumPy wraps its lines, and MATLAB's are rows.
        rows = cut(lines, tight=True)
        widths = {len(row) for row in rows if not is_gap(row[0])}
        is_matrix = len(widths) == 1 and mostly_counts(_firsts(rows)) and (len(rows) > 2 or widths == {2})
        return from_rows(rows, trusted=trusted) if is_matrix else listed(flat(rows), trusted)
    is_wrapped = ", " in inside or ",\n" in inside or len(lines[0]) >= _TERMINAL_WIDTH // 2
    if is_wrapped and (breaks := _breaks_between_digits(lines)):
        _refuse_break(*breaks[0])
    # Semicolons end the rows of a matrix, unless the commas may be decimal ones.
    if (
        ";" in inside
        and re.search(r"[0-9][, ]++[-0-9]", inside)
        and not re.search(r"[0-9],[0-9]++; ", inside)
    ):
        return _nested(inside.split(";"), trusted)
    return _bare([" ".join(lines)], [], trusted)


def _named_terms(names: list[str], terms: list[str], trusted: str) -> Question:
    if not all(names):
        at = next((at for at, name in enumerate(names) if bool(name) != bool(names[0])), 0)
        raise InputError(f"the line {quoted(f'{names[at]} {terms[at]}'.strip())} is not like those above it")
    places = [re.findall("[0-9]+", name) for name in names]
    if {*map(len, places)} == {1} and mostly_counts(flat(places)):
        return indexed(list(zip(flat(places), terms)), trusted)
    return listed(terms, trusted)


def _named_rows(parts: Parts, trusted: str) -> Question:
    """A name before each row: a term to a line, or a table on its side, which may go on in further blocks."""
    names = [label.strip(" \t,;|&:=\"'") for label in parts.labels]
    rows = [_words(re.sub(r"[()\[\]{}]", " ", line)) for line in parts.body]
    widths, header = {*map(len, rows)}, parts.heading[-1].split() if parts.heading else []
    if widths == {1}:
        return _named_terms(names, flat(rows), trusted)
    if len(widths) == 1 and len(rows) > 2 and len(header) - len(rows[0]) in (0, 1):
        return from_table(header[-len(rows[0]) :], rows, trusted)
    are_two = names == names[:2] * (len(names) // 2) and names[0] != names[1]
    above, below = flat(rows[::2]), flat(rows[1::2])
    if are_two and not re.search("[0-9]{6}", names[0]) and (mostly_counts(above) or mostly_counts(below)):
        pairs = [pair for pair in zip_longest(above, below, fillvalue="") if not all(map(is_gap, pair))]
        if ELLIPSIS in above[:-1]:
            refuse_word(ELLIPSIS)
        return from_table(names[:2], [pair for pair in pairs if not is_gap(pair[0])], trusted)
    first, second = (quoted(label + line) for label, line in zip(parts.labels[:2], parts.body))
    raise InputError(f"there are several sequences, such as {first} and {second}; give one")


def _triangle(lines: list[str], trusted: str) -> Question:
    """Under the corner `n\\k`, the first line and the first column are indices."""
    rows = cut(lines, tight=True)
    if not counts(_firsts(rows)) or any(len(a) > len(b) for a, b in pairwise(rows[:-1])):
        raise InputError(
            "the rows of a table under n\\k must count, and none may be shorter than the one above"
        )
    if len({*map(len, rows)}) == 1:
        refuse_readings(lines[0], "read by rows", "by antidiagonals", "give the terms as one list")
    return listed(flat([row[1:] for row in rows]), trusted)


def read_body(parts: Parts, trusted: str) -> Question:
    label = parts.labels[0].strip()
    # A full stop ends the sentence.
    lines = [*parts.body[:-1], re.sub(r"(?<=[0-9])\.$", "", parts.body[-1])]
    if any(parts.labels[1:]):
        return _named_rows(parts._replace(body=lines), trusted)
    if re.search(r"[()\[\]{}]", text := "\n".join(lines)):
        return _bracketed(text, trusted)
    if len(lines) == 2 and re.fullmatch(r"[ni]\W*", label):
        return _named_rows(parts._replace(body=lines), trusted)
    if len(lines) > 2 and re.fullmatch(r"\W*[a-z] ?[\\/] ?[a-z]\W*", label):
        return _triangle(lines[1:], trusted)
    if re.fullmatch(r"[A-Za-z], ", parts.labels[0]):
        refuse_word(label[0])  # an unknown, not a name
    return _bare(lines, parts.heading, trusted, is_named=label.endswith((":", "=")))
