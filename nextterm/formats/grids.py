"""A question out of rows of words: a wrapped list, a triangle, pairs, or a table either way up."""

import re
from collections.abc import Sequence
from itertools import pairwise, zip_longest

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS
from nextterm.formats.columns import counts, indexed, listed, mostly_counts, steps_of
from nextterm.formats.numerals import is_gap, is_number, is_steady, refuse_readings, refuse_word
from nextterm.formats.question import Question
from nextterm.formats.terms import quoted

Rows = Sequence[Sequence[str]]

_INDEX_NAME = re.compile(r"[nikx#]|index|idx|no\.?|position|step|row", re.IGNORECASE)
_ROW_NUMBERS = re.compile(r"|unnamed: 0|row|index|\(index\)", re.IGNORECASE)
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}\b.*|[0-9]{1,2}([./])[0-9]{1,2}\1[0-9]{4}\b.*")
_NARROW = 4  # columns; more are seldom a table with no header


def is_text(cell: str) -> bool:
    """A name, a note or a date: no number, and no broken one."""
    return not re.match(r"\W*[0-9]", cell) or bool(_DATE.fullmatch(cell))


def flat(rows: Rows) -> list[str]:
    return [word for row in rows for word in row]


def _trimmed(rows: Rows) -> list[list[str]]:
    """Without the marks before the first term and after the last. A last row such as `7 ?` asks for a(7)."""
    kept = [list(row) for row in rows if row]
    if kept and set(kept[0]) == {ELLIPSIS}:
        del kept[0]
    while kept and all(map(is_gap, kept[-1])):
        kept.pop()
    if len(kept) > 1 and len(kept[-1]) > len(kept[-2]) and kept[-1][-1] == ELLIPSIS:
        kept[-1].pop()
    for row in kept:
        if all(map(is_gap, row)):
            refuse_word(row[0])
    return kept


def from_table(names: Sequence[str], rows: Rows, trusted: str = ",") -> Question:
    """Under a header, whose names may be empty."""
    named = list(zip_longest(names, zip_longest(*_trimmed(rows), fillvalue=""), fillvalue=""))
    places = [at for at, (_, cells) in enumerate(named) if not all(map(is_text, cells))]
    columns = [named[at] for at in places]
    if not columns:
        raise InputError("no terms were given")
    if len(columns) > 2 and _ROW_NUMBERS.fullmatch(columns[0][0]) and len(columns[0][1]) > 1:
        columns = columns[counts(columns[0][1]) :]
    (name, first), *others = columns
    if not others:
        is_index = _INDEX_NAME.fullmatch(name) or not name
        if is_index and counts(first) and (after := [c for n, c in named[places[0] + 1 :] if n or any(c)]):
            return indexed(list(zip(first, after[0])), trusted)
        return listed(first[: max(at for at, cell in enumerate(first) if cell) + 1], trusted)
    if len(first) == 1 and not (len(others) == 1 and _INDEX_NAME.fullmatch(name)):
        return listed([cells[0] for title, cells in columns if title or cells is not first], trusted)
    if len(others) > 1:
        shown = [
            quoted(title) if title else f"column {at + 1}"
            for at, (title, _) in zip(places[::-1], columns[::-1])
        ]
        raise InputError(f"the terms may be those under {shown[1]}, or under {shown[0]}; keep one of them")
    other_name, second = others[0]
    if _INDEX_NAME.fullmatch(other_name) and not _INDEX_NAME.fullmatch(name) and counts(second):
        if name or not counts(first):
            first, second = second, first
    elif len(first) > 1 and not (_INDEX_NAME.fullmatch(name) or mostly_counts(first)):
        shown = [quoted(title or cells[0]) for title, cells in columns]
        raise InputError(
            f"the terms may be the column of {shown[0]}, or of {shown[1]}, as neither is an index"
        )
    return indexed(list(zip(first, second)), trusted)


def _pairs(rows: Rows, runs_on: bool, trusted: str) -> Question | None:
    """Most rows have two words."""
    firsts, is_even = [row[0] for row in rows], all(len(row) == 2 for row in rows)
    if not mostly_counts(firsts):
        if runs_on or (is_steady(flat(rows)) and not is_even):
            return None
        if not is_even:
            refuse_readings(" ".join(rows[0]), "two terms", "a pair", "put a list on one line")
        try:
            return indexed(rows, trusted)
        except InputError as error:
            raise InputError(f"{error}; if these are not pairs but a list, put it on one line") from None
    if runs_on and not is_even:
        refuse_readings(" ".join(rows[0]), "two terms", "an index and a term", "put a list on one line")
    if broken := next((row for row in rows if len(row) != 2), None):
        raise InputError(f"the line {quoted(' '.join(broken))} is not an index and a term")
    return indexed(rows, trusted)


def _horizontal(above: Sequence[str], below: Sequence[str], is_table: bool, trusted: str) -> Question | None:
    """Of two rows, the first may be the indices of the second."""
    remedy = "begin the rows with n and a(n), or put a list on one line"
    is_rising = is_steady([*above, *below])
    if not counts(above):
        is_even = len(above) == len(below) > 3 and not is_rising
        if is_even and any({*steps_of(row)} != {0} and len({*steps_of(row)}) == 1 for row in (above, below)):
            refuse_readings(" ".join(above), "the first terms", "one row of a table", remedy)
        return None
    if counts([*above, *below]):
        return None
    if len(below) == len(above) + 1 and above[0] == below[0] == "0":
        below = below[1:]  # as pandas prints one row
    elif len(below) != len(above):
        if not (is_table and len(above) - 1 == len(below) > 2):
            return None
        is_table = False
    # Many sequences begin by counting, and go on much as they began.
    goes_on = is_rising and steps_of([above[-1], below[0]]) in ([1], [2])
    if not is_table or goes_on or 4 * steps_of(below).count(1) > 3 * len(below):
        refuse_readings(" ".join(above), "the first terms", "the indices of the row below", remedy)
    return indexed(list(zip(above, below)), trusted)


def _has_index(rows: Rows) -> bool:
    widths, firsts = [len(row) for row in rows], [row[0] for row in rows]
    if len(rows) < 3 or (
        widths[0] == 1 and max(widths) > 2 and all(a <= b for a, b in pairwise(widths[:-1]))
    ):
        return False  # a triangle
    if counts(firsts) or (len(rows) > 5 and max(widths) <= _NARROW and mostly_counts(firsts)):
        return True
    if len(set(widths)) > 1 or widths[0] > _NARROW:
        return len(rows) > 3 and counts(firsts[1:])  # under a header of numbers
    steps = set(steps_of(firsts))
    is_sorted = steps != {0} and (len(steps) == 1 or steps <= {0, 1} or (len(rows) > 3 and min(steps) > 0))
    return is_sorted or any(map(counts, zip(*rows)))


def from_rows(rows: Rows, *, runs_on: bool = False, is_table: bool = False, trusted: str = ",") -> Question:
    """With no header. `runs_on`: lines end in a separator. `is_table`: the cells are set out as a table's."""
    rows = _trimmed(rows)
    widths, firsts = [len(row) for row in rows], [row[0] for row in rows]
    if len(rows) < 2 or max(widths) == 1:
        return listed(flat(rows), trusted)
    if len(rows) == 2 and widths[0] > 2 and not runs_on:
        return _horizontal(rows[0], rows[1], is_table, trusted) or listed(flat(rows), trusted)
    # pandas numbers the columns that have no names.
    is_numbered = set(widths[1:]) == {widths[0] + 1} and rows[0] == [*map(str, range(widths[0]))]
    if is_numbered and len(rows) > 3 and not runs_on and mostly_counts(firsts[1:]):
        return from_table(["", *rows[0]], rows[1:], trusted)
    is_small_triangle = widths in ([1, 2, 2], [1, 2, 2, 2]) and not mostly_counts(firsts[1:])
    if widths.count(2) > 1 and 3 * widths.count(2) >= 2 * len(rows) and not is_small_triangle:
        return _pairs(rows, runs_on, trusted) or listed(flat(rows), trusted)
    if widths[0] == 1 and widths[1] > (3 if len(rows) == 2 else _NARROW) and not runs_on:
        refuse_readings(
            firsts[0], "the first term", "a title, or the count of terms", "put a list on one line"
        )
    if not (runs_on and widths[0] > _NARROW) and _has_index(rows) and not is_steady(flat(rows)):
        remedy = "keep one column of terms, or put a list on one line"
        refuse_readings(" ".join(rows[0]), "the first terms", "a table's row with its index", remedy)
    return listed(flat(rows), trusted)


def from_nested(rows: Rows, trusted: str = ",") -> Question:
    """Lists that brackets set apart, so that none is the wrapped rest of the one before."""
    rows = _trimmed(rows)
    if len(rows) > 1 and (words := [row[0] for row in rows]) and not any(map(is_number, words)):
        if all(len(row) == 2 and is_text(row[0]) and row[0] for row in rows):
            return listed([row[1] for row in rows], trusted)
        if len(rows) == 2 and all(map(is_text, words)):
            return from_table(words, list(zip_longest(*(row[1:] for row in rows), fillvalue="")), trusted)
    if len(rows) > 1 and all(is_text(word) and not is_gap(word) for word in rows[0]):
        return from_table(rows[0], rows[1:], trusted)
    question = from_rows(rows, is_table=True, trusted=trusted)
    if len(rows) == 2 and len(rows[0]) > 1 and question.offset is None and not is_steady(flat(rows)):
        refuse_readings(" ".join(rows[0]), "the start of a sequence", "one of two", "give one list")
    return question
