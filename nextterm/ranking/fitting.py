"""Fits the ranker on held-out rows.

People run it with no index, with no network, or with one member alone. So each row is shown with all members,
and twice more as if only some of them had run.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from nextterm.core import InputError
from nextterm.methods import NEURAL, STAGES
from nextterm.ranking.features import Columns, Merged
from nextterm.ranking.forest import Forest
from nextterm.ranking.ranker import Ranker

Example = tuple[Merged, Sequence[int | None]]  # rows' candidates and answers; None leaves a row out
_FURTHER_VIEWS = 2
_KEPT_SHARE = 0.2  # of the wrong values that no member put among its first two


@dataclass(frozen=True)
class Settings:
    trees: int = 400
    leaves: int = 63
    learning_rate: float = 0.07
    least_in_leaf: int = 100
    feature_share: float = 0.3


def _line_ups(members: tuple[str, ...]) -> list[tuple[str, ...]]:
    """Subsets of the members, the common ones more than once."""
    later = [{name for stage in STAGES[ran:] for name in stage} for ran in range(1, len(STAGES))]
    without = [later[0], later[0] | {"lookup"}, {"lookup"}] * 4 + [set(members) - NEURAL]
    without += [left_out | index for left_out in later for index in (set(), {"lookup"})] * 2
    # A table's rows that got a program pass through the stages again, with it.
    without += [left_out - {"program"} for left_out in (later[0], later[0] | {"lookup"}, later[1])]
    without += [left_out for member in members for left_out in ({member}, set(members) - {member})]
    subsets = [tuple(member for member in members if member not in left_out) for left_out in without]
    return [subset for subset in subsets if subset and subset != members]


def _pieces(
    example: Example, random: np.random.Generator
) -> Iterable[tuple[Columns, np.ndarray, np.ndarray]]:
    merged, answers = example
    right = np.array([value == answers[row] for row, value in zip(merged.row.tolist(), merged.values)], bool)
    answered = np.array([answer is not None for answer in answers])
    line_ups = Counter(_line_ups(merged.members))
    for members, count in [(merged.members, line_ups.total()), *line_ups.items()]:
        shown = answered & (random.random(len(answers)) * line_ups.total() <= _FURTHER_VIEWS * count)
        rank = merged.best_rank(members)
        weight = np.where(right | (rank < 2), 1, 1 / _KEPT_SHARE)
        kept = np.flatnonzero(shown[merged.row] & (rank >= 0) & (random.random(len(rank)) * weight < 1))
        yield {name: each[kept] for name, each in merged.features(members).items()}, right[kept], weight[kept]


class TrainingSet:
    def __init__(self, examples: Iterable[Example]) -> None:
        random, members, self.rows = np.random.default_rng(0), set[str](), 0
        pieces: list[tuple[Columns, np.ndarray, np.ndarray]] = []
        for example in examples:
            members.update(example[0].members)
            pieces += _pieces(example, random)
            self.rows += sum(answer is not None for answer in example[1])
        self.members = tuple(sorted(members))
        if not any(right.any() for _, right, _ in pieces) or all(right.all() for _, right, _ in pieces):
            raise InputError("there are too few training rows to fit a ranker on")
        self.features = tuple(
            sorted(
                {name for piece, _, _ in pieces for name, each in piece.items() if not np.isnan(each).all()}
            )
        )
        self.right = np.concatenate([right for _, right, _ in pieces])
        self.weight = np.concatenate([weight for _, _, weight in pieces])
        self.matrix = np.full((len(self.right), len(self.features)), np.nan, np.float32, order="F")
        start = 0
        for piece, right, _ in pieces:
            for at, name in enumerate(self.features):
                self.matrix[start : start + len(right), at] = piece.pop(name, np.nan)
            start += len(right)

    def boost(self, settings: Settings) -> HistGradientBoostingClassifier:
        # Few rows bear only few, small trees.
        scale = min(len(self.right) / 100_000, 1) ** 0.5
        model = HistGradientBoostingClassifier(
            max_iter=max(int(settings.trees * scale), 60),
            max_leaf_nodes=max(int(settings.leaves * scale), 4),
            learning_rate=settings.learning_rate,
            min_samples_leaf=max(int(settings.least_in_leaf * scale), 5),
            max_features=settings.feature_share,
            l2_regularization=5.0,
            early_stopping=False,
            random_state=0,
        )
        return model.fit(self.matrix, self.right, sample_weight=self.weight)

    def fit(self, settings: Settings) -> Ranker:
        description = {"settings": asdict(settings), "data": {"rows": self.rows, "examples": len(self.right)}}
        return Ranker(self.members, self.features, Forest.of(self.boost(settings)), description)
