"""The functions that the package exports."""

import tempfile
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from nextterm.asking.answering import Asker
from nextterm.asking.continuing import SECONDS, Budget
from nextterm.asking.prediction import Prediction
from nextterm.core import Effort, InputError
from nextterm.files import user_index
from nextterm.formats.objects import Given, question_from, rows_of
from nextterm.formats.question import Question
from nextterm.long_integers import any_digits
from nextterm.methods import choose_methods
from nextterm.shards import Workers
from nextterm.tables import TablePredictor


def _asker(count: int, top: int, methods: Iterable[str] | None, effort: Effort, rows: int = 1) -> Asker:
    if effort not in get_args(Effort):
        raise InputError(f"there is no effort {effort!r}; choose among {', '.join(get_args(Effort))}")
    return Asker(
        choose_methods(methods.split(",") if isinstance(methods, str) else methods, effort, rows),
        effort,
        count,
        top,
    )


def _answer(asker: Asker, question: Question) -> list[Prediction]:
    return deque(asker.answers(question), maxlen=1).pop()


@any_digits
def predict(
    terms: Given,
    *,
    count: int = 1,
    top: int = 3,
    offset: int | None = None,
    methods: Iterable[str] | None = None,
    effort: Effort = "normal",
    seconds: float = SECONDS,
) -> list[Prediction]:
    """Up to `top` ways for a sequence to go on by `count` terms, the likeliest first.

    `terms` are integers or fractions, or any text that the command line reads. Bad input raises InputError.
    A continuation ends after `seconds`, at the limit on memory or on an interrupt, and `stopped` says which.
    """
    asker, budget = _asker(count, top, methods, effort), Budget(seconds)
    return asker.continued(_answer(asker, question_from(terms, offset)), budget)


@any_digits
def predict_many(
    rows: Iterable[Given],
    *,
    count: int = 1,
    top: int = 3,
    methods: Iterable[str] | None = None,
    effort: Effort = "normal",
    seconds: float = SECONDS,
) -> list[list[Prediction]]:
    """Each row's predictions. Like `nextterm batch`, it takes integers as given and looks for no typo."""
    methods, questions = methods if methods is None or isinstance(methods, str) else list(methods), []
    alone, budget = _asker(count, top, methods, effort), Budget(seconds)
    for number, row in enumerate(rows_of(rows), 1):
        try:
            questions.append(question_from(row))
        except InputError as error:
            raise InputError(f"row {number}: {error}") from None
    whole = [(each.terms, (each.offset or 0, len(each.terms))) for each in questions if not each.denominators]
    together = _asker(count, top, methods, effort, len(whole))
    predictor, workers = (
        TablePredictor(together.methods, effort, user_index(), together.predictions),
        Workers(),
    )
    with tempfile.TemporaryDirectory() as folder:
        answers = iter(predictor.answers(whole, workers, workers.map, Path(folder, "mining")))
    results = []
    for each in questions:
        budget = Budget(seconds, interrupted=budget.interrupted)
        results.append(alone.continued(_answer(alone, each) if each.denominators else next(answers), budget))
    return results
