"""Finds the layout of a text, and reads the terms by it.

Nothing is skipped for not being understood: each number is a term, an index or part of a title.
"""

import re
from dataclasses import replace

from nextterm.core import InputError
from nextterm.formats.bodies import read_body
from nextterm.formats.characters import ELLIPSIS, tidy
from nextterm.formats.columns import indexed, mostly_counts
from nextterm.formats.consoles import printed_lines
from nextterm.formats.delimited import read_delimited
from nextterm.formats.entries import only_entry
from nextterm.formats.labelled import read_labelled
from nextterm.formats.numerals import refuse_readings
from nextterm.formats.question import Question
from nextterm.formats.terms import PLAIN_TERM, plain_terms, quoted, refuse_count
from nextterm.formats.titles import split_parts, stated_offset, without_units
from nextterm.long_integers import any_digits

_B_LINES = re.compile(rf"(?:\s*+-?[0-9]{{1,18}}+[ \t]++{PLAIN_TERM}[ \t]*+(?:\n|\Z))++\s*+")
_COMMENT_LINE = re.compile(r"^[ \t]*+#(?!N/A|[A-Z/0]+[!?]).*", re.MULTILINE)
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
    is_clear = len(set(words[1::2])) > 1 and mostly_counts(words[::2])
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


def _titled(lines: list[str], trusted: str) -> Question:
    parts = split_parts(lines)
    question = read_body(parts, trusted)
    title = "\n".join([question.title, *parts.heading, parts.labels[0], *parts.footer]).strip()
    if len(question.terms) <= min(len(re.findall(r"(?<![A0-9])[0-9]+", title)), _FEW):
        refuse_readings(" ".join(title.split()), "a title", "hold terms", "give the terms alone")
    offset = stated_offset(parts.heading) if question.offset is None else question.offset
    return replace(question, offset=offset, title=title)


def _text(text: str) -> Question:
    # A table has a few cells for each term.
    refuse_count(max((text.count("\n") + text.count(",") + text.count(" ") // 8) // 4, 1))
    lines, is_printed = printed_lines(text)
    refuse_count(bool(lines))
    if any(re.fullmatch(r"\W*id\W+sequence\W*", line[:40], re.IGNORECASE) for line in lines[:5]):
        raise InputError("this is a table of many sequences; give it to `nextterm batch`")
    trusted, lines = ".," if is_printed else ",", without_units(lines)
    return read_labelled(lines, trusted) or read_delimited(lines, trusted) or _titled(lines, trusted)


@any_digits
def read_layout(text: str, is_b_file: bool = False) -> Question:
    if "\0" in text:
        raise InputError("this is not text; save it as UTF-8")
    text = tidy(text)
    if repeating := re.search(rf"[0-9]?\.[0-9]*?([1-9])\1{ELLIPSIS}", text[-99:]):
        raise InputError(f"{quoted(repeating[0])} is a decimal that goes on; give the exact fraction")
    if question := _b_file(text, is_b_file):
        return question
    if entry := only_entry(text):
        data = entry.data.strip(" \n,")
        terms = plain_terms(data) or plain_terms(" ".join(data.split()))
        return replace(Question(terms) if terms else _text(data), offset=entry.offset)
    return _json(text) or _text(text)
