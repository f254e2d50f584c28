"""The number model as a method: the values that its likeliest moves lead to."""

from pathlib import Path

import numpy as np

from nextterm.core import Candidate, Effort, Terms
from nextterm.methods._network import NetworkMethod, rounded
from nextterm.neural.number_encoding import NumberEncoding
from nextterm.pretrained import bundled

CANDIDATES = 10
_LIKELIEST_MOVES = 200


class NumberMethod(NetworkMethod[NumberEncoding]):
    def propose_batch(self, rows: list[Terms]) -> list[list[Candidate]]:
        encoded = self.encoding.encode(rows)
        log_probabilities, _ = self.model.read(encoded.facts, encoded.lengths)
        anchors, offsets = encoded.class_values()
        return [_by_value(each, row, offsets) for each, row in zip(log_probabilities, anchors)]


def _by_value(log_probabilities: np.ndarray, anchors: np.ndarray, offsets: np.ndarray) -> list[Candidate]:
    probabilities = np.exp(log_probabilities[:-1].astype(float))
    moves = np.argpartition(-probabilities, _LIKELIEST_MOVES)[:_LIKELIEST_MOVES]
    totals: dict[int, float] = {}
    for value, probability in zip((anchors[moves] + offsets[moves]).tolist(), probabilities[moves].tolist()):
        totals[value] = totals.get(value, 1e-30) + probability
    evidence = {"out_of_reach": rounded(log_probabilities[-1])}
    likeliest = sorted(totals, key=lambda value: (-totals[value], value))[:CANDIDATES]
    return [Candidate(value, "network", rounded(np.log(totals[value])), evidence) for value in likeliest]


def load(effort: Effort, checkpoint: Path | None = None) -> NumberMethod:
    return NumberMethod(checkpoint or bundled("number"), NumberEncoding)
