"""The functions that the package exports."""

import numbers
import tempfile
from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import get_args

from nextterm.asking.answering import Asker
from nextterm.asking.prediction import Prediction
from nextterm.core import Effort, InputError
from nextterm.files import user_index
from nextterm.formats.pasted import Question, parse_question, question_of
from nextterm.formats.terms import MAX_DIGITS, MAX_TERMS
from nextterm.methods import choose_methods
from nextterm.shards import Workers
from nextterm.tables import TablePredictor

Given = str | Iterable[numbers.Rational | int | Fraction | str]


def _question(terms: Given) -> Question:
    if isinstance(terms, str):
        return parse_question(terms)
    given = list(islice(terms, MAX_TERMS + 1))
    # Writing large integers out and reading them again would take longer than most predictions.
    whole = tuple(term for term in given if type(term) is int and term.bit_length() <= 3 * MAX_DIGITS)
    if 0 < len(whole) == len(given) <= MAX_TERMS:
        return Question(whole)
    return question_of([str(term).strip() for term in given])


def _asker(count: int, top: int, methods: Iterable[str] | None, effort: Effort, rows: int = 1) -> Asker:
    if effort not in get_args(Effort):
        raise InputError(f"there is no effort {effort!r}; choose among {', '.join(get_args(Effort))}")
    return Asker(
        choose_methods(methods.split(",") if isinstance(methods, str) else methods, effort, rows),
        effort,
        count,
        top,
    )


def predict(
    terms: Given,
    *,
    count: int = 1,
    top: int = 3,
    offset: int | None = None,
    methods: Iterable[str] | None = None,
    effort: Effort = "normal",
) -> list[Prediction]:
    """Up to `top` ways for a sequence to go on by `count` terms, the likeliest first.

    `terms` are integers or fractions, or any text that the command line reads. Bad input raises InputError.
    """
    question = _question(terms)
    question = question if offset is None else replace(question, offset=offset)
    return deque(_asker(count, top, methods, effort).answers(question), maxlen=1).pop()


def predict_many(
    rows: Iterable[Given],
    *,
    count: int = 1,
    top: int = 3,
    methods: Iterable[str] | None = None,
    effort: Effort = "normal",
) -> list[list[Prediction]]:
    """Each row's predictions. Like `nextterm batch`, it takes integers as given and looks for no typo."""
    methods, questions = methods if methods is None or isinstance(methods, str) else list(methods), []
    alone = _asker(count, top, methods, effort)
    for number, row in enumerate(rows, 1):
        try:
            questions.append(_question(row))
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None
    whole = [(each.terms, each.offset or 0) for each in questions if not each.denominators]
    together = _asker(count, top, methods, effort, len(whole))
    predictor, workers = (
        TablePredictor(together.methods, effort, user_index(), together.predictions),
        Workers(),
    )
    with tempfile.TemporaryDirectory() as folder:
        answers = iter(predictor.answers(whole, workers, workers.map, Path(folder, "mining")))
    return [
        deque(alone.answers(each), maxlen=1).pop() if each.denominators else next(answers)
        for each in questions
    ]
