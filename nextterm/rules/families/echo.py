"""Weak candidates from an earlier index that tends to foretell the term at n.

That index may be n - k, n/2, a neighbour in a triangle, or the last one with the same value of an arithmetic
function, such as the prime signature. Each is judged by how often it was right, and how often along the chain
of indices that leads to n.
"""

from collections.abc import Iterator

import numpy as np

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic.functions import common_functions, named
from nextterm.rules.arithmetic.hunches import hunch
from nextterm.rules.arithmetic.operators import EXACT_FLOATS
from nextterm.rules.arithmetic.stored import stored

ORDER = 90

PLACES = 402
RECORD = 48
CHAIN = 6
MOST_VALUES = 3


def _last_alike(keys: list[object]) -> list[int]:
    last: dict[object, int] = {}
    found = []
    for index, key in enumerate(keys):
        found.append(last.get(key, -1))
        last[key] = index
    return found


def _by_index() -> Iterator[np.ndarray]:
    n = np.arange(PLACES + 1)
    top = 1 << np.log2(np.maximum(n, 1)).astype(int)
    yield from (n // k for k in (2, 3, 4, 10))
    yield from (np.where(n % k, -1, n // k) for k in (2, 3))
    yield from (n - top, n - top // 2, 2 * top - n, 2 * top - 1 - n, 3 * top - 1 - n, n & (n - 1))
    for function in (named("least_of_signature"), *common_functions()):
        yield np.array(_last_alike([function.at(k) if k >= function.least else None for k in n.tolist()]))
    signature = named("least_of_signature")
    for modulus in (2, 3, 4):
        yield np.array(_last_alike([k and (signature.at(k), k % modulus) for k in n.tolist()]))
    # Equal cofactors of the largest prime: 2p, then 3p, and so on.
    yield np.array(_last_alike([k and k // named("gpf").at(k) for k in n.tolist()]))
    row = (np.sqrt(8 * n + 1).astype(int) - 1) // 2
    column = n - row * (row + 1) // 2
    above = [(up, column - left) for up in (1, 2) for left in range(up + 1)]
    for up, target in ((0, row - column), *above):
        yield np.where((target >= 0) & (target <= row - up), (row - up) * (row - up + 1) // 2 + target, -1)


@stored
def echo_pointers() -> np.ndarray:
    """[pointer, place]: an earlier place, or -1. The last column is all -1, so that chains end there."""
    places = np.arange(PLACES)
    pointers = [places - lag for lag in range(1, 41)]
    for indices in _by_index():
        pointers += [indices[:-1], indices[1:] - 1]
    table = np.array(pointers)
    table[(table < 0) | (table >= places)] = -1
    table[:, -1] = -1
    return table


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if not 16 <= len(terms) < PLACES - 1 or max(map(abs, terms)) >= EXACT_FLOATS**0.5:
        return
    pointers = echo_pointers()
    pointers = pointers[pointers[:, len(terms)] >= 0]
    rows = np.arange(len(pointers))[:, None]
    values = np.full(PLACES, np.nan)
    values[: len(terms)] = terms
    places = np.arange(max(1, len(terms) - RECORD), len(terms) + 1)
    chain = [pointers[:, len(terms)]]
    for _ in range(CHAIN - 1):
        chain.append(pointers[rows[:, 0], chain[-1]])
    # The columns: the chain, then the recent places, of which the last is the one to predict.
    at = np.concatenate([np.array(chain).T, np.broadcast_to(places, (len(pointers), len(places)))], axis=1)
    once = pointers[rows, at]
    twice = pointers[rows, once]
    near, far = values[once], values[twice]
    with np.errstate(all="ignore"):
        predictions = np.array(
            [
                near,
                near + values[at - 1] - values[pointers[rows, at - 1]],
                near + (near - far) * (at - once) / (once - twice),
                near * near / far,
            ]
        )
    right, made = predictions == values[at], np.isfinite(predictions)
    weights = 0.97 ** np.arange(len(places) - 1)[::-1]
    support = made[..., CHAIN:-1] @ weights
    overall = np.maximum(0, right[..., CHAIN:-1] @ weights - 1.5) / (support + 1)
    streak = np.cumprod(right[..., :CHAIN], axis=2).sum(axis=2)
    # A streak counts for less where terms are often right by luck.
    luck = np.median(overall, axis=1, keepdims=True) + 0.08
    streak_trust = 1 / (1 + 400 * luck**streak)
    chances = np.round(0.9 * (overall + (1 - overall) * streak_trust), 9)
    following = predictions[..., -1]
    chances[~made[..., -1] | (following != np.floor(following))] = 0
    seen: set[int] = set()
    for best in np.argsort(-chances, axis=None, kind="stable")[:12]:
        kind, row = divmod(int(best), len(pointers))
        if chances[kind, row] > 0.08 and (value := int(following[kind, row])) not in seen:
            evidence = {"spare": int(streak[kind, row]), "size": float(overall[kind, row]), "depth": kind}
            yield hunch(value, "echo", chances[kind, row] * 0.6 ** len(seen), rank=len(seen), **evidence)
            seen.add(value)
            if len(seen) == MOST_VALUES:
                return
