"""Runs the members on rows and ranks what they propose."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nextterm.core import Candidate, Effort, Method, Terms
from nextterm.files import home
from nextterm.methods import NEURAL, load_method
from nextterm.ranking.features import Merged
from nextterm.ranking.ranker import Ranked, mode, shipped_ranker
from nextterm.ranking.table import CandidateTable

# Below full effort, the networks are spared a row that the other members are this sure of.
SETTLED = 0.97

Proposals = dict[str, list[Candidate]]  # a row's candidates by method

_GUESSES = {
    "number": "A statistical guess of the number model",
    "digit": "A statistical guess of the digit model",
    "mode": "No method found anything; this is the commonest term",
}


@dataclass(frozen=True)
class Choice:
    """A value, its probability, and the candidates that propose it, the one that explains it best first."""

    value: int
    probability: float
    backing: list[tuple[str, Candidate]]

    @property
    def method(self) -> str:
        return self.backing[0][0] if self.backing else "mode"

    def explanation(self, offset: int = 0) -> str:
        rule = self.backing[0][1].rule if self.backing else None
        return rule.describe(offset) if rule else _GUESSES.get(self.method, "A statistical guess")


def _merit(method: str, candidate: Candidate) -> int:
    """A well-supported rule explains best, then a known sequence, a thin rule, and last a guess."""
    if candidate.rule is None:
        return 1 if method in NEURAL else 0
    return 3 if method == "lookup" else 4 if candidate.score >= 8 else 2


def _choices(terms: Terms, proposals: Proposals, ranked: list[Ranked]) -> list[Choice]:
    backing: dict[int, list[tuple[str, Candidate]]] = {}
    proposed = [(method, candidate) for method, candidates in proposals.items() for candidate in candidates]
    for method, candidate in sorted(proposed, key=lambda pair: -_merit(*pair)):
        backing.setdefault(candidate.value, []).append((method, candidate))
    return [Choice(value, chance, backing[value]) for value, chance in ranked] or [
        Choice(mode(terms), 0.0, [])
    ]


def rank(rows: Sequence[Terms], proposals: Sequence[Proposals]) -> list[list[Choice]]:
    """Each row's choices, the likeliest first. The same methods must have run on all rows."""
    if not rows:
        return []
    tables = {method: CandidateTable.of([each[method] for each in proposals]) for method in proposals[0]}
    return list(map(_choices, rows, proposals, shipped_ranker().rank(Merged(rows, tables))))


@cache
def _loaded(name: str, effort: Effort, folder: Path, changed: int) -> Method:
    return load_method(name, effort)


def method(name: str, effort: Effort) -> Method:
    """A loaded method. The look-up is loaded again when the user's index has changed."""
    index = home() / "index" if name == "lookup" else Path()
    return _loaded(name, effort, index, index.stat().st_mtime_ns if index.name and index.exists() else 0)


def stages(methods: Sequence[str], effort: Effort) -> list[list[str]]:
    """The methods in the groups in which they run; a row that one group settles is spared the next."""
    groups = [[name for name in methods if (name in NEURAL) == neural] for neural in (False, True)]
    return [list(methods)] if effort == "full" else [group for group in groups if group]


def predict_rows(rows: Sequence[Terms], methods: Sequence[str], effort: Effort) -> list[list[Choice]]:
    proposals: list[Proposals] = [{} for _ in rows]
    choices: list[list[Choice]] = [[] for _ in rows]
    for group in stages(methods, effort):
        unsettled = [at for at, each in enumerate(choices) if not each or each[0].probability < SETTLED]
        asked = [rows[at] for at in unsettled]
        for name in group if asked else ():
            for at, candidates in zip(unsettled, method(name, effort).propose(asked)):
                proposals[at][name] = candidates
        for at, ranked in zip(unsettled, rank(asked, [proposals[at] for at in unsettled])):
            choices[at] = ranked
    return choices
