"""Finds the layout of a text, and reads the terms by it.

Nothing is skipped for not being understood: each number is a term, an index or part of a title.
"""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS, tidy
from nextterm.formats.columns import counts, index_of, indexed, listed, mostly_counts
from nextterm.formats.consoles import printed_lines
from nextterm.formats.delimited import read_delimited
from nextterm.formats.entries import only_entry
from nextterm.formats.grids import from_nested, from_rows, from_table, is_text
from nextterm.formats.labelled import read_labelled
from nextterm.formats.numerals import is_gap, is_number, is_steady, refuse_readings, refuse_word
from nextterm.formats.question import Question
from nextterm.formats.separators import Rows, chunks, cut
from nextterm.formats.terms import MAX_TERMS, PLAIN_TERM, plain_terms, quoted, refuse_count
from nextterm.formats.titles import Parts, split_parts, stated_offset
from nextterm.long_integers import any_digits

_B_LINES = re.compile(rf"(?:\s*+-?[0-9]{{1,18}}+[ \t]++{PLAIN_TERM}[ \t]*+(?:\n|\Z))++\s*+")
_COMMENT_LINE = re.compile(r"^[ \t]*+#(?!N/A|[A-Z/0]+[!?]).*", re.MULTILINE)
_GROUP = re.compile(r"[(\[{]([^()\[\]{}]*+)[)\]}]")
_BRACKETS = "()[]{}"
_TERMINAL_WIDTH = 72
_FEW = 2  # terms, beside a title with as many numbers


def _b_file(text: str, is_named_so: bool) -> Question | None:
    """The largest inputs are clean b-files, which need none of the later passes."""
    body, comments = _COMMENT_LINE.subn("", text)
    if not _B_LINES.fullmatch(body):
        return None
    words = body.split()
    refuse_count(len(words) // 2)
    pairs = list(zip(words[::2], words[1::2]))
    if is_named_so or (comments and len(pairs) == 1):
        return indexed(pairs)
    # Terms that are all the same, as in 1 500 and 2 500, may be thousands.
    is_clear = len(set(words[1::2])) > 1 and mostly_counts(list(map(int, words[::2])))
    return indexed(pairs) if is_clear else None


def _json(text: str) -> Question | None:
    """Columns, or terms beside an offset, under their keys. Python's quotes will do."""
    if not re.match(r"""\s*\{(?:[^"']|["'][^"']*["'](?!\s*:\s*[\[{]))*+["'][^"']*["']\s*:\s*[\[{]""", text):
        return None
    import json

    from nextterm.formats.objects import question_from

    try:
        content = json.loads(text if '"' in text else text.replace("'", '"'))
    except ValueError, RecursionError:
        return None
    return question_from(content)


def _words(text: str, tight: bool = False) -> list[str]:
    return [word for row in cut([text], tight) for word in row]


def _refuse_cut_number(lines: list[str], rows: Rows) -> None:
    """A terminal breaks a line of terms wherever it is full, also inside a number."""
    breaks = [(a, b) for a, b in pairwise(lines) if a[-1].isdigit() and b[0].isdigit() and "," in a]
    if not breaks or is_steady([word for row in rows for word in row]):
        return
    is_full = len({*map(len, lines[:-1])}) == 1 and len(lines[0]) >= _TERMINAL_WIDTH
    if (is_full and len({*map(len, rows)}) > 1) or any(
        a[-1] == "," or b[0] == "," for a, b in pairwise(lines)
    ):
        _refuse_break(*breaks[0])


def _refuse_break(before: str, after: str) -> None:
    shown = f"{re.split('[^0-9]', before[-20:])[-1]} {re.split('[^0-9]', after[:20])[0]}"
    refuse_readings(shown, "two terms", "one that the end of a line cuts", "join the lines, or add the comma")


def _bracketed(text: str, trusted: str) -> Question:
    groups = _GROUP.findall(text)
    between = [part.strip(_BRACKETS + " \t\n,;.:\"'") for part in _GROUP.split(text)[::2]]
    between = [part if re.search(r"[^\s,;()\[\]{}]", part) else "" for part in between]
    if not groups:
        # One of its two brackets was not copied.
        groups, between = [text.strip(_BRACKETS + " \t\n,;.")], [""]
    for at, part in enumerate(between):
        is_end = at == len(between) - 1 or (at == 0 and part == ELLIPSIS)
        if part and not (is_end and all(map(is_gap, _words(part.strip(_BRACKETS))))):
            if part == ELLIPSIS or not re.search("[0-9]", part):
                refuse_word(part)
            shown = quoted(f"({groups[min(at, len(groups) - 1)]})")
            raise InputError(f"{shown} is in brackets and {quoted(part)} is not; write all terms alike")
    if len(groups) > 1:
        refuse_count(len(groups))
        return from_nested([_words(" ".join(group.split("\n")), tight=True) for group in groups], trusted)
    inside = groups[0].strip()
    lines = [line.strip() for line in inside.split("\n") if line.strip()]
    if "," in inside:
        if ", " in inside or ",\n" in inside or len(lines[0]) >= _TERMINAL_WIDTH // 2:
            for before, after in pairwise(lines):
                if before[-1].isdigit() and after[0].isdigit():
                    _refuse_break(before, after)
    elif ";" not in inside:
        # NumPy wraps its lines, and MATLAB's are rows.
        rows = cut(lines, tight=True)
        is_pairs = {*map(len, rows)} == {2} and counts([index_of(row[0]) for row in rows])
        return indexed(rows, trusted) if is_pairs else listed([word for row in rows for word in row], trusted)
    if ";" in inside and re.search(r"[0-9][, ]+[-0-9]", inside) and not re.search(r"[0-9],[0-9]+; ", inside):
        return from_nested([_words(" ".join(row.split()), tight=True) for row in inside.split(";")], trusted)
    return _lines([" ".join(lines)], [], trusted)


def _labelled_rows(parts: Parts, trusted: str) -> Question:
    """A name before each row: a table on its side, or a term to a line."""
    names = [label.strip(" \t,;|&:=\"'") for label in parts.labels]
    rows = [_words(line.translate(str.maketrans(dict.fromkeys(_BRACKETS, " ")))) for line in parts.body]
    if all(len(row) == 1 for row in rows):
        if not all(names):
            at = next(at for at, name in enumerate(names) if bool(name) != bool(names[0]))
            raise InputError(
                f"the line {quoted(parts.labels[at] + parts.body[at])} is not like those above it"
            )
        places = [re.findall("[0-9]+", name) for name in names]
        if {*map(len, places)} == {1} and mostly_counts([index_of(place) for (place,) in places]):
            return indexed([(*place, *row) for place, row in zip(places, rows)], trusted)
        return listed([row[0] for row in rows], trusted)
    header = parts.heading[-1].split() if parts.heading else []
    if len({*map(len, rows)}) == 1 and len(header) in (len(rows[0]), len(rows[0]) + 1) and len(rows) > 2:
        return from_table(header[-len(rows[0]) :], rows, trusted)
    if (
        names == names[:2] * (len(names) // 2)
        and names[0] != names[1]
        and not re.search("[0-9]{6}", names[0])
    ):
        above, below = ([word for row in rows[at::2] for word in row] for at in (0, 1))
        if any(mostly_counts([index_of(word) for word in row if not is_gap(word)]) for row in (above, below)):
            pairs = [pair for pair in zip_longest(above, below, fillvalue="") if not is_gap(pair[0])]
            return from_table(names[:2], pairs, trusted)
    first, second, *_ = [quoted(label + line) for label, line in zip(parts.labels, parts.body)]
    raise InputError(f"there are several sequences, such as {first} and {second}; give one")


def _header(heading: list[str], rows: Rows) -> list[str] | None:
    """The names above columns that blanks set apart. pandas and R leave the first without one."""
    widths = {len(row) for row in rows if not is_gap(row[0])}
    if len(widths) != 1 or (width := widths.pop()) < 2:
        return None
    if len(rows) > 1 and not any(mostly_counts([index_of(cell) for cell in column]) for column in zip(*rows)):
        return None
    for line in heading[-3:]:
        names = re.split(r"\s{2,}|\t", line) if re.search(r"\S \S.*  |  .*\S \S", line) else line.split()
        if len(rows) == 1:
            if len(names) == width - 1 > 1 and rows[0][0] == "0" and "  " in line:
                return ["", *names]
        elif len(names) in (width, width - 1) and all(map(is_text, names)):
            return ["", *names][-width:]
    return None


def _lines(lines: list[str], heading: list[str], trusted: str) -> Question:
    if (
        len(lines) == 1
        and (row := re.fullmatch(r'"?(\w+)"?,"([^"]*,[^"]*)"', lines[0]))
        and not is_number(row[2])
    ):
        return replace(listed(_words(row[2]), trusted), title=row[1])  # a row of Kaggle's, with its Id
    if len(lines) == 1:
        lines = [re.sub(r"\s*->\s*", ", ", lines[0])]
    rows = cut(lines)
    if len(rows) == 1 and len(parts := chunks(lines[0])) > 1 and len(rows[0]) >= 2 * len(parts):
        paired = cut(parts, tight=True)
        if len(parts) > 2 and (mostly_counts([index_of(row[0]) for row in paired]) or not is_steady(rows[0])):
            rows = paired
    if names := _header(heading, rows):
        return from_table(names, rows, trusted)
    _refuse_cut_number(lines, rows)
    ends = {line.endswith((",", ";")) for line in lines}
    is_table = any(re.search(r"[\t,;|&]|\S  ", line) for line in lines[:2])
    runs_on = lines[0].endswith((",", ";")) and (
        len(ends) > 1 or not counts([index_of(row[0]) for row in rows])
    )
    if runs_on and len(rows) > 2 and {*map(len, rows)} == {2} and counts([index_of(row[0]) for row in rows]):
        refuse_readings(lines[0], "two terms", "an index and a term", "put a list on one line")
    return from_rows(rows, runs_on=runs_on, is_table=is_table, trusted=trusted)


def _titled(lines: list[str], trusted: str) -> Question:
    parts = split_parts(lines)
    # A full stop ends the sentence, unless every number has one, as NumPy's floats do.
    body = [*parts.body[:-1], re.sub(r"(?<=[0-9])\.$", "", parts.body[-1])]
    if any(parts.labels[1:]):
        question = _labelled_rows(parts._replace(body=body), trusted)
    elif re.search(r"[()\[\]{}]", text := "\n".join(body)):
        question = _bracketed(text, trusted)
    elif len(body) == 2 and re.fullmatch(r"[ni]\W*", parts.labels[0]):
        question = _labelled_rows(parts._replace(body=body), trusted)
    else:
        question = _lines(body, parts.heading, trusted)
    offset = stated_offset(parts.heading) if question.offset is None else question.offset
    title = [question.title, *parts.heading, parts.labels[0], *parts.footer]
    numbers = re.findall(r"(?<![A0-9])[0-9]+", "\n".join(title))
    if len(question.terms) <= min(len(numbers), _FEW):
        refuse_readings(" ".join(" ".join(title).split()), "a title", "hold terms", "give the terms alone")
    return replace(question, offset=offset, title="\n".join(title).strip())


@any_digits
def read_layout(text: str, is_b_file: bool = False) -> Question:
    if "\0" in text:
        raise InputError("this is not text; save it as UTF-8")
    text = tidy(text)
    if question := _b_file(text, is_b_file):
        return question
    if entry := only_entry(text):
        data = entry.data.strip(" \n,")
        terms = plain_terms(data) or plain_terms(" ".join(data.split()))
        return replace(Question(terms) if terms else _text(data), offset=entry.offset)
    return _json(text) or _text(text)


def _text(text: str) -> Question:
    if len(text) > 2 * MAX_TERMS and text.count("\n") + text.count(",") > 5 * MAX_TERMS:
        refuse_count(MAX_TERMS + 1)
    lines, is_printed = printed_lines(text)
    refuse_count(bool(lines))
    if any(re.fullmatch(r"\W*id\W+sequence\W*", line[:40], re.IGNORECASE) for line in lines[:5]):
        raise InputError("this is a table of many sequences; give it to `nextterm batch`")
    trusted = ".," if is_printed else ","
    return read_labelled(lines, trusted) or read_delimited(lines, trusted) or _titled(lines, trusted)
