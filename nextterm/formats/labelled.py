"""Terms that each carry a label: `a(1) = 5`, `1 -> 5`, `{1: 5}`, `n=1, count=5`."""

import re
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import NamedTuple

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS
from nextterm.formats.columns import counts, in_order, indexed, listed
from nextterm.formats.grids import flat, from_table
from nextterm.formats.numerals import is_gap, is_number, refuse_readings, refuse_word
from nextterm.formats.question import Question
from nextterm.formats.separators import cut
from nextterm.formats.terms import quoted
from nextterm.formats.titles import LETTER, refuse_terms_in

_NAME = rf"{LETTER}(?:{LETTER}|_)*+(?:\({LETTER}\)|\[{LETTER}\])?"
_KEY = re.compile(
    r"(?<![0-9^*/])(?<![0-9]\.)(-?[0-9]{1,18}+)(?:st|nd|rd|th)?(?: term)?[\"')\]}]*+"
    r"(?:\s*+(?=[-=])|[ \t]*+)(?:--?>|=>|:=|==?|:)"
    rf"(?:[ \t]*+{_NAME}[ ]?[=:])?"
    r"|^[(\[]?([0-9]{1,18}+)(?:[)\]]|\.(?![^\n]*[0-9]\.[ \n]))[ \t]++",
    re.MULTILINE,
)
_SAID_TWICE = re.compile(rf"\b{LETTER} ?= ?(-?[0-9]++)[,:; \t]++(?={LETTER}+[(\[_]\1\b)")
_NO_LINK = re.compile(rf"^({LETTER} ?= ?-?[0-9]++)(?:, |[ \t])[ \t]*+(?=-?[0-9]\S*+$)", re.MULTILINE)
_TIMES = re.compile(r"(?:[0-9]{1,2}:[0-5][0-9][\s,;]*+)++")
_FIELD = re.compile(
    rf"(?<!\w)[\"']?({_NAME})[\"']?[ ]?[=:][ \t]*+[\"']?(\?|[-+]?[0-9](?:[0-9./']|,(?=[0-9])|[eE][-+]?[0-9])*+)"
)
_NAME_AFTER_VALUE = re.compile(rf"(?!(?<=[0-9.])[eE][-+]?[0-9])(?<![0-9]){LETTER}|#")
_AROUND = " \t\n,;|\"'()[]{}"
_NOT_ALIKE = "there are several sequences, or the terms are not all labelled alike; give one"
_SUMMARY = re.compile(r"total|sum|mean|average", re.IGNORECASE)


class _Key(NamedTuple):
    start: int
    name: str  # the words before the index; those of the first key are among the title's
    place: str
    value: str


def _value(text: str) -> str:
    value = text.strip(_AROUND)
    return value.rstrip(_AROUND + ELLIPSIS) or value


def _keys(text: str) -> list[_Key]:
    found, keys, name = list(_KEY.finditer(text)), [], ""
    for key, following in zip_longest(found, found[1:]):
        between = text[key.end() : following.start() if following else None]
        words = following and _NAME_AFTER_VALUE.search(between)
        end = words.start() if words else len(between)
        keys.append(_Key(key.start(), name, key[1] or key[2], between[:end]))
        name = between[end:].strip(_AROUND + "_").lower()
    return keys


def _triangle(pairs: list[tuple[str, str]], trusted: str) -> Question:
    """Some label stands before more than one number."""
    rows = [flat(cut([value], tight=True)) for _, value in pairs]
    widths = [len(row) for row in rows]
    grows = len(rows) > 2 and widths[0] < widths[-2] and all(a <= b for a, b in pairwise(widths[:-1]))
    if grows and counts([index for index, _ in pairs]):
        return listed(flat(rows), trusted)
    index, value = max(zip(pairs, widths), key=lambda each: each[1] > 1)[0]
    raise InputError(f"the index {index} has {quoted(value)}, which is more than one term")


def _by_index(keys: list[_Key], is_dictionary: bool, trusted: str) -> Question:
    pairs = [(key.place, _value(key.value)) for key in keys]
    for at in reversed(range(len(keys) - 1)):
        if not keys[at].value.strip(" "):
            pairs[at] = pairs[at][0], pairs[at + 1][1]  # as in a(0) = a(1) = 1
    if any(ELLIPSIS in key.value for key in keys[:-1]) and not is_gap(pairs[-1][1]):
        refuse_word(ELLIPSIS)
    if any(re.search(r"[0-9][\s,;]++[-+]?[0-9]", value) and not is_number(value) for _, value in pairs):
        return _triangle(pairs, trusted)
    return indexed(in_order(pairs, is_dictionary), trusted)


def _keyed(text: str, trusted: str) -> Question | None:
    keys = _keys(text)
    if not keys or re.search("[0-9]", keys[-1].value.lstrip().partition("\n")[2]):
        return None  # the terms come after the last key, so the keys are part of a title
    if len(keys) > 1 and not any(key.value.strip() for key in keys[:-1]) and not keys[-1].name:
        return None  # a chain, such as 1 -> 2 -> 4
    # Keys before the last run of one name belong to a title, or to another sequence.
    first, name = len(keys) - 1, keys[-1].name
    while (
        first
        and keys[first].name == name
        and not re.fullmatch(r"[^0-9?_]+", keys[first - 1].value.strip(" "))
    ):
        first -= 1
    heading, others, keys = text[: keys[first].start], keys[:first], keys[first:]
    if any(is_number(_value(key.value)) for key in others) and is_number(_value(keys[0].value)):
        raise InputError(_NOT_ALIKE)
    if len(keys) == 1:
        if not is_number(value := _value(keys[0].value)) or re.search("[, ]", value):
            return None
        if not heading.strip():
            refuse_readings(text, "an index and a term", "a range", "give the terms themselves")
    elif not heading.strip(_AROUND + "_").lower().endswith(name):
        raise InputError(_NOT_ALIKE)
    if _TIMES.fullmatch(text):
        refuse_readings(text, "times of day", "indices and terms", "put a space after each index's colon")
    refuse_terms_in(heading.split("\n"))
    return replace(_by_index(keys, "{" in heading or "=>" in text, trusted), title=heading)


def _records(lines: list[str], trusted: str) -> Question | None:
    start = next((at for at, line in enumerate(lines) if _FIELD.search(line)), len(lines))
    text = "\n".join(lines[start:])
    fields = _FIELD.findall(text)
    if len(fields) < 2 or not all(is_number(value) or is_gap(value) for _, value in fields):
        return None
    if re.search("[0-9]", rest := _FIELD.sub("=", text)) or ELLIPSIS in rest.rpartition("=")[0]:
        return None
    if re.search(r"\w", rest) and len({name for name, _ in fields}) == len(fields):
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
    if not re.search(r"[=:>]|^\W?[0-9]++[.)\]]\s", text, re.MULTILINE):
        return None
    text = _SAID_TWICE.sub("", text)
    if len(_NO_LINK.findall(text)) > 1:
        text = _NO_LINK.sub(r"\1: ", text)
    return _records(text.split("\n"), trusted) or _keyed(text, trusted)
