"""Finds where known sequences end as the views do, for many views at once and on machine words alone."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nextterm.lookup.index import Index
from nextterm.lookup.tokens import AFFINE, EXACT, NOTHING, WINDOW, Alphabet, Strands, small_values
from nextterm.lookup.views import View

_TAIL = WINDOW + 8
_DIRECT_TAIL = 128
# Entries read on each side of an ending, and the most continuations kept, for the query and for an image.
_REACH = {True: 40, False: 6}
_KEPT = {True: 12, False: 2}
_LEAST_BITS = {True: 0, False: 9}
# A source may resemble the query without sharing its very end, so earlier endings are looked up too.
_GAPS = (1, 2, 4, 8)
_START = 10
# A set shares terms with a larger or a smaller one without sharing its ending, so more of those are read.
_SET_REACH = 150
_GAP_REACH = 4
_OVERLAP = 9

FEATURES = (
    "votes", "peers", "rivals", "crowd", "length", "bits", "agreement", "shortfall", "disagreement",
    "within source", "within query", "share", "recent agreement", "given", "given before", "source before",
    "misalignment", "source after", "is later", "is part", "is line", "shared", "repeats", "trend",
    "same step", "same term", "term", "step", "source step", "next step", "usual step", "source term",
    "is affine",
)  # fmt: skip


@dataclass(frozen=True)
class Hits:
    """One entry for each view and continuation: the best place for it, and what speaks for it."""

    view: np.ndarray
    strand: np.ndarray
    place: np.ndarray
    is_affine: np.ndarray
    features: np.ndarray


def search(index: Index, views: Sequence[View], barred: np.ndarray) -> Hits:
    """Hits in the order of their views. `barred` holds, for each view, a span of positions to pass over."""
    direct = np.array([view.transform is None for view in views])
    tails = Strands.of(view.terms[-(_TAIL if view.transform else _DIRECT_TAIL) :] for view in views)
    lengths = np.array([len(view.terms) for view in views])
    found = [_Search(index, alphabet, tails, lengths, direct).hits(barred) for alphabet in (EXACT, AFFINE)]
    columns = [np.concatenate(pair) for pair in zip(*found)]
    order = np.argsort(columns[0], kind="stable")
    return Hits(*(column[order] for column in columns))


def _bits(numbers: np.ndarray) -> np.ndarray:
    return np.log2(np.abs(numbers).astype(np.float32) + 1)


def _by_kind(setting: dict[bool, int], direct: np.ndarray) -> np.ndarray:
    return np.where(direct, setting[True], setting[False])


def _group_starts(*keys: np.ndarray) -> np.ndarray:
    is_new = np.zeros(len(keys[0]), bool)
    is_new[:1] = True
    for key in keys:
        is_new[1:] |= key[1:] != key[:-1]
    return is_new


def _ranks(is_new: np.ndarray) -> np.ndarray:
    """Each entry's place within its group."""
    return np.arange(len(is_new)) - np.flatnonzero(is_new)[np.cumsum(is_new) - 1]


class _Search:
    """The search in one alphabet. Rows of its tables are views, and columns go back from the last term."""

    def __init__(
        self, index: Index, alphabet: Alphabet, tails: Strands, lengths: np.ndarray, direct: np.ndarray
    ) -> None:
        self.index, self.alphabet, self.tails, self.lengths, self.direct = (
            index,
            alphabet,
            tails,
            lengths,
            direct,
        )
        self.stops, self.tail_lengths = tails.starts[1:], np.diff(tails.starts)
        self.endings = tails.endings(alphabet, self.stops, self.tail_lengths)
        self.values = small_values(tails.endings(EXACT, self.stops, self.tail_lengths))
        self.steps = self.values[:, :-1] - self.values[:, 1:]
        self.steps *= np.arange(1, WINDOW) < self.tail_lengths[:, None]
        self.surprise = self._surprise()
        self.total_surprise = np.pad(np.cumsum(self.surprise, axis=1), ((0, 0), (1, 0)))

    def _surprise(self) -> np.ndarray:
        """Roughly how many bits each token tells: few where the term, its step or its bend is small."""
        bends = self.steps[:, :-1] - self.steps[:, 1:]
        sizes = np.abs(self.values)
        sizes[:, :-1] = np.minimum(sizes[:, :-1], np.abs(self.steps))
        sizes[:, :-2] = np.minimum(sizes[:, :-2], np.abs(bends))
        return (_bits(sizes) + 0.5) * (self.endings != NOTHING)

    def _positions(self, barred: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Distinct positions of a possible next term, with the view and the strand of each."""
        view, gap = np.arange(len(self.stops)), np.zeros(len(self.stops), np.int64)
        reach, endings = _by_kind(_REACH, self.direct), self.endings
        if self.alphabet == EXACT:
            direct = np.flatnonzero(self.direct)
            reach[direct[(self.steps[direct, :8] > 0).all(axis=1)]] = _SET_REACH
            gaps = np.column_stack([np.tile(_GAPS, (len(direct), 1)), self.tail_lengths[direct] - _START])
            row, column = np.nonzero((gaps > 0) & (gaps + 3 <= self.tail_lengths[direct, None]))
            owner, back = direct[row], gaps[row, column]
            earlier = self.tails.endings(EXACT, self.stops[owner] - back, self.tail_lengths[owner] - back)
            view, gap = np.append(view, owner), np.append(gap, back)
            reach, endings = np.append(reach, np.full(len(back), _GAP_REACH)), np.vstack([endings, earlier])
        position, probe = self.index.neighbours(self.alphabet, endings, reach, barred[view])
        # Other endings share the bucket by chance.
        tokens = self.index.strands.tokens[self.alphabet]
        is_real = np.ones(len(probe), bool)
        for back_by in range(self.alphabet.bucket_depth):
            is_real &= tokens[position - 1 - back_by] == endings[probe, back_by]
        position, probe = position[is_real], probe[is_real]
        starts = self.index.strands.starts
        strand = starts.searchsorted(position, "right") - 1
        position += gap[probe]
        inside = np.flatnonzero(position < starts[strand + 1])
        distinct = inside[np.unique(view[probe[inside]] << 32 | position[inside], return_index=True)[1]]
        return position[distinct], view[probe[distinct]], strand[distinct]

    def hits(self, barred: np.ndarray) -> tuple[np.ndarray, ...]:
        """The fields of `Hits`."""
        known = self.index.strands
        position, view, strand = self._positions(barred)
        place = position - known.starts[strand]
        ending = self.endings[view]
        source_ending = known.endings(self.alphabet, position, place)
        equal = (source_ending == ending) & (ending != NOTHING)
        length = np.where(equal.all(axis=1), WINDOW, equal.argmin(axis=1))
        bits = self.total_surprise[view, length]
        agreement = (equal * self.surprise[view]).sum(axis=1)
        overlap = self._overlap(view, source_ending)
        following = known.tokens[self.alphabet][position]

        # Hits with one continuation are votes for it. The best of them stands for all.
        merit = bits + agreement + overlap.sum(axis=1)
        is_inside = place > length + self.alphabet.overhang
        order = np.lexsort((is_inside, -merit, -length, view << 32 | following))
        is_new = _group_starts(view[order], following[order])
        group, best = np.cumsum(is_new) - 1, order[is_new]
        longest = np.zeros(len(self.stops), np.int64)
        np.maximum.at(longest, view, length)
        at_length = np.bincount(view * (WINDOW + 1) + length, minlength=len(longest) * (WINDOW + 1))
        at_least = np.cumsum(at_length.reshape(-1, WINDOW + 1)[:, ::-1], axis=1)[:, ::-1]
        weight = np.exp2((length - longest[view]).astype(np.float32))
        share = np.bincount(group, weight[order]) / np.bincount(view, weight)[view[best]]
        peers = np.bincount(group, length[order] == length[best][group])
        votes = [
            np.bincount(group),
            peers,
            at_least[view[best], length[best]] - peers,
            at_least[view[best], 0],
        ]

        direct = self.direct[view[best]]
        ranked = np.lexsort((-np.log2(share) - merit[best] / 4, view[best]))
        is_kept = _ranks(_group_starts(view[best][ranked])) < _by_kind(_KEPT, direct[ranked])
        kept = ranked[is_kept & (bits[best][ranked] >= _by_kind(_LEAST_BITS, direct[ranked]))]
        hit = best[kept]
        counts = [
            *(count[kept] for count in votes),
            length[hit],
            bits[hit],
            agreement[hit],
            longest[view[hit]] - length[hit],
            self.total_surprise[view[hit], -1] - agreement[hit],
            *overlap[hit].T,
        ]
        features = [
            *(np.log1p(np.maximum(count, 0)) for count in counts),
            share[kept],
            equal[hit, :8].mean(axis=1),
            *self._placement(view[hit], strand[hit], place[hit], length[hit]),
            *self._likeness(view[hit], position[hit], place[hit]),
        ]
        is_affine = np.full(len(hit), self.alphabet == AFFINE)
        table = np.column_stack([*features, is_affine]).astype(np.float32)
        return view[hit], strand[hit], place[hit], is_affine, table

    def _overlap(self, view: np.ndarray, source_ending: np.ndarray) -> np.ndarray:
        """Bits of the query's last terms that the source has lately had, and the other way round."""
        overlap = np.zeros((len(view), 2), np.float32)
        if self.alphabet == EXACT:
            hits = np.flatnonzero(self.direct[view])
            ours, theirs = self.endings[view[hits]].T.copy(), source_ending[hits].T.copy()
            surprise = self.surprise[view[hits]].T
            for back in range(1, _OVERLAP):
                overlap[hits, 0] += (theirs == ours[back]).any(axis=0) * surprise[back]
                overlap[hits, 1] += ((ours == theirs[back]) * surprise).max(axis=0)
        return overlap

    def _placement(
        self, view: np.ndarray, strand: np.ndarray, place: np.ndarray, length: np.ndarray
    ) -> list[np.ndarray]:
        """Where the match lies in the view and in the source."""
        starts, given = self.index.strands.starts, self.lengths[view]
        span = length + self.alphabet.overhang
        counts = [
            given,
            np.minimum(given, WINDOW) - span,
            np.minimum(place, WINDOW) - span,
            np.abs(place - given),
            starts[strand + 1] - starts[strand] - place,
        ]
        part = self.index.strand_parts[strand]
        return [*(np.log1p(np.maximum(count, 0)) for count in counts), place > given, part > 0, part > 2]

    def _likeness(self, view: np.ndarray, position: np.ndarray, place: np.ndarray) -> list[np.ndarray]:
        """How the source's terms and its next step compare with the view's."""
        known = self.index.strands
        values, steps = self.values[view], self.steps[view]
        before = small_values(known.endings(EXACT, position, place))
        last_step, next_step = before[:, 0] - before[:, 1], known.values(position) - before[:, 0]
        given = np.minimum(self.tail_lengths[view], WINDOW)
        recent = np.minimum(given, 12)
        shared = (values[:, :12, None] == before[:, None, :24]).any(axis=2) & (
            np.arange(12) < recent[:, None]
        )
        repeats = (self.endings[view] == known.tokens[self.alphabet][position, None]).sum(axis=1)
        turned = np.where(last_step * np.sign(steps[:, 0]) < 0, -1, 1) if self.alphabet == AFFINE else 1
        return [
            shared.sum(axis=1) / recent,
            repeats / given,
            np.sign(steps).sum(axis=1) / given * np.sign(next_step) * turned,
            np.abs(last_step) == np.abs(steps[:, 0]),
            before[:, 0] == values[:, 0],
            *(np.log1p(_bits(number)) for number in (values[:, 0], steps[:, 0], last_step, next_step)),
            np.log1p(_bits(steps[:, :6]).mean(axis=1)),
            np.log1p(_bits(before[:, 0])),
        ]
