"""The one beam search. It sees a model only as a step function and a cache that it reorders."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Cache = tuple[np.ndarray, ...]  # each array has one entry for each hypothesis along its first axis

# Takes the hypotheses' rows, their tokens so far (hypotheses, length) and their cache. Gives the next token's
# log-probabilities, with minus infinity for a token that may not follow, and the new cache.
Step = Callable[[np.ndarray, np.ndarray, Cache], tuple[np.ndarray, Cache]]


class Finished(NamedTuple):
    tokens: list[int]  # with the stop token
    log_probability: float


@dataclass(frozen=True)
class Beam:
    width: int
    margin: float = np.inf  # a hypothesis this far behind its row's best is dropped
    floor: float = -np.inf  # and so is one below this log-probability


def beam_search(
    step: Step, cache: Cache, stops: list[int], longest: np.ndarray, beam: Beam
) -> list[list[Finished]]:
    """For each row, up to `beam.width` outputs of at most `longest[row]` tokens, the likeliest first."""
    count = len(longest)
    rows, tokens, scores = np.arange(count), np.zeros((count, 0), np.int32), np.zeros(count)
    finished: list[list[Finished]] = [[] for _ in range(count)]
    best_finished, to_beat = np.full(count, -np.inf), np.full(count, beam.floor)
    while len(rows):
        log_probabilities, cache = step(rows, tokens, cache)
        extended = scores[:, None] + log_probabilities
        best, stopping = best_finished.copy(), extended[:, stops]
        extended[:, stops] = -np.inf
        going_on = extended.max(axis=1)
        np.maximum.at(best, rows, np.maximum(going_on, stopping.max(axis=1)))
        # A full beam keeps nothing worse than the best step of its worst hypothesis, which spares most sorting.
        worst_kept = np.where(np.bincount(rows, minlength=count) == beam.width, np.inf, -np.inf)
        np.minimum.at(worst_kept, rows, np.nextafter(going_on, -np.inf))
        least = np.maximum(to_beat, best - beam.margin)
        worthy = extended > np.maximum(least, worst_kept)[rows, None]
        extended[:, stops], worthy[:, stops] = stopping, stopping > least[rows, None]
        parents, added = np.divmod(np.flatnonzero(worthy), worthy.shape[1])
        rows, scores = rows[parents], extended[parents, added]

        stopped = np.isin(added, stops)
        for at in np.flatnonzero(stopped):
            row = rows[at]
            finished[row].append(Finished([*tokens[parents[at]].tolist(), int(added[at])], float(scores[at])))
            finished[row] = sorted(finished[row], key=lambda each: -each.log_probability)[: beam.width]
            best_finished[row] = finished[row][0].log_probability
            if len(finished[row]) == beam.width:
                to_beat[row] = finished[row][-1].log_probability

        alive = np.flatnonzero(~stopped & (scores > to_beat[rows]) & (tokens.shape[1] + 1 < longest[rows]))
        alive = alive[np.lexsort((-scores[alive], rows[alive]))]
        place_in_row = np.arange(len(alive)) - np.searchsorted(rows[alive], rows[alive])
        alive = alive[place_in_row < beam.width]
        rows, scores, parents = rows[alive], scores[alive], parents[alive]
        tokens = np.column_stack([tokens[parents], added[alive]])
        cache = tuple(part[parents] for part in cache)
    return finished
