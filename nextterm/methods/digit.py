"""The digit model as a method: a beam search writes the next term from the state that the row left."""

from pathlib import Path

import numpy as np

from nextterm.core import Candidate, Effort, Terms
from nextterm.methods._network import NetworkMethod, rounded
from nextterm.neural.beam import Beam, Cache, beam_search
from nextterm.neural.digit_encoding import COMMA, MINUS, DigitEncoding, digit_facts
from nextterm.pretrained import bundled

# A term less likely than the floor is not worth writing out.
BEAM = Beam(width=8, margin=6, floor=-16)


class DigitMethod(NetworkMethod[DigitEncoding]):
    def propose_batch(self, rows: list[Terms]) -> list[list[Candidate]]:
        encoded = self.encoding.encode(rows)
        first, states = self.model.read(encoded.facts, encoded.lengths)
        guides = encoded.next_guides

        def step(row: np.ndarray, tokens: np.ndarray, cache: Cache) -> tuple[np.ndarray, Cache]:
            place = tokens.shape[1]
            if place == 0:
                return self._well_formed(first, tokens), cache
            passed, coming = (guides[row, min(at, guides.shape[1] - 1)] for at in (place - 1, place))
            following = cache[0] & (passed == tokens[:, -1:])
            places = np.full(len(row), place)
            facts = digit_facts(tokens[:, -1], places, encoded.next_where[row], coming, following)
            log_probabilities, after = self.model.read(facts[None], np.ones(len(row), int), cache[1:])
            return self._well_formed(log_probabilities, tokens), (following, *after)

        longest = np.array([3 * len(self.encoding.spell(max(row[-9:], key=abs))) + 30 for row in rows])
        start = (np.ones((len(rows), guides.shape[2]), bool), *states)
        return [
            [Candidate(self.encoding.value(tokens), "network", rounded(score)) for tokens, score in found]
            for found in beam_search(step, start, [COMMA, MINUS], longest, BEAM)
        ]

    def _well_formed(self, log_probabilities: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """Leaves each integer one spelling: no empty term, leading zero or minus zero."""
        allowed = log_probabilities.copy()
        if tokens.shape[1] == 0:
            allowed[:, COMMA:] = -np.inf
        elif tokens.shape[1] == 1:
            zero = tokens[:, 0] == 0
            allowed[zero, MINUS] = -np.inf
            if not self.encoding.last_digit_first:
                allowed[zero, :COMMA] = -np.inf
        elif self.encoding.last_digit_first:
            allowed[tokens[:, -1] == 0, COMMA:] = -np.inf
        return allowed


def load(effort: Effort, checkpoint: Path | None = None) -> DigitMethod:
    return DigitMethod(checkpoint or bundled("digit"), DigitEncoding)
