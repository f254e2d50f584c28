"""From rows to candidates: search, score the hits, confirm the best, merge them by value, score the values."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from nextterm.core import Candidate, Terms
from nextterm.lookup.index import Index
from nextterm.lookup.matches import Match, title_of
from nextterm.lookup.network import Network
from nextterm.lookup.search import search
from nextterm.lookup.support import Confirmed, Support, value_features
from nextterm.lookup.views import KINDS, View, views_of

MAX_CANDIDATES = 10
KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_MOST_TRIED = 30
_MOST_VALUES = 12
# Hits this far below the best one, in nats, are not worth confirming.
_HOPELESS = 9.0
_ROWS_AT_ONCE = 48


@dataclass(frozen=True)
class RowHits:
    """A row's hits: for each its view, (strand, place, is_affine), its features and its kind's number."""

    views: list[View]
    places: list[tuple[int, int, bool]]
    features: np.ndarray
    kinds: np.ndarray


class Proposer:
    def __init__(self, index: Index) -> None:
        self.index = index
        self._strand_terms = lru_cache(maxsize=256)(index.strand_terms)

    @cached_property
    def hit_network(self) -> Network:
        return Network.load("hits")

    @cached_property
    def value_network(self) -> Network:
        return Network.load("values")

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        return [self._candidates(row, self.supports(hits)) for row, hits in zip(rows, self.hits(rows))]

    def hits(self, rows: Sequence[Terms], own: Sequence[Terms] | None = None) -> Iterator[RowHits]:
        """No row finds the source whose terms are its `own`, by default its given ones."""
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            batch = slice(first, first + _ROWS_AT_ONCE)
            views_by_row = [views_of(row) for row in rows[batch]]
            counts = [len(views) for views in views_by_row]
            views = [view for views in views_by_row for view in views]
            barred = np.repeat([self.index.span_of(row) for row in (own or rows)[batch]], counts, axis=0)
            hits = search(self.index, views, barred)
            kinds = np.array([KIND_NUMBERS[view.kind] for view in views])[hits.view]
            hit_views = [views[number] for number in hits.view.tolist()]
            places = list(zip(hits.strand.tolist(), hits.place.tolist(), hits.is_affine.tolist()))
            bounds = hits.view.searchsorted(np.cumsum([0, *counts])).tolist()
            for row in map(slice, bounds, bounds[1:]):
                yield RowHits(hit_views[row], places[row], hits.features[row], kinds[row])

    def confirm(self, view: View, strand: int, place: int, is_affine: bool) -> tuple[int, Match] | None:
        """The query's next term by one hit, if the exact terms give a whole number."""
        source = self._strand_terms(strand)
        match = Match.affine(view.terms, source, place) if is_affine else Match(view.terms, source, place)
        continuation = match and match.extend(view.needed())
        value = view.next_term(tuple(continuation)) if continuation else None
        return None if match is None or value is None else (value, match)

    def supports(self, hits: RowHits) -> list[Support]:
        """The values of the best hits, each with the hits that give it."""
        logits = self.hit_network.logits(hits.features, hits.kinds).tolist()
        best = sorted(range(len(logits)), key=logits.__getitem__, reverse=True)[:_MOST_TRIED]
        by_value: dict[int, list[Confirmed]] = {}
        floor = -np.inf
        for hit in best:
            if logits[hit] < floor or len(by_value) == _MOST_VALUES:
                break
            if confirmed := self.confirm(hits.views[hit], *hits.places[hit]):
                value, match = confirmed
                found = Confirmed(
                    hits.views[hit], match, hits.places[hit][0], logits[hit], hits.features[hit]
                )
                by_value.setdefault(value, []).append(found)
                floor = max(floor, logits[hit] - _HOPELESS)
        supports = (Support.of(value, found) for value, found in by_value.items())
        return [support for support in supports if support.agreeing]

    def _candidates(self, row: Terms, supports: list[Support]) -> list[Candidate]:
        if not supports:
            return []
        kinds = np.array([KIND_NUMBERS[support.best.view.kind] for support in supports])
        logits = self.value_network.logits(value_features(row, supports), kinds).astype(float)
        others = np.where(np.eye(len(logits), dtype=bool), 0, logits)
        odds = ((logits - np.logaddexp.reduce(others, axis=1)) / np.log(2)).tolist()
        best = sorted(range(len(odds)), key=odds.__getitem__, reverse=True)[:MAX_CANDIDATES]
        return [supports[n].candidate(odds[n], title_of(self.index, supports[n].best.strand)) for n in best]
