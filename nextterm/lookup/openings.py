"""Known sequences that open with the whole of a short row. The best known of them explains it best."""

from collections import Counter

import numpy as np

from nextterm.core import Terms
from nextterm.lookup.index import A_NUMBER, Index
from nextterm.lookup.parts import WHOLE
from nextterm.lookup.tokens import EXACT, WINDOW, exact_token

_LONGEST_ROW = 20
_REACH = 1_500
# People leave out a leading 0 or 1.
_MOST_LEFT_OUT = 3
_VOTED_TERMS = 16
# A famous sequence has dozens of imitations, so A000100 has a thousand more votes than an unnamed row.
_FAME = 100_000


class Openings:
    def __init__(self, index: Index, row: Terms, barred: tuple[int, int]) -> None:
        self._index, known = index, index.strands
        positions = np.sort(_following(index, row, barred))
        strands = known.starts.searchsorted(positions, "right") - 1
        places = positions - known.starts[strands]
        kept = (len(row) <= places) & (places <= len(row) + _MOST_LEFT_OUT)
        kept &= index.strand_parts[strands] == WHOLE
        self._strands, self._places = strands[kept].tolist(), places[kept].tolist()
        self._tokens = known.tokens[EXACT][positions[kept]].tolist()

    def __len__(self) -> int:
        return len(self._tokens)

    def count(self, value: int) -> int:
        """How many of them go on with `value`."""
        return self._tokens.count(exact_token(value))

    def _votes(self, strand: int) -> int:
        label, _ = self._index.title(self._index.strand_sources.item(strand))
        return 1 + (_FAME // max(int(label[1:]), 1) if A_NUMBER.fullmatch(label) else 0)

    def typical(self, value: int) -> tuple[int, int]:
        """The strand and the place of the lowest A-number that goes on with `value`, and then as most do."""
        known = self._index.strands
        token, starts, tokens = exact_token(value), known.starts, known.tokens[EXACT]
        rests = {
            (strand, place): tokens[starts.item(strand) + place : starts.item(strand + 1)][
                :_VOTED_TERMS
            ].tolist()
            for strand, place, following in zip(self._strands, self._places, self._tokens)
            if following == token
        }
        weights = {key: self._votes(key[0]) for key in rests}
        for ahead in range(1, _VOTED_TERMS):
            votes = Counter[int]()
            for key, rest in rests.items():
                if ahead < len(rest):
                    votes[rest[ahead]] += weights[key]
            if len(rests) == 1 or not votes:
                break
            winner = [max(votes, key=votes.__getitem__)]
            rests = {key: rest for key, rest in rests.items() if rest[ahead : ahead + 1] == winner}
        return min(rests)


def _following(index: Index, row: Terms, barred: tuple[int, int]) -> np.ndarray:
    """Positions that follow the row's tokens."""
    if len(row) > _LONGEST_ROW:
        return np.zeros(0, np.int64)
    ending = np.zeros((1, WINDOW), np.uint32)
    ending[0, : len(row)] = [exact_token(term) for term in reversed(row)]
    positions, _ = index.neighbours(EXACT, ending, np.array([_REACH]), np.array([barred]))
    return positions[(index.strands.endings(EXACT, positions, np.array(len(row))) == ending).all(axis=1)]
