"""Cuts lines into words. A comma or a space between digits may part two terms, or lie inside one."""

import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NoReturn

from nextterm.formats.characters import ELLIPSIS, NO_BREAK, THIN_SPACE
from nextterm.formats.columns import counts, mostly_counts, steps_of
from nextterm.formats.numerals import is_steady, refuse_readings

Rows = list[list[str]]

# While the text is cut, what lies inside a word is hidden as a private character.
_HIDDEN = {
    mark: chr(0xE000 + at) for at, mark in enumerate([",", " ", THIN_SPACE, NO_BREAK, ";", "|", "&", ""])
}
_HIDE = str.maketrans({mark: hidden for mark, hidden in _HIDDEN.items() if mark})
_SHOW = str.maketrans({hidden: mark for mark, hidden in _HIDDEN.items()})
_QUOTED = re.compile(r"""(?<![0-9])(["'])((?:[^"'\n]|(?<=[0-9])'(?=[0-9]{3}))*+)\1(?![0-9])""")
_SEPARATOR = re.compile(r"\s*+[,;|&]\s*+|\s++")
_WRAPPED = 7  # so many groups on every line are a wrapped list, as no column of numbers begins so large
_LIKE_ONE_NUMBER = "leave out the marks between thousands, or put a comma and a space between all terms"


def _cells(text: str, mark: str) -> Rows:
    """For each line, the numbers and runs of them that any separator but `mark` sets apart."""
    if mark == ",":
        border = re.compile(rf"[\s;|&?{ELLIPSIS}]+|,(?![-+]?[0-9])|(?<![0-9]),")
    else:
        border = re.compile(rf"[\t,;|&?{ELLIPSIS}]" if mark == " " else rf"[ \t,;|&?{ELLIPSIS}]")
    rows = ([cell.strip().removesuffix(".") for cell in border.split(line)] for line in text.split("\n"))
    return [kept for row in rows if (kept := [cell for cell in row if cell])]


def _look_like_pairs(cells: list[str], mark: str) -> bool:
    pairs = [cell.split(mark) for cell in cells]
    return all(len(pair) == 2 for pair in pairs) and mostly_counts([index for index, _ in pairs])


def _is_constant(cells: list[str], mark: str) -> bool:
    return len(cells) > 2 and len({cell.partition(mark)[2] for cell in cells}) == 1


def _are_in_second_column(rows: Rows, mark: str) -> bool:
    return len(rows) > 2 and {*map(len, rows)} == {2} and not any(mark in row[0] for row in rows)


def _refuse_thousands(run: str, mark: str, as_pair: bool = False) -> NoReturn:
    if as_pair:
        remedy = "leave out the marks between thousands, or name two columns in a header"
        refuse_readings(run, "one term with thousands", "an index and a term", remedy)
    refuse_readings(run, "one term with thousands", "several terms", _LIKE_ONE_NUMBER)


def _is_column_of_numbers(firsts: list[str], widths: list[int], mark: str) -> bool:
    """Rather than a triangle, a wrapped list or a table, by each line's first group and its number of groups."""
    if widths[:3] == [1, 2, 3]:
        return False
    if min(widths[:-1]) <= 2 and (widths.count(2) < len(widths) - 1 or widths == [1, 2]):
        return True
    is_irregular = len({*steps_of(firsts)}) > 1 and not mostly_counts(firsts)
    return mark != " " and len(widths) > 3 and is_irregular and min(map(len, firsts)) < 3


def _marks_thousands(rows: Rows, runs: list[str], mark: str, text: str) -> bool:
    """Each run has the shape of a number with thousands."""
    cells = [cell for row in rows for cell in row]
    if any(mark + "0" in run for run in runs):
        return True
    if len(cells) == 1 or mark == THIN_SPACE:
        return len(cells) > 1
    is_column, widths = len(cells) == len(rows), [cell.count(mark) + 1 for cell in cells]
    firsts = [cell.partition(mark)[0] for cell in cells]
    if _look_like_pairs(cells, mark):
        if is_column and mark == " " and not _is_constant(cells, mark):
            return False
        may_be_pairs = ", " not in text or (mark != "," and not _is_constant(cells, mark))
        if is_column or (may_be_pairs and counts(firsts)):
            _refuse_thousands(runs[0], mark, as_pair=True)
    parted = [piece for cell in cells for piece in cell.split(mark)]
    is_plausible = is_steady([cell.replace(mark, "") for cell in cells]) and not is_steady(parted)
    if not is_column:
        if is_plausible or (len(runs) > 2 and not is_steady(parted)) or _are_in_second_column(rows, mark):
            return True
    elif min(widths[:-1]) >= _WRAPPED or (len(parted) > 5 and is_steady(parted)):
        return False
    elif is_plausible and _is_column_of_numbers(firsts, widths, mark):
        return True
    _refuse_thousands(runs[0], mark, as_pair=is_column and set(widths) == {2})


def _marks_decimals(rows: Rows, runs: list[str], text: str) -> bool:
    """Each run has one comma, as 2,5 has."""
    cells = [cell for row in rows for cell in row]
    if any(re.search(r",0[0-9]|\.[0-9]{3},", run) for run in runs):
        return True
    if len(cells) == 1 or (",\n" in text and not re.search("[ ;]", text)):
        return False
    if _are_in_second_column(rows, ","):
        return True
    # Few integers, read as decimals, are halves, quarters or eighths.
    places = [run.partition(",")[2] for run in runs]
    are_halves = all(len(each) < 20 and Fraction(f"0.{each}").denominator.bit_count() == 1 for each in places)
    are_halves &= any(each.strip("0") for each in places)
    is_column, is_parted_steady = len(cells) == len(rows), is_steady(",".join(cells).split(","))
    if is_column and len(runs) == len(cells):
        if not (are_halves and (_is_constant(cells, ",") or not _look_like_pairs(cells, ","))):
            return False
    elif _look_like_pairs(cells, ","):
        if not are_halves:
            return False
    elif is_parted_steady or (not are_halves and 2 * len(runs) < len(cells)):
        return False
    elif len(runs) > 1 and (are_halves or "; " in text) and is_steady([c.replace(",", ".") for c in cells]):
        return True
    refuse_readings(
        runs[0], "a decimal", "two numbers", "write decimals with a point, and a header above pairs"
    )


def _marks_mixed(rows: Rows, runs: list[str], text: str) -> bool:
    """Each run is a whole number and a proper fraction, as 1 1/2 is."""
    cells = [cell for row in rows for cell in row]
    if len(cells) == 1 or "," in text:
        return len(cells) > 1
    if len(runs) == len(rows) == len(cells) and not _is_constant(cells, " "):
        return False  # a table of fractions, a line for each
    refuse_readings(runs[0], "a mixed number", "two numbers", "put commas between the terms")


def _is_mixed(run: str) -> bool:
    found = re.fullmatch(r"[-+]?[0-9]+ ([0-9]{1,99})/([0-9]{1,99})", run)
    return bool(found and int(found[1]) < int(found[2]))


def _lies_inside(text: str, mark: str) -> bool:
    """Whether the mark, where it stands between digits, is part of a number."""
    if not re.search(f"[0-9]{mark}[0-9]", text):
        return False
    rows = _cells(text, mark)
    runs = [cell for row in rows for cell in row if mark in cell]
    tail = rf"(?:[.{_HIDDEN[',']}][0-9]+)?"
    if all(map(re.compile(rf"[-+]?[1-9][0-9]{{0,2}}(?:{mark}[0-9]{{3}})++{tail}").fullmatch, runs)):
        return _marks_thousands(rows, runs, mark, text)
    if mark == "," and all(re.fullmatch(r"[-+]?[0-9.']+,[0-9]+(?:[eE][-+]?[0-9]+)?", run) for run in runs):
        if power := next((run for run in runs if "e" in run.lower()), None):
            refuse_readings(power, "in scientific notation", "two terms", "write it in full")
        is_decimal = re.compile(r"[-+]?(?:[0-9']+|[0-9]{1,3}(?:\.[0-9]{3})+),[0-9]+").fullmatch
        return all(map(is_decimal, runs)) and _marks_decimals(rows, runs, text)
    return mark == " " and all(map(_is_mixed, runs)) and _marks_mixed(rows, runs, text)


def _refuse_stray_groups(text: str) -> None:
    """A group like 024 is no term, unless the terms are padded to one width."""
    stray = re.search(r"(?<![0-9./])(?:[1-9][0-9]{0,2}[^\S\n\t]0[0-9]{2}|[0-9]++,0[0-9]{1,2})(?![0-9])", text)
    if stray and len({*map(len, re.findall("[0-9]+", text))}) > 1:
        refuse_readings(stray[0], "part of a number with thousands", "two terms", _LIKE_ONE_NUMBER)


def _hide_quoted(found: re.Match[str]) -> str:
    return found[2].strip().translate(_HIDE) or _HIDDEN[""]


def cut(lines: Sequence[str], tight: bool = False) -> Rows:
    """The words of each line. With `tight`, every comma and space is known to part numbers.

    >>> cut(["1, 10, 1,000", "1,000,000"])
    [['1', '10', '1,000'], ['1,000,000']]
    """
    text = "\n".join(lines)
    if '"' in text or "'" in text:
        # Quotes around the whole list are not those around a cell.
        is_whole = len(_QUOTED.findall(text)) == 1 and _QUOTED.fullmatch(text.strip(" ,;"))
        text, count = _QUOTED.subn(r"\2" if is_whole else _hide_quoted, text)
        tight |= bool(count) and not is_whole and any(hidden in text for hidden in _HIDDEN.values())
    for mark in (THIN_SPACE, ",", NO_BREAK, " "):
        if not (tight and mark in ", ") and _lies_inside(text, mark):
            text = re.sub(f"(?<=[0-9]){mark}(?=[0-9])", _HIDDEN[mark], text)
    _refuse_stray_groups(text)
    text = re.sub(rf"[{ELLIPSIS}?]", r" \g<0> ", text)
    rows = []
    for line in text.split("\n"):
        if "\t\t" in line and re.search(r"[^\t]\t[^\t]", line):
            line = re.sub(r"(?<=\t)(?=\t)", _HIDDEN[""], line.strip())
        if line := line.strip(f",;|& \t{NO_BREAK}{THIN_SPACE}"):
            words = _SEPARATOR.split(line)
            rows.append(words if line.isascii() else [word.translate(_SHOW) for word in words])
    return rows


def chunks(line: str) -> list[str]:
    """One line that has two kinds of separator, as `1,1; 2,4` has, is cut at the wider into rows."""
    for wide, narrow in ((";", r"[, \t]"), (",(?= )", r"[ \t]|,"), (r"(?<!,)\s+", ",")):
        parts = [part.strip() for part in re.split(wide, line) if re.search("[0-9]", part)]
        if len(parts) > 1:
            is_even = all(len(re.findall(narrow + "+", part.strip(", "))) == 1 for part in parts)
            return parts if is_even and all(a != b for a, b in pairwise(parts[:3])) else [line]
    return [line]
