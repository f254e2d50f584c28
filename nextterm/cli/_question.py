"""The sequence that a command line names: its words, a file or standard input."""

import os
import re
import sys
from pathlib import Path

from nextterm.core import InputError
from nextterm.formats.pasted import parse_question
from nextterm.formats.question import Question
from nextterm.formats.terms import quoted
from nextterm.formats.text import read_text


def read_question(words: tuple[str, ...]) -> Question:
    if unknown := next((word for word in words if re.match(r"--?[A-Za-z]", word)), None):
        raise InputError(f"there is no option {quoted(unknown)}; see nextterm predict --help")
    if words == ("-",) or not (words or sys.stdin.isatty()):
        return parse_question(read_text(None))
    if len(words) == 1 and os.path.exists(words[0]) and not re.fullmatch(r"-?[0-9]+", words[0]):
        text = read_text(Path(words[0]))
        try:
            return parse_question(text)
        except InputError as error:
            raise InputError(f"{words[0]}: {error}") from None
    if len(words) == 1 and re.fullmatch(r"[^\s,;:=]*[^\W\d]{2}[^\s,;:=]*", words[0]):
        raise InputError(f"{quoted(words[0])} is not a file, a command or a list of terms")
    return parse_question(" ".join(words))
