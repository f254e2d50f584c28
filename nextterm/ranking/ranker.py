"""The ranker: the source of the probabilities of integers."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import Terms
from nextterm.pretrained import bundled
from nextterm.ranking.features import Merged, as_matrix
from nextterm.ranking.forest import Forest

KIND = "a ranker"


class Ranked(NamedTuple):
    value: int
    probability: float


def mode(terms: Terms) -> int:
    """The commonest term, and of several the one that came first."""
    return Counter(terms).most_common(1)[0][0]


def first_choice(terms: Terms, ranked: list[Ranked]) -> Ranked:
    return ranked[0] if ranked else Ranked(mode(terms), 0.0)


@dataclass(frozen=True)
class Ranker:
    members: tuple[str, ...]  # it ranks any of these, alone or together
    features: tuple[str, ...]
    forest: Forest
    description: dict[str, Any]

    def rank(self, merged: Merged, members: Collection[str] | None = None) -> list[list[Ranked]]:
        """For each row, the values that `members` proposed, the likeliest first."""
        members = merged.members if members is None else members
        entries = np.flatnonzero(merged.best_rank(members) >= 0)
        log_odds = self.forest.log_odds(as_matrix(merged.features(members), self.features, entries))
        row, probability = merged.row[entries], 1 / (1 + np.exp(-log_odds))
        # At most one value is right, but often none is.
        probability /= np.maximum(np.bincount(row, probability)[row], 1)
        order = np.lexsort((-log_odds, row))
        ranked: list[list[Ranked]] = [[] for _ in merged.rows]
        for at, entry, chance in zip(
            row[order].tolist(), entries[order].tolist(), probability[order].tolist()
        ):
            ranked[at].append(Ranked(merged.values[entry], chance))
        return ranked

    def save(self, path: Path) -> None:
        described = {**self.description, "kind": KIND, "members": self.members, "features": self.features}
        Checkpoint(described, self.forest._asdict()).save(path)

    @staticmethod
    def load(path: Path) -> Ranker:
        stored = Checkpoint.load(path, KIND)
        members, features = (tuple(stored.description[key]) for key in ("members", "features"))
        return Ranker(members, features, Forest(**stored.arrays), stored.description)


@cache
def shipped_ranker() -> Ranker:
    return Ranker.load(bundled("ranker"))
