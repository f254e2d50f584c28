"""What the translator learns from: on each line a program in the one-line form, a tab, and its first terms."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from nextterm.core import Terms
from nextterm.files import write_text
from nextterm.formats.terms import join_terms, parse_terms
from nextterm.formats.text import read_lines

LESSON_TERMS = 21


class Lesson(NamedTuple):
    line: str
    terms: Terms


def write_lessons(path: Path, lessons: Iterable[Lesson]) -> None:
    write_text(path, "".join(f"{line}\t{join_terms(terms[:LESSON_TERMS])}\n" for line, terms in lessons))


def read_lessons(path: Path) -> list[Lesson]:
    split = (text.rstrip().split("\t") for text in read_lines(path))
    return [Lesson(line, parse_terms(terms)) for line, terms in split]
