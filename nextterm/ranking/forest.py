"""Boosted trees as plain arrays, so that ranking needs neither a pickle nor scikit-learn."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

# Until a process has ranked so many entries, loading the compiled walk takes longer than interpreting it.
_WORTH_COMPILING = 600
_entries_ranked = 0


class Forest(NamedTuple):
    """The nodes of all trees. A leaf has the feature -1, and its value in place of a threshold."""

    roots: np.ndarray
    feature: np.ndarray
    threshold: np.ndarray
    children: np.ndarray  # (nodes, 3): for at most the threshold, for more, and for NaN

    @staticmethod
    def of(model: Any) -> Forest:
        """The trees of a fitted HistGradientBoostingClassifier."""
        trees = [predictor.nodes for (predictor,) in model._predictors]
        sizes = [len(tree) for tree in trees]
        roots, nodes = np.cumsum([0, *sizes[:-1]]), np.concatenate(trees)
        leaf = nodes["is_leaf"].astype(bool)
        left, right = (nodes[side] + np.repeat(roots, sizes) for side in ("left", "right"))
        value = nodes["value"] + (np.arange(len(nodes)) < sizes[0]) * model._baseline_prediction.item()
        return Forest(
            roots=roots.astype(np.int32),
            feature=np.where(leaf, -1, nodes["feature_idx"]).astype(np.int32),
            threshold=np.where(leaf, value, nodes["num_threshold"]),
            children=np.column_stack(
                [left, right, np.where(nodes["missing_go_to_left"], left, right)]
            ).astype(np.int32),
        )

    def log_odds(self, matrix: np.ndarray) -> np.ndarray:
        global _entries_ranked
        _entries_ranked += len(matrix)
        if _entries_ranked < _WORTH_COMPILING:
            # Python reads an item of a memory view in a third of the time of one of an array.
            return _walk(*(each.data for each in (matrix, *self)))
        return _compiled_walk()(matrix, *self)


def _walk(matrix: Any, roots: Any, feature: Any, threshold: Any, children: Any) -> np.ndarray:
    totals = np.zeros(len(matrix))
    # A block of entries stays in the cache while every tree passes over it.
    for start in range(0, len(matrix), 256):
        for root in roots:
            for entry in range(start, min(start + 256, len(matrix))):
                node = root
                while feature[node] >= 0:
                    number = matrix[entry, feature[node]]
                    node = children[node, 2 if number != number else int(number > threshold[node])]
                totals[entry] += threshold[node]
    return totals


@cache
def _compiled_walk() -> Callable[..., np.ndarray]:
    from nextterm.jit import jit

    return jit(_walk)
