"""A question out of a column of terms, alone or beside its indices."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from nextterm.core import InputError
from nextterm.formats.characters import ELLIPSIS
from nextterm.formats.numerals import Ratio, are_round, is_gap, ratio, refuse_word, unmarked
from nextterm.formats.question import Question
from nextterm.formats.terms import plain_terms, quoted, refuse_count


def index_of(word: str) -> int | None:
    if len(word) < 19 and word.isascii() and word.isdigit():
        return int(word)
    try:
        above, below = ratio(unmarked([word], ".,")[0]) if len(word) < 30 else (0, 0)
    except InputError:
        return None
    return above if below == 1 else None


def steps_of(words: Sequence[str]) -> list[int]:
    """From each index to the next, passing over marks. A word that is no index makes a step of 0."""
    indices = [index_of(word) for word in words if not is_gap(word)]
    return [0 if a is None or b is None else b - a for a, b in pairwise(indices)]


def counts(words: Sequence[str]) -> bool:
    """Whether they rise by 1 throughout, or fall by 1."""
    return set(steps_of(words)) in ({1}, {-1})


def mostly_counts(words: Sequence[str]) -> bool:
    """As indices do that have a gap or a slip among them."""
    steps = steps_of(words)
    return 2 * max(steps.count(1), steps.count(-1)) >= len(steps) > 0


def _of_ratios(ratios: Iterable[Ratio]) -> Question:
    above, below = zip(*ratios)
    return Question(above, below if max(below) > 1 else None)


def listed(words: Sequence[str], trusted: str = ",") -> Question:
    """Each word is a term. Marks may stand for those that come after, and an ellipsis for those before."""
    start, end = int(bool(words) and words[0] == ELLIPSIS), len(words)
    while end > start and is_gap(words[end - 1]):
        end -= 1
    refuse_count(len(words := words[start:end]))
    if (terms := plain_terms("\n".join(words))) and len(terms) == len(words):
        return Question(terms)
    words, ratios = unmarked(words, trusted), []
    all_round = are_round(words)
    for position, word in enumerate(words, 1):
        try:
            ratios.append(ratio(word, all_round))
        except InputError as error:
            raise InputError(f"term {position}: {error}") from None
    return _of_ratios(ratios)


def placed(question: Question, indices: Sequence[int]) -> Question:
    """The terms at their indices, which must count."""
    steps = [after - before for before, after in pairwise(indices)]
    step = -1 if 2 * sum(each < 0 for each in steps) > len(steps) else 1
    for before, after in pairwise(indices):
        if after == before:
            raise InputError(f"the index {after} is repeated")
        if after != before + step:
            if before + step in indices or (after - before) * step < 0:
                raise InputError(f"the index {after} follows {before}, out of order")
            raise InputError(f"the index {before + step} is missing, between {before} and {after}")
    return Question(question.terms, question.denominators, indices[0] * step, step < 0)


def in_order(pairs: list[tuple[str, str]], is_dictionary: bool) -> list[tuple[str, str]]:
    """Labelled terms may come in any order. Indices that fall are kept so, unless a dictionary's chance has it."""
    indices = [index_of(index) or 0 for index, _ in pairs]
    if counts([index for index, _ in pairs]) and not (is_dictionary and min(indices) >= 0):
        return pairs
    return [pair for _, pair in sorted(zip(indices, pairs))]


def indexed(pairs: Sequence[Sequence[str]], trusted: str = ",") -> Question:
    """Each pair is an index and a term. The last may ask for theirs, with a mark or with nothing."""
    end = len(pairs)
    while end and (not pairs[end - 1][1] or is_gap(pairs[end - 1][1])):
        end -= 1
    indices = []
    for at, (word, term) in enumerate(pairs):
        if at < end and (is_gap(word) or is_gap(term)):
            refuse_word(word if is_gap(word) else term)
        if (index := index_of(word)) is not None:
            indices.append(index)
        elif at < end or re.search("[0-9]", word):
            raise InputError(f"{quoted(word)} is not an index" if word else f"{quoted(term)} has no index")
    question = listed([term for _, term in pairs[:end]], trusted)
    # What asks for a term further on has a mark. A bare number there may be a term that has lost its index.
    return placed(question, indices[:end] if all(term for _, term in pairs[end:]) else indices)
