"""Terms that each carry a label: `a(1) = 5`, `1 -> 5`, `{1: 5}`, `n=1, count=5`."""

import re
from dataclasses import replace
from itertools import pairwise

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS
from nextterm.formats.columns import counts, indexed, listed
from nextterm.formats.grids import from_table
from nextterm.formats.numerals import is_gap, is_number, refuse_readings, refuse_word
from nextterm.formats.question import Question
from nextterm.formats.separators import cut
from nextterm.formats.terms import quoted
from nextterm.formats.titles import refuse_terms_in

_LETTER = r"[^\W\d_]"
_NAME = rf"{_LETTER}(?:{_LETTER}|_)*+(?:\({_LETTER}\)|\[{_LETTER}\])?"
_KEY = re.compile(
    r"(?<![0-9^*/])(?<![0-9]\.)(-?[0-9]{1,18}+)(?:st|nd|rd|th)?(?: term)?[\"')\]}]*+[ \t]*+(?:-+>|=>|:=|==?|:)"
    rf"(?:[ \t]*+{_NAME}[ ]?[=:])?"
    r"|^[(\[]?([0-9]{1,18}+)[)\]][ \t]++",
    re.MULTILINE,
)
_SAID_TWICE = re.compile(rf"\b{_LETTER} ?= ?(-?[0-9]++)[,:; \t]++(?={_LETTER}+[(\[_]\1\b)")
_FIELD = re.compile(
    rf"(?<!\w)[\"']?({_NAME})[\"']?[ ]?[=:][ \t]*+[\"']?(\?|[-+]?[0-9](?:[0-9./']|,(?=[0-9])|[eE][-+]?[0-9])*+)"
)
_NAME_AFTER_VALUE = re.compile(rf"(?!(?<=[0-9.])[eE][-+]?[0-9])(?<![0-9]){_LETTER}|#")
_AROUND = " \t\n,;|\"'()[]{}"
_SUMMARY = re.compile(r"total|sum|mean|average", re.IGNORECASE)


def _value(text: str) -> str:
    return (
        re.sub(rf"(?<=[0-9?])[\s,;{ELLIPSIS}]*{ELLIPSIS}[\s,;]*\Z", "", text.strip(_AROUND)) if text else ""
    )


def _by_index(pairs: list[tuple[str, str]], trusted: str) -> Question:
    if any(re.search(r"[0-9][\s,;]+[-+]?[0-9]", value) and not is_number(value) for _, value in pairs):
        # Each label then stands before a row of a triangle.
        rows = [
            [word for row in cut([value.strip(_AROUND)], tight=True) for word in row] for _, value in pairs
        ]
        widths = [len(row) for row in rows]
        grows = len(rows) > 2 and widths[0] < widths[-2] and all(a <= b for a, b in pairwise(widths[:-1]))
        if grows and counts([int(index) for index, _ in pairs]):
            return listed([word for row in rows for word in row], trusted)
        index, value = next(pair for pair, width in zip(pairs, widths) if width > 1)
        raise InputError(f"the index {index} has {quoted(value)}, which is more than one term")
    if not counts([int(index) for index, _ in pairs]):
        pairs.sort(key=lambda pair: int(pair[0]))  # a dictionary has no order
    return indexed(pairs, trusted)


def _keyed(text: str, trusted: str) -> Question | None:
    keys = list(_KEY.finditer(text))
    if not keys or re.search(r"\n.*[0-9]", text[keys[-1].end() :].lstrip()):
        return None
    values, names = [], []
    for key, following in zip(keys, [*keys[1:], None]):
        between = text[key.end() : following.start() if following else None]
        name = following and _NAME_AFTER_VALUE.search(between)
        values.append(between[: name.start()] if name else between)
        names.append(between[name.start() :].strip(_AROUND + "_").lower() if name else "")
    if len(keys) > 1 and not "".join(values[:-1]).strip() and ">" in keys[0][0] and not any(names):
        # A chain, such as 1 -> 2 -> 4.
        return None
    # Keys before the last run of one name belong to a title, or to another sequence.
    first = len(keys) - 1
    while first and names[first - 1] == names[-2] and re.search(r"[0-9?_]", values[first - 1]):
        first -= 1
    heading = text[: keys[first].start()]
    pairs = [(key[1] or key[2], _value(value)) for key, value in zip(keys[first:], values[first:])]
    if len(pairs) == 1:
        if not is_number(pairs[0][1]) or re.search("[, ]", pairs[0][1]):
            return None
        if not heading.strip():
            refuse_readings(text, "an index and a term", "a range", "give the terms themselves")
    elif not heading.strip(_AROUND + "_").lower().endswith(names[-2]):
        raise InputError(
            f"there are several sequences, or {quoted(names[-2])} labels only some terms; give one"
        )
    if first and _KEY.search(heading) and is_number(_value(values[first - 1]) or "x"):
        raise InputError(
            f"there are several sequences, as {quoted(keys[first - 1][0])} has another label; give one"
        )
    if re.search(r"[0-9][\s,;]*[(\[{\s]*\Z", heading) and not re.search(
        _LETTER, heading.rstrip().split("\n")[-1]
    ):
        raise InputError(f"{quoted(heading.strip())} has no index, as the terms after it have")
    refuse_terms_in(heading.split("\n"))
    if any(ELLIPSIS in value for value in values[first:-1]) and not is_gap(pairs[-1][1]):
        refuse_word(ELLIPSIS)
    return replace(_by_index(pairs, trusted), title=heading)


def _records(lines: list[str], trusted: str) -> Question | None:
    start = next((at for at, line in enumerate(lines) if _FIELD.search(line)), len(lines))
    text = "\n".join(lines[start:])
    fields = _FIELD.findall(text)
    if len(fields) < 2 or re.search(rf"[0-9]|{ELLIPSIS}.*=", _FIELD.sub("=", text), re.DOTALL):
        return None
    if re.search(r"\w", _FIELD.sub("", text)) and len({name for name, _ in fields}) == len(fields):
        return None
    names = list(dict.fromkeys(name for name, _ in fields))
    if [name for name, _ in fields] != names * (len(fields) // len(names)):
        raise InputError(
            f"the labels {', '.join(map(quoted, names[:3]))} do not come in turn; give each term one"
        )
    if _SUMMARY.fullmatch(names[-1]) and len(names) == len(fields):
        raise InputError(f"{quoted(names[-1])} may label a term, or sum up the others; leave it out")
    refuse_terms_in(lines[:start])
    values = [value for _, value in fields]
    rows = [values[at : at + len(names)] for at in range(0, len(values), len(names))]
    return replace(from_table(names, rows, trusted), title="\n".join(lines[:start]))


def read_labelled(lines: list[str], trusted: str) -> Question | None:
    text = "\n".join(lines)
    if not re.search(r"[=:>]|^\W?[0-9]+[)\]]\s", text, re.MULTILINE):
        return None
    text = _SAID_TWICE.sub("", text)
    return _records(text.split("\n"), trusted) or _keyed(text, trusted)
