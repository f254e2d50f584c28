"""One sequence out of a Python object."""

import numbers
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import islice

from nextterm.formats.pasted import parse_question, question_of
from nextterm.formats.question import Question
from nextterm.formats.terms import MAX_DIGITS, MAX_TERMS

Given = str | Iterable[numbers.Rational | int | Fraction | str]


def question_from(terms: Given, offset: int | None = None) -> Question:
    """`offset` overrides the one that the terms state."""
    question = _question(terms)
    return question if offset is None else replace(question, offset=offset)


def _question(terms: Given) -> Question:
    if isinstance(terms, str):
        return parse_question(terms)
    given = list(islice(terms, MAX_TERMS + 1))
    # Writing large integers out and reading them again would take longer than most predictions.
    whole = tuple(term for term in given if type(term) is int and term.bit_length() <= 3 * MAX_DIGITS)
    if 0 < len(whole) == len(given) <= MAX_TERMS:
        return Question(whole)
    return question_of([str(term).strip() for term in given])
