"""What a console writes around a result: prompts, labels, remarks and borders."""

import re
from itertools import pairwise

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS
from nextterm.formats.spellings import respelled
from nextterm.formats.terms import quoted

_PROMPT = re.compile(
    r"\s*(?:>>>|In ?\[[0-9 ]*\] ?:=?|\(%i[0-9]+\)|sage:|(?:\([0-9:]+\) )?gp ?>|PS [^>]*>|octave:[0-9]+>"
    r"|irb\S*>|(?:julia|ghci|Prelude|gap|scala|magma|maple|sqlite|\N{GREEK SMALL LETTER LAMDA})>|>>(?= )"
    r"|>\s*$|[>?$](?= (?!  |[-+0-9\s,;./?$" + ELLIPSIS + r"]*$))|[\w.-]++@\S{1,200}[$%#](?= ))"
)
_PROMPT_GOES_ON = re.compile(rf"^\s*(?:{ELLIPSIS}:|{ELLIPSIS}(?: |$)|\+ )")
_OUTPUT = re.compile(
    r"\s*(?:Out ?\[[0-9]+\](?://\w+)? ?[=:]|%[0-9]+ ?=|\(%o[0-9]+\)|=>|(?:val )?res[0-9]+:[^=]*="
    r"|(?:int|num) \[1:[0-9]+\]|(?:Array)?\([0-9]+\)(?= \[))"
)
_COMMENT = re.compile(
    r"#(?![0-9]+[:=]|N/A|[A-Z/0]+[!?]|#{1,99}+\s*+$).*"
    r"|(?:^|(?<=\s))//(?![ ]*+[0-9]++(?:[,\]]|$)).*|^\s*%[ %].*"
)
_REMARK = re.compile(
    r"\s*(?:(?:Name: .*|Freq: .*|Length: .*)?dtype: \w+|\[[0-9]+ rows x [0-9]+ columns\]|shape: \([0-9, ]+\)"
    r"|[0-9]+(?:-element|\N{MULTIPLICATION SIGN}[0-9]+| ?x ?[0-9]+) [A-Za-z].*|\w*Dict\{.*entr\w+:|Big \w+ \('big.*"
    r"|[Tt]ime ?[=:] ?[0-9][0-9,.]* ?(?:ms|s)?\.?|\([0-9]+ rows?\)"
    r"|\[ reached getOption.*|sep=.|\[\[[0-9]+\]\]|(?:```|~~~)\w*)\s*"
)
_BORDER = re.compile(r"[\s|+:]*+(?:[-=\u2500-\u257f][\s|+:]*+)++")
_COLUMNS = re.compile(r"\s*Columns? [0-9]+(?: (?:through|to|and) [0-9]+)?:?\s*")
_BULLET = re.compile(r"\s*[-*\N{BULLET}>] +")
_R_PLACE = re.compile(r"\s*\[([0-9]{1,9})(,?)\]\s+(?=[-0-9\"NI])")
_SCALE = re.compile(r"\s*1\.0e[-+][0-9]+ \*\s*")
_DEFINITION = ")->"  # PARI echoes each one, which has numbers and is no result


def _output(lines: list[str]) -> list[str]:
    """A session's one result, without what was typed."""
    if not any(map(_PROMPT.match, lines)) or all(line.startswith("> ") for line in lines):
        return lines
    outputs: list[list[str]] = [[]]
    typed: list[str] = []
    depth = 0
    for line in lines:
        if prompt := _PROMPT.match(line):
            outputs.append([])
            typed.append(line[prompt.end() :])
            depth = 0
        elif (
            typed
            and not outputs[-1]
            and (depth > 0 or typed[-1].endswith(",") or _PROMPT_GOES_ON.match(line))
        ):
            typed.append(_PROMPT_GOES_ON.sub("", line, count=1))
        else:
            outputs[-1].append(line)
            continue
        depth += sum(map(typed[-1].count, "([{")) - sum(map(typed[-1].count, ")]}"))
    found = [
        each for each in outputs if any(re.search("[0-9]", line) and _DEFINITION not in line for line in each)
    ]
    if len(found) > 1:
        first, last = (quoted(each[0].strip()) for each in (found[0], found[-1]))
        raise InputError(f"the terms may be the output {first}, or the output {last}; give one")
    return found[0] if found else typed


def _printed_by_r(lines: list[str]) -> list[str] | None:
    """R begins each line of a vector with the place of its first term."""
    marks = list(map(_R_PLACE.match, lines))
    start = next((at for at, mark in enumerate(marks) if mark), len(lines))
    found = [mark for mark in marks[start:] if mark]
    if not found or len(found) < len(lines) - start or int(found[0][1]) == 0:
        return None
    rests = [mark.string[mark.end() :] for mark in found]
    if found[0][2] or {mark[1] for mark in found} == {"1"}:
        heading = [line for line in lines[:start] if "[,1]" not in line]
        return [*heading, *(f"[{rest}]" for rest in rests)]
    for (mark, following), rest in zip(pairwise(found), rests):
        if int(following[1]) != int(mark[1]) + len(rest.split()):
            raise InputError(
                f"the line {quoted(following.string.strip())} does not follow on from the one above"
            )
    return [*lines[:start], f"[{' '.join(rests)}]"]


def _joined_columns(lines: list[str]) -> list[str]:
    """MATLAB prints a wide matrix in blocks of columns."""
    starts = [at for at, line in enumerate(lines) if _COLUMNS.fullmatch(line)]
    if not starts:
        return lines
    blocks = [lines[start + 1 : end] for start, end in pairwise([*starts, len(lines)])]
    if len({*map(len, blocks)}) > 1:
        raise InputError("the blocks of columns differ in their number of rows")
    return [*lines[: starts[0]], *("  ".join(row) for row in zip(*blocks))]


def _without_borders(lines: list[str]) -> list[str]:
    """Bare dashes between lines of numbers stay: they may be the bars of fractions, or a term that is missing."""
    kept: list[str] = []
    for at, line in enumerate(lines):
        is_border = _BORDER.fullmatch(line) and (
            re.search(r"[|+=\u2500-\u257f]", line)
            or not kept
            or at + 1 == len(lines)
            or re.search("[A-Za-z]", kept[-1])
        )
        if not is_border:
            kept.append(line)
    return kept


def _without_bullets(lines: list[str]) -> list[str]:
    start = next((at for at, line in enumerate(lines) if _BULLET.match(line)), None)
    if start is None:
        return lines
    is_minus = start == len(lines) - 1 and lines[start].lstrip().startswith("-")
    if not is_minus and all(map(_BULLET.match, lines[start:])):
        return [*lines[:start], *(_BULLET.sub("", line, count=1) for line in lines[start:])]
    # Mathematica in a terminal begins the lines that go on with ">".
    return [re.sub(r"^>\s+", "", line) if start else line for line in lines]


def _typed_lines(text: str) -> list[str]:
    """Without comments. R's results stay, though a report prints them as comments or a shell has joined them."""
    if "[1]" in text:
        text = re.sub(r"(?m)^#[#>] (?= *\[[0-9])", "", text)
    if text.lstrip().startswith("[1] "):
        text = re.sub(r" (?=\[[0-9]+\] )", "\n", text)
    if "*" in text:
        text = re.sub(r"\(\*(?:[^*]|\*(?!\))){0,999}+\*\)|/\*(?:[^*]|\*(?!/)){0,999}+\*/", " ", text)
    lines = _output([line for line in text.split("\n") if line.strip()])
    if "#" in text or "//" in text or "%" in text:
        lines = [kept for line in lines if (kept := _COMMENT.sub("", line)).strip()]
    return lines


def _result(lines: list[str]) -> list[str]:
    """Without the label before it, and the remarks on its type and size."""
    lines = [line for line in lines if _DEFINITION not in line and not _REMARK.fullmatch(line)]
    if len(labelled := [line.strip() for line in filter(_OUTPUT.match, lines)]) > 1:
        raise InputError(
            f"the terms may be {quoted(labelled[0])}, or {quoted(labelled[-1])}; give one output"
        )
    if scale := next(filter(_SCALE.fullmatch, lines), None):
        raise InputError(f"the terms are scaled by {quoted(scale.strip())}, so their digits are lost")
    if labelled:
        lines = [line[label.end() :] if (label := _OUTPUT.match(line)) else line for line in lines]
        lines = [line for line in lines if line.strip() and not _REMARK.fullmatch(line)]
    lines = _joined_columns(lines)
    return _printed_by_r(lines) or lines


def printed_lines(text: str) -> tuple[list[str], bool]:
    """The lines that may hold terms, and whether a program printed them, whose point is a decimal one."""
    result = _result(lines := _typed_lines(text))
    is_printed = result != lines or "array(" in text or bool(re.search(r"\bc\(", text[:99]))
    text = respelled("\n".join(_without_bullets(_without_borders(result))))
    return [line.strip(" ") for line in text.split("\n") if line.strip(" \t,;|")], is_printed
