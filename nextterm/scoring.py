"""Accuracy and calibration."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np


def interval(right: int, rows: int) -> tuple[float, float]:
    """Wilson's 95% interval.

    >>> [round(end, 3) for end in interval(50, 100)]
    [0.404, 0.596]
    """
    z = 1.96
    centre = (right + z * z / 2) / (rows + z * z)
    half = z * math.sqrt(right * (rows - right) / rows + z * z / 4) / (rows + z * z)
    return max(centre - half, 0), min(centre + half, 1)


def precision_curve(probabilities: Sequence[float], right: Sequence[bool]) -> np.ndarray:
    """The share that is right among the 1, 2, 3, ... surest answers."""
    order = np.argsort(-np.array(probabilities), kind="stable")
    return np.cumsum(np.array(right)[order]) / np.arange(1, len(order) + 1)


def calibration(probabilities: Sequence[float], right: Sequence[bool]) -> dict[str, Any]:
    """How true the probabilities of first choices are, over ten bins of equal width."""
    stated, outcome = np.array(probabilities), np.array(right)
    bins = [inside for at in range(10) if (inside := np.minimum((stated * 10).astype(int), 9) == at).any()]
    sure = stated >= 0.95
    precise = np.flatnonzero(precision_curve(probabilities, right) >= 0.99)
    return {
        "error": sum(abs((stated - outcome)[inside].sum()) for inside in bins) / len(stated),
        "share_sure": sure.mean(),
        "right_when_sure": outcome[sure].mean() if sure.any() else None,
        "answered_at_99": (precise[-1] + 1) / len(stated) if len(precise) else 0.0,
        "bins": [[stated[inside].mean(), outcome[inside].mean(), int(inside.sum())] for inside in bins],
    }
