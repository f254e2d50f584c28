"""One sequence as people type, paste or save it."""

import re
from pathlib import Path

from nextterm.core import InputError
from nextterm.formats.question import Question
from nextterm.formats.terms import plain_terms, unwrapped
from nextterm.formats.text import read_text

B_FILE_NAME = re.compile(r"b[0-9]{6,7}\.txt", re.IGNORECASE)


def parse_question(text: str, name: str = "") -> Question:
    """`name` is that of the text's file, if it has one.

    >>> parse_question("Squares: [1, 4, 9, ...]").terms
    (1, 4, 9)
    >>> parse_question("5 1/2\\n6 2/4")
    Question(terms=(1, 2), denominators=(2, 4), offset=5, falling=False)
    """
    is_b_file = bool(B_FILE_NAME.fullmatch(name.removesuffix(".gz")))
    if not is_b_file and (terms := plain_terms(unwrapped(text))):
        return Question(terms)
    # Its patterns take longer to compile than an easy question takes to answer.
    from nextterm.formats.layouts import read_layout

    return read_layout(text, is_b_file)


def read_question_file(path: Path) -> Question:
    text = read_text(path)
    try:
        return parse_question(text, path.name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
