"""Weak candidates for smooth sequences: the extrapolations that erred least on the last terms."""

from collections.abc import Iterator
from functools import cache

import numpy as np
from flint import fmpz_poly
from numpy.lib.stride_tricks import sliding_window_view

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic.hunches import hunch
from nextterm.rules.arithmetic.operators import EXACT_FLOATS

ORDER = 90
READS_TAIL = True

REACH = 16  # earlier terms that an extrapolation reads
RECORD = 10
LARGEST_ERROR = 12.0
MOST_VALUES = 3


@cache
def _kernels() -> tuple[np.ndarray, np.ndarray]:
    """Weights of the last REACH terms, and how many of those each extrapolation needs."""
    x = fmpz_poly([0, 1])
    products = [
        (1 - x**lag) * (1 - x**other if other else 1) * (1 - x) ** order
        for lag in (1, 2, 3, 4, 5, 6, 8, 10, 12)
        for other in (0, 2, 3)
        for order in range(4 - bool(other))
    ]
    rows = [
        [-float(weight) for weight in each.coeffs()[:0:-1]] for each in products if each.degree() <= REACH
    ]
    for length, degree in ((6, 1), (12, 1), (16, 1), (8, 2), (12, 2), (16, 2), (12, 3), (16, 3), (16, 4)):
        # The least-squares polynomial through the last terms, which smooths their noise away.
        rows.append(list(np.linalg.pinv(np.vander(np.arange(-length, 0.0), degree + 1))[-1]))
    return np.array([[0.0] * (REACH - len(row)) + row for row in rows]), np.array([len(row) for row in rows])


def _extrapolations(values: np.ndarray, record: int) -> np.ndarray:
    """[kernel, place]: predictions of the last `record` values and of the next one."""
    kernels, needs = _kernels()
    padded = np.concatenate([np.zeros(REACH), values])[-REACH - record :]
    return kernels[needs <= len(values) - record] @ sliding_window_view(padded, REACH).T


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    recent = terms[-REACH - RECORD :]
    if len(recent) < 4 or max(map(abs, recent)) >= EXACT_FLOATS or len(set(recent)) < len(recent) / 3:
        return
    values, record = np.array(recent, dtype=float), min(RECORD, len(recent) // 3 + 1)
    predictions = _extrapolations(values, record)
    if values.min() > 0:
        logarithms = _extrapolations(np.log(values), record).clip(max=40)
        predictions = np.concatenate([predictions, np.exp(logarithms)])
    rounded = np.round(np.round(predictions, 6))  # twice, so that the order of a sum cannot tip a half
    weights = 0.85 ** np.arange(record)[::-1]
    errors = np.round(abs(rounded[:, :-1] - values[-record:]) @ weights / weights.sum(), 6)
    seen: set[int] = set()
    for best in np.argsort(errors, kind="stable")[:8]:
        value, error = int(rounded[best, -1]), float(errors[best])
        if error < LARGEST_ERROR and value not in seen and len(seen) < MOST_VALUES:
            chance = 0.5 ** len(seen) / (1.2 + 3 / record + 3.5 * error)
            yield hunch(value, "trend", chance, rank=len(seen), spare=record, size=error)
            seen.add(value)
