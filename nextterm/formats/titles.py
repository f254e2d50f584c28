"""Tells the words around a sequence from its terms. A title may hold numbers, but never what may be terms."""

import re
from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS
from nextterm.formats.numerals import is_steady, refuse_readings
from nextterm.formats.terms import quoted

LETTER = r"[^\W\d_]"
_NUMBER = r"[-+]?[0-9][0-9./]*+"
_RUN = rf"(?<![\w^./-]){_NUMBER}[\"']?[,;|&\s]++[\"']?{_NUMBER}"
_TERMS_START = re.compile(rf"[\s,;|&\"'(\[{{{ELLIPSIS}?_]*+(?:[-+]?\.?[0-9]|[(\[{{]\s*$)")
_COUNT_AND_WORDS = re.compile(
    rf"[0-9]++(?:-{LETTER}{{2}}| {LETTER}{{2,}}+(?: {LETTER}|:$|(?<=[a-z]{{3}}s)$)"
    rf"|(?:\.|st|nd|rd|th) [^.,]*{LETTER}{{3}}\W?$)"
)
_ASSIGNED = re.compile(r".*(?::=|<-|[:=]|\?(?=\s++\W?[0-9]))")
_WORDS = re.compile(
    rf"(?:^|(?<={LETTER}|[)\]\"'.#]))(?:\s*+[,;|&]\s*+|\s++)(?=[\"']?[(\[{{\s]*+(?:{_NUMBER}|$))"
)
_A_NUMBER = re.compile(r"[\"']?[Aa][0-9]{6,7}[\"']?(?:\s*+[,:;]|\s)\s*+(?=\W*[0-9])")
_BROKEN_START = re.compile(
    r"[lIOoS], *-?[0-9]|(?:nan|NaN|NA|#?N/A|n/a|None|null|-?[Ii]nf|minus|sqrt|log|one|zero)(?:$|[,; ]+-?[0-9])"
    r"|#[A-Z]|\[[(\[{\"']|\{[(\[{\"']"
)
# Words whose number names or measures something, as in "Table 2" and "Length: 20".
_NUMBERED = re.compile(
    r"(?<!\w)(?:table|figure|fig\.|problem|exercise|question|example|puzzle|task|part|page|sheet|run|day|version"
    r"|year|seed|length|size|count|rows?|limit|max|base|mod|no\.)\W*$|(?<!\w)[b-z] ?=\s*$",
    re.IGNORECASE,
)
# Words that take one number or a whole list, as in "Powers of 2" and "The next term of 2, 4, 8".
_TAKES_NUMBER = re.compile(
    r"(?<!\w)(?:sequence|series|of|to|by|than|under|below|over|from|with|for)\s*$", re.I
)
_REMARK = re.compile(
    rf"(?:(?<=[{ELLIPSIS}?])[.,\s]*+|(?<=[0-9)\]}}])(?:\.\s++|\s++(?=\()))"
    rf"\(?(?!mod)(?:{LETTER}{{2}}|A[0-9]{{6}})(?:[^0-9\n]|(?<=A)[0-9]{{6,7}})*+$|(?<=[0-9]),? and so on\W*$"
)
_TASK = re.compile(rf"\(?[0-9]{{1,2}}[.):] (?={_NUMBER}(?<!\.), ?{_NUMBER}(?<!\.), ?{_NUMBER})")
_UNIT = re.compile(r"(?<=[0-9])[ \t]++([A-Za-z]{2,}?)s?$")
_FACTOR = re.compile(
    r"\w*(?:illion|illiard)|thousand|hundred|dozen|bn|pi|squared|cubed|percent|factorial", re.IGNORECASE
)
_LONGEST_LABEL = 1_000
_OFFSET = re.compile(r"offset\W{1,3}?(-?[0-9]{1,18})(?:, ?[0-9]+)?", re.IGNORECASE)


class Parts(NamedTuple):
    heading: list[str]
    labels: list[str]  # what stands before the terms on each line of the body
    body: list[str]
    footer: list[str]


def _are_terms(text: str) -> bool:
    """Or are meant to be: a broken term must be named, and not pass for a title."""
    return bool(_TERMS_START.match(text) or _BROKEN_START.match(text)) and not _COUNT_AND_WORDS.match(text)


def _only_terms(text: str) -> bool:
    return _are_terms(text) and not re.search(rf"(?![eE][-+]?[0-9]){LETTER}|[*^<>]|\s[-+]\s", text)


def split_label(line: str) -> tuple[str, str]:
    """The words that lead up to a line's terms, and those terms. A title has none."""
    if line.isdigit():
        return "", line
    if task := _TASK.match(line):
        return task[0], line[task.end() :]
    if _are_terms(line) and not (_COUNT_AND_WORDS.match(line.partition(":")[0] + ":") and ":" in line):
        return "", line
    label = _A_NUMBER.match(line)
    if not (label and _are_terms(line[label.end() :]) and not _ASSIGNED.match(line)):
        label = _ASSIGNED.match(line)
    start = label.end() if label else 0
    if label and re.search(rf"[:=]\W{{0,9}}?{_RUN}", line[: start - 1]):
        raise InputError(f"there are several sequences in {quoted(line)}; give one")
    if label and _are_terms(line[start:].strip()):
        return line[:start], line[start:].strip()
    for gap in _WORDS.finditer(line, start, start + _LONGEST_LABEL):
        rest = line[gap.end() :]
        if re.match(rf"\W*?(?:{_RUN}|{_NUMBER}\W*$)|[(\[{{]+$", rest):
            words = line[start : gap.start()]
            if len(re.findall(r"\b[0-9]+\b", words)) > 1 or words.count("[") > words.count("]"):
                break
            return line[: gap.end()], rest
    return line, ""


def refuse_terms_in(heading: Sequence[str]) -> None:
    for line in heading:
        if line.endswith(":") and not _are_terms(line):
            continue
        label, rest = split_label(line)
        is_list = re.search(rf"{_RUN}[,;\s]++{_NUMBER}\W*$|[0-9],$", rest or line) and line.count(",,") == 0
        is_open = re.search(r"[(\[{][^)\]}]{0,99}[0-9]$", line[-200:])
        has_terms = label.rstrip().endswith(":") and _only_terms(rest) and re.search(_RUN, rest)
        if is_open or has_terms or (re.search("[0-9]", rest) and (not label or is_list)):
            refuse_readings(line, "a title", "hold terms", "end a title with a colon, or leave it out")


def without_units(lines: list[str]) -> list[str]:
    """A word that follows the number on every line, as in `n=3: 5 solutions`, says nothing about the terms."""
    start, unit = len(lines), _UNIT.search(lines[-1][-99:])
    while unit and start and (found := _UNIT.search(lines[start - 1][-99:])) and found[1] == unit[1]:
        start -= 1
    if not unit or len(lines) - start < 3 or _FACTOR.fullmatch(unit[1]):
        return lines
    return [*lines[:start], *(line.rsplit(maxsplit=1)[0] for line in lines[start:])]


def stated_offset(heading: Sequence[str]) -> int | None:
    return next((int(found[1]) for line in heading if (found := _OFFSET.fullmatch(line))), None)


def _is_title(label: str, rest: str, below: Sequence[str]) -> bool:
    """Of a line with words and then numbers, above more numbers."""
    line = label + rest
    if _OFFSET.fullmatch(line):
        return True
    if not rest or not _only_terms(rest):
        return not (re.search(rf"{_RUN}[,;\s]++{_NUMBER}", rest) or rest.endswith(","))
    if re.search(r"[,;(\[{]$", rest) or rest[0] in "([{":
        return rest[0] == "(" and rest.endswith(")") and not re.search(_RUN, rest)
    is_column = not any(re.search(_RUN, each) for each in below[:3])
    is_named = label.rstrip().endswith((":", "=")) or _A_NUMBER.fullmatch(label + "0", 0, len(label) + 1)
    if re.search(_RUN, rest):
        if is_named or (len(label.split()) == 1 and not is_column):
            return False
    elif not re.fullmatch(rf"{_NUMBER}\W*", rest) or re.search("[0-9]", re.sub("A[0-9]{6,7}", "", label)):
        return not (is_column and label.rstrip().endswith(":") and re.fullmatch(_NUMBER, rest))
    elif not is_column:
        if _NUMBERED.search(label) or not is_named:
            return True
    elif not is_named:
        if _NUMBERED.search(label) or _TAKES_NUMBER.search(label) or len(label.split()) > 2:
            return True
    elif not _NUMBERED.search(label) and (rest != str(len(below)) or is_steady([rest, *below])):
        return False
    refuse_readings(
        line, "a title", "hold the first term", "put a title on its own line, and end it with a colon"
    )


def _is_row(label: str, rest: str, below: str) -> bool:
    """Of a line above a named row. Such rows all have one number, or all have several."""
    if not _only_terms(rest) or _OFFSET.fullmatch(label + rest):
        return False
    return bool(re.search(_RUN, rest)) or not (re.search(_RUN, below) or _NUMBERED.search(label))


def _refuse_numbered_label(label: str, rest: str) -> None:
    """With no colon, the first number may belong to the words before it, as in `Row 5 1 5 10 10 5 1`."""
    gaps = re.match(rf"{_NUMBER}([,;\s]+){_NUMBER}([,;\s]+)", rest)
    if not (gaps and re.search(rf"(?:{LETTER}|\.) $", label)):
        return
    if gaps[1].strip(" ") != gaps[2].strip(" ") or (
        _NUMBERED.search(label) and not label.startswith("count")
    ):
        refuse_readings(
            label + rest, "a numbered title and terms", "only terms", "put a colon before the terms"
        )


def split_parts(lines: Sequence[str]) -> Parts:
    lines, footer = list(lines), []
    while len(lines) > 1 and re.fullmatch(rf"[\s,{ELLIPSIS}]+", lines[-1]) and lines[-2].endswith(","):
        lines.pop()
    # A single word under the terms may be a term that is missing.
    while len(lines) > 1 and re.fullmatch(rf"\(?{LETTER}++(?:[^0-9]|(?<=A)[0-9]{{6,7}})*+", lines[-1]):
        if " " not in lines[-1] and not re.fullmatch(r"(?i:done|end|etc)\W*", lines[-1]):
            break
        footer.append(lines.pop())
    if re.search(_RUN, lines[-1]) and (remark := _REMARK.search(lines[-1], max(len(lines[-1]) - 300, 0))):
        lines[-1], footer = lines[-1][: remark.start()], [remark[0], *footer]
    start = next((at for at, line in enumerate(lines) if _are_terms(line)), len(lines) - 1)
    split = deque(map(split_label, lines[start:]))
    while start and split[0][1]:
        label, rest = split_label(lines[start - 1])
        joins = (
            _is_row(label, rest, split[0][1]) if split[0][0] else not _is_title(label, rest, lines[start:])
        )
        if not joins:
            break
        split.appendleft((label, rest))
        start -= 1
    refuse_terms_in(lines[:start])
    _refuse_numbered_label(*split[0])
    labels, body = zip(*((label, rest) if rest else ("", label) for label, rest in split))
    return Parts(lines[:start], list(labels), list(body), footer)
