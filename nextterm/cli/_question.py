"""The sequence that a command line names: its words, a file or standard input."""

import os
import re
import sys
from pathlib import Path

from nextterm.core import InputError
from nextterm.formats.pasted import parse_question, read_question_file
from nextterm.formats.question import Question
from nextterm.formats.terms import quoted
from nextterm.formats.text import read_text
from nextterm.progress import note


def _question(words: tuple[str, ...]) -> Question:
    if unknown := next((word for word in words if word[:1] == "-" and word.lstrip("-")[:1].isalpha()), None):
        raise InputError(f"there is no option {quoted(unknown)}; see nextterm predict --help")
    if words == ("-",) or not (words or sys.stdin.isatty()):
        return parse_question(read_text(None))
    if len(words) == 1 and os.path.exists(words[0]) and not re.fullmatch(r"-?[0-9]+", words[0]):
        return read_question_file(Path(words[0]))
    if len(words) == 1 and re.fullmatch(r"[^\s,;:=(\[]*[^\W\d]{2}[^\s,;:=(\[]*", words[0]):
        raise InputError(f"{quoted(words[0])} is not a file, a command or a list of terms")
    # Quotes in the shell keep a number such as "1 000" together.
    return parse_question((" " if all(" " not in word for word in words) else "\t").join(words))


def read_question(words: tuple[str, ...]) -> Question:
    question = _question(words)
    for line in question.title.splitlines():
        if any(map(str.isdigit, line)):
            note(f"Read as a title, not as terms: {quoted(line.strip())}")
    return question
