"""One sequence as people type, paste or save it: a list, a b-file, or text from the OEIS."""

import re
from collections.abc import Sequence
from itertools import pairwise

from nextterm.core import InputError
from nextterm.formats.question import Question
from nextterm.formats.terms import CLEAN_TERM, MAX_TERMS, MINUS_SIGNS, parse_integer, quoted

_NUMBER = r"[+-]?[0-9]+(?:/[+-]?[0-9]+)?"
_ELLIPSIS = r"(?:\.\.++|\N{HORIZONTAL ELLIPSIS}|\N{MIDLINE HORIZONTAL ELLIPSIS}|\\[lc]?dots)"
_BLANKED = str.maketrans(dict.fromkeys("[](){}\"'$\N{ZERO WIDTH SPACE}\N{BYTE ORDER MARK}", " "))
_SEPARATOR = re.compile(r"\s*+[,;|]\s*+|\s++")
_END_MARK = re.compile(rf"(?:{_ELLIPSIS}|[?_.]|etc\.?)+")
_LABEL = re.compile(r"[Aa][0-9]{6,7}\s*[:,]?|[^\W\d](?:[^:=]{0,200}+:=?|[^\s:=]{0,40}+\s*=)")
_INDEXED = re.compile(r"\b[A-Za-z][(\[_]\{?(-?[0-9]+)[)\]}]?\s*=\s*([^\s,;]+)")
_INTERNAL = re.compile(r"^\s*%([A-Za-z])\s+(A[0-9]{6,7})\b[ \t]*(.*)$", re.MULTILINE)
_PAGE_END_OF_TERMS = re.compile(r"\(\s*list\s*;")
_PAGE_OFFSET = re.compile(r"^\s*OFFSET\s+(-?[0-9]+)", re.MULTILINE | re.IGNORECASE)
_PAGE_TERMS = re.compile(r"\s*-?[0-9]++(?:\s*+,\s*+-?[0-9]++)*+\s*+,?\s*")
_CLEAN_B_FILE = re.compile(rf"(?:\s*+-?[0-9]{{1,18}}+[ \t]++{CLEAN_TERM}[ \t\r]*+(?:\n|\Z)){{2,}}+\s*+")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(?:,[0-9]{3})+")


def question_of(words: Sequence[str], offset: int | None = None, falling: bool = False) -> Question:
    """Each word is an integer or a fraction."""
    if not words:
        raise InputError("no terms were given")
    if len(words) > MAX_TERMS:
        raise InputError(f"there are more than the limit of {MAX_TERMS:,} terms")
    if all(map(re.compile(CLEAN_TERM).fullmatch, words)):
        return Question(tuple(map(int, words)), None, offset, falling)
    above, below = [], []
    for position, word in enumerate(words, 1):
        try:
            if _END_MARK.fullmatch(word):
                raise InputError(f"{quoted(word)} leaves terms out; give them, or only those on one side")
            numerator, slash, denominator = word.partition("/")
            if slash and not re.fullmatch(_NUMBER, word):
                raise InputError(f"{quoted(word)} is not a fraction of two integers")
            over = parse_integer(denominator) if slash else 1
            if over == 0:
                raise InputError(f"{quoted(word)} divides by zero")
            above.append(parse_integer(numerator) * (1 if over > 0 else -1))
            below.append(abs(over))
        except InputError as error:
            raise InputError(f"term {position}: {error}") from None
    return Question(tuple(above), tuple(below) if max(below) > 1 else None, offset, falling)


def _indexed(pairs: Sequence[tuple[int, str]]) -> Question:
    indices = [index for index, _ in pairs]
    step = -1 if 2 * sum(after < before for before, after in pairwise(indices)) >= len(indices) else 1
    for before, after in pairwise(indices):
        if after == before:
            raise InputError(f"the index {after} is repeated")
        if after != before + step:
            if before + step in indices or (after - before) * step < 0:
                raise InputError(f"the index {after} follows {before}, out of order")
            raise InputError(f"the index {before + step} is missing, between {before} and {after}")
    return question_of([word for _, word in pairs], indices[0] * step, step < 0)


def _only(labels: set[str]) -> None:
    if len(labels) > 1:
        raise InputError(f"there are several sequences, such as {' and '.join(sorted(labels)[:2])}; give one")


def _internal_format(fields: list[tuple[str, str, str]]) -> Question:
    _only({label for _, label, _ in fields})
    # Older entries list absolute values under S, T and U, and the signed terms under V, W and X.
    keys = "VWX" if any(key == "V" for key, _, _ in fields) else "STU"
    offsets = [re.match(r"-?[0-9]+", text) for key, _, text in fields if key == "O"]
    words = [word for key, _, text in fields if key in keys for word in _words(text)]
    return question_of(words, next((int(found[0]) for found in offsets if found), None))


def _page(text: str) -> Question | None:
    """An entry's page has its terms on the lines before "(list; graph; ...)" or before "OFFSET"."""
    offset = _PAGE_OFFSET.search(text)
    end = _PAGE_END_OF_TERMS.search(text) or offset
    if not end:
        return None
    *above, last = text[: end.start()].rstrip().splitlines() or [""]
    lines = [last]
    while above and "," in above[-1] and _PAGE_TERMS.fullmatch(above[-1]):
        lines.append(above.pop())
    return question_of([w for line in lines[::-1] for w in _words(line)], int(offset[1]) if offset else None)


def _words(line: str) -> list[str]:
    line = line.translate(_BLANKED).strip(",;| \t\r\N{NO-BREAK SPACE}")
    return _SEPARATOR.split(line, MAX_TERMS) if line else []


def _without_label(line: str) -> str:
    label = _LABEL.match(line)
    return line[label.end() :].lstrip() if label else line


def _is_title(line: str) -> bool:
    """Words rather than terms, of which a line with one broken term is not."""
    rest = _without_label(line)
    words = _words(rest[:400])
    if rest != line and len(words) <= 1:
        return not rest.endswith(",")
    named = sum(bool(re.fullmatch(r"[^\W\d]{2,}[:.]?", word)) for word in words)
    if re.match(r"[+-]?[0-9]", words[0] if words else ""):
        return 2 * named > len(words)
    return named > 0 or 2 * sum(bool(re.fullmatch(_NUMBER, word)) for word in words) < len(words)


def _without_thousands(lines: list[str]) -> list[str]:
    """A comma may part terms or thousands. Only a group like ",024" proves the second."""
    items = [item for line in lines if line for item in re.split(r",?[\s;|]+|,$", line.translate(_BLANKED))]
    with_commas = [item for item in items if "," in item.strip(",")]
    if not with_commas or not all(_THOUSANDS.fullmatch(item.strip(",")) for item in with_commas):
        return lines
    if any(",0" in item for item in with_commas):
        return [re.sub(r"(?<=[0-9]),(?=[0-9]{3})", "", line) for line in lines]
    if sum(bool(re.fullmatch(_NUMBER, item)) for item in items) > 1:
        raise InputError(
            f"{quoted(with_commas[0])} may be one term or several; leave out the commas between thousands, "
            "or put a space after each comma between terms"
        )
    return lines


def _without_end_marks(rows: list[list[str]]) -> list[list[str]]:
    if rows and re.fullmatch(_ELLIPSIS, rows[0][0]):
        del rows[0][0]
    while rows and (not rows[-1] or _END_MARK.fullmatch(rows[-1][-1])):
        rows[-1] = rows[-1][:-1]
        # A last line such as "7 ?" asks for a(7).
        if not rows[-1] or (len(rows) > 2 and len(rows[-1]) == 1 and {*map(len, rows[:-1])} == {2}):
            rows.pop()
    if rows:
        rows[-1][-1] = re.sub(rf"(?<=[0-9])(?:{_ELLIPSIS}|[?.])+$", "", rows[-1][-1])
    return [row for row in rows if row]


def _b_file(rows: list[list[str]], runs_on: bool) -> Question | None:
    """Lines of an index and a term. Lines that end in a separator, or differ in length, must count to be one."""
    pairs = [row for row in rows if len(row) == 2]
    if len(pairs) < 2 or 3 * len(pairs) < 2 * len(rows):
        return None
    indices = [int(row[0]) for row in rows if re.fullmatch(r"[+-]?[0-9]{1,18}", row[0])]
    consecutive = sum(abs(after - before) == 1 for before, after in pairwise(indices))
    if (runs_on or len(pairs) < len(rows)) and 2 * consecutive < len(rows):
        return None
    if broken := next((row for row in rows if len(row) != 2), None):
        raise InputError(f"the line {quoted(' '.join(broken))} is not an index and a term")
    return _indexed([(parse_integer(index), word) for index, word in rows])


def parse_question(text: str) -> Question:
    """
    >>> parse_question("Squares: [1, 4, 9, ...]").terms
    (1, 4, 9)
    >>> parse_question("5 1/2\\n6 2/4")
    Question(terms=(1, 2), denominators=(2, 4), offset=5, falling=False)
    """
    text = text.lstrip("\N{BYTE ORDER MARK}").translate(MINUS_SIGNS)
    # The largest inputs are clean b-files, which need none of the passes below.
    if _CLEAN_B_FILE.fullmatch(body := re.sub(r"#[^\r\n]*", "", text)):
        words = body.split()
        return _indexed(list(zip(map(int, words[::2]), words[1::2])))
    if fields := _INTERNAL.findall(text):
        return _internal_format(fields)
    if page := _page(text):
        return page
    text = re.sub(r"(?<![ \t])[ \t]*+/[ \t]*+", "/", re.sub(r"\\\r?\n", "", text))
    lines = [kept for line in text.splitlines() if _words(kept := line.partition("#")[0].strip())]
    if assigned := _INDEXED.findall("\n".join(lines)):
        known = [(int(index), word.rstrip(".")) for index, word in assigned if not _END_MARK.fullmatch(word)]
        if len(known) > 1 and not re.search(r"[0-9]", _INDEXED.sub("", "\n".join(lines))):
            return _indexed(known)
    if any(re.fullmatch(r"\W*id\W+sequence\W*", line[:40], re.IGNORECASE) for line in lines[:5]):
        raise InputError("this is a table of many sequences; give it to `nextterm batch`")
    _only(
        {found[1].upper() for line in lines if (found := re.match(r"([Aa][0-9]{6,7})\s*,\s*-?[0-9]", line))}
    )
    while len(lines) > 1 and _is_title(lines[0]):
        del lines[0]
    lines = _without_thousands([*map(_without_label, lines[:1]), *lines[1:]])
    rows = _without_end_marks([words for line in lines if (words := _words(line))])
    runs_on = len(lines) > 1 and lines[0].endswith((",", ";"))
    return _b_file(rows, runs_on) or question_of([word for row in rows for word in row])
