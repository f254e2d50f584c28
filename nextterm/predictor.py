"""Runs the members on rows, the cheap ones first, and ranks what they propose."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from nextterm.cache import share_building
from nextterm.choices import Choice
from nextterm.core import Candidate, Effort, Method, Terms
from nextterm.files import stamp, user_index
from nextterm.methods import INDEXED, STAGES, load_method
from nextterm.ranking.chance import allow_for_chance
from nextterm.ranking.features import Merged
from nextterm.ranking.matches import doubting_left, may_be_displaced, restored
from nextterm.ranking.ranker import Ranked, mode, shipped_ranker
from nextterm.ranking.table import CandidateTable

# Below full effort a row is spared the later stages once its first choice is this likely, by what stands behind
# it. They would seldom change that choice.
SETTLED = {"guess": 0.9, "match": 0.5, "rule": 0.2}

Proposals = dict[str, list[Candidate]]  # a row's candidates by method


def _choices(terms: Terms, proposals: Proposals, ranked: list[Ranked]) -> list[Choice]:
    backing: dict[int, list[tuple[str, Candidate]]] = {}
    for method, candidates in proposals.items():
        for candidate in candidates:
            backing.setdefault(candidate.value, []).append((method, candidate))
    ranked = allow_for_chance(terms, proposals, doubting_left(proposals, ranked))
    choices = [Choice(value, probability, backing[value]) for value, probability in ranked]
    return choices or [Choice(mode(terms), 0.0, [])]


def _ranked(
    rows: Sequence[Terms], proposals: Sequence[Proposals], methods: Iterable[str]
) -> list[list[Ranked]]:
    tables = {method: CandidateTable.of([each[method] for each in proposals]) for method in methods}
    return shipped_ranker().rank(Merged(rows, tables))


def rank(rows: Sequence[Terms], proposals: Sequence[Proposals]) -> list[list[Choice]]:
    """Each row's choices, the likeliest first. The same methods must have run on all rows."""
    ranked = _ranked(rows, proposals, proposals[0])
    if again := [at for at, each in enumerate(proposals) if may_be_displaced(each, ranked[at])]:
        others = [method for method in proposals[0] if method != "lookup"]
        alone = _ranked([rows[at] for at in again], [proposals[at] for at in again], others)
        for at, (first, *_) in zip(again, alone):
            ranked[at] = restored(ranked[at], first, proposals[at]["rules"])
    return list(map(_choices, rows, proposals, ranked))


@lru_cache(maxsize=16)
def _loaded(name: str, effort: Effort, index: Path | None, _stamp: object) -> Method:
    return load_method(name, effort, index)


def _method(name: str, effort: Effort, index: Path | None = None) -> Method:
    """Loaded once, and again when the index that it reads has changed."""
    index = index or user_index()
    return (
        _loaded(name, effort, index, stamp(index)) if name in INDEXED else _loaded(name, effort, None, None)
    )


def _is_settled(first: Choice) -> bool:
    return first.probability >= SETTLED[first.reasons[0].kind]


def predict_in_stages(
    rows: Sequence[Terms],
    methods: Sequence[str],
    effort: Effort,
    announce: Callable[[str], None] | None = None,
    index: Path | None = None,
    given: Sequence[Proposals] = (),
) -> Iterator[list[list[Choice]]]:
    """The rows' choices after each stage that runs. `announce` is told each method before it starts.

    `given` has each row's candidates from methods that have run already.
    """
    if announce and rows and "formula" in methods:
        # The shelves that a row needs follow from its first terms, as far as floats hold them.
        first_terms = (max(min(term, 2**64), -(2**64)) for term in rows[0][:100])
        share_building("nextterm.formula.sequences.preparing", first_terms)
    proposals = [dict(each) for each in given] or [{} for _ in rows]
    choices: list[list[Choice]] = [[] for _ in rows]
    waiting = list(range(len(rows)))
    for stage in STAGES:
        if not (waiting and (names := [name for name in stage if name in methods])):
            continue
        asked = [rows[at] for at in waiting]
        for name in names:
            if announce:
                announce(name)
            for at, candidates in zip(waiting, _method(name, effort, index).propose(asked)):
                proposals[at][name] = candidates
        for at, ranked in zip(waiting, rank(asked, [proposals[at] for at in waiting])):
            choices[at] = ranked
        yield choices
        waiting = [at for at in waiting if effort == "full" or not _is_settled(choices[at][0])]


def predict_rows(
    rows: Sequence[Terms],
    methods: Sequence[str],
    effort: Effort,
    index: Path | None = None,
    given: Sequence[Proposals] = (),
) -> list[list[Choice]]:
    last = deque(predict_in_stages(rows, methods, effort, None, index, given), maxlen=1)
    return last.pop() if last else rank(rows, given) if given else [_choices(row, {}, []) for row in rows]
