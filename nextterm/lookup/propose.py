"""From rows to candidates: search, score the hits, confirm the best, merge by value, score the values."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nextterm.core import Candidate, Terms
from nextterm.lookup.index import Index
from nextterm.lookup.matches import Match, Relation
from nextterm.lookup.network import Network
from nextterm.lookup.openings import Openings
from nextterm.lookup.relations import Related, find_related
from nextterm.lookup.search import FEATURES, search
from nextterm.lookup.support import Confirmed, Support, value_features
from nextterm.lookup.views import KINDS, View, views_of

MAX_CANDIDATES = 10
KIND_NUMBERS = {kind: number for number, kind in enumerate(KINDS)}
_MOST_TRIED = 30
_MOST_VALUES = 12
# Hits this far below the best one, in nats, are not worth confirming.
_HOPELESS = 9.0
_ROWS_AT_ONCE = 48
_LENGTH = FEATURES.index("length")


Matcher = Callable[[Terms, Terms, int], Match | None]


class Hit(NamedTuple):
    view: View
    strand: int
    place: int
    matcher: Matcher


@dataclass(frozen=True)
class RowHits:
    """A row's hits, each with a line of features and the number of its kind."""

    hits: list[Hit]
    features: np.ndarray
    kinds: np.ndarray

    def with_relation(self, row: Terms, related: Related) -> RowHits:
        counts = {"bits": related.bits, "votes": related.votes, "rivals": related.rivals, "given": len(row)}
        line = np.log1p(np.array([counts.get(name, 0) for name in FEATURES], np.float32))
        hit = Hit(View("relation", None, row, row), related.strand, len(row), Relation)
        kinds = np.append(self.kinds, KIND_NUMBERS["relation"])
        return RowHits([*self.hits, hit], np.vstack([self.features, line]), kinds)


class Proposer:
    def __init__(self, index: Index, checkpoint: Path | None = None) -> None:
        self.index, self._checkpoint = index, checkpoint
        self._strand_terms = lru_cache(maxsize=256)(index.strand_terms)

    @cached_property
    def hit_network(self) -> Network:
        return Network.load("hits", self._checkpoint)

    @cached_property
    def value_network(self) -> Network:
        return Network.load("values", self._checkpoint)

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        try:
            return [self._candidates(row, self.supports(hits)) for row, hits in zip(rows, self.hits(rows))]
        except LookupError, ValueError:
            self.index.file.verify()  # this is how damage inside a large index shows
            raise

    def hits(self, rows: Sequence[Terms], own: Sequence[Terms] | None = None) -> Iterator[RowHits]:
        """No row finds the source whose terms are its `own`, by default its given ones."""
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            batch = slice(first, first + _ROWS_AT_ONCE)
            views_by_row = [views_of(row) for row in rows[batch]]
            counts = [len(views) for views in views_by_row]
            views = [view for views in views_by_row for view in views]
            barred = [self.index.span_of(row) for row in (own or rows)[batch]]
            found = search(self.index, views, np.repeat(barred, counts, axis=0))
            kinds = np.array([KIND_NUMBERS[view.kind] for view in views])[found.view]
            columns = (found.view, found.strand, found.place, found.is_affine)
            hits = [
                Hit(views[view], strand, place, Match.affine if is_affine else Match)
                for view, strand, place, is_affine in zip(*(column.tolist() for column in columns))
            ]
            bounds = found.view.searchsorted(np.cumsum([0, *counts])).tolist()
            for row, span, part in zip(rows[batch], barred, map(slice, bounds, bounds[1:])):
                row_hits = RowHits(hits[part], found.features[part], kinds[part])
                related = find_related(self.index, row, span)
                yield row_hits.with_relation(row, related) if related else row_hits

    def confirm(self, hit: Hit) -> tuple[int, Match] | None:
        """The query's next term by one hit, if the exact terms give a whole number."""
        view = hit.view
        match = hit.matcher(view.terms, self._strand_terms(hit.strand), hit.place)
        continuation = match and match.extend(view.needed())
        value = view.next_term(tuple(continuation)) if continuation else None
        return None if match is None or value is None else (value, match)

    def _followed(self, hits: RowHits) -> int:
        """If the row opens as a known sequence does and then leaves it for good, the terms that they share."""
        ends_apart = (hits.kinds == KIND_NUMBERS["direct"]) & (hits.features[:, _LENGTH] == 0)
        shared = (
            Match(view.terms, self._strand_terms(strand), place).left_after()
            for view, strand, place, matcher in compress(hits.hits, ends_apart)
            if matcher is Match and -1 <= place - len(view.terms) <= 3
        )
        return max(shared, default=0)

    def supports(self, hits: RowHits) -> list[Support]:
        """The values of the best hits, each with the hits that give it.

        A section or a line of a triangle that holds only terms from before a departure would just continue the
        sequence that was left, so it is passed over.
        """
        logits = self.hit_network.logits(hits.features, hits.kinds).tolist()
        best = sorted(range(len(logits)), key=logits.__getitem__, reverse=True)[:_MOST_TRIED]
        by_value: dict[int, list[Confirmed]] = {}
        floor, followed = -np.inf, self._followed(hits)
        for number in best:
            hit, logit = hits.hits[number], logits[number]
            if logit < floor or len(by_value) == _MOST_VALUES:
                break
            if not (followed and hit.view.ignores_terms_from(followed)) and (confirmed := self.confirm(hit)):
                value, match = confirmed
                found = Confirmed(hit.view, match, hit.strand, logit, hits.features[number])
                by_value.setdefault(value, []).append(found)
                floor = max(floor, logit - _HOPELESS)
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
        openings = Openings(self.index, row, self.index.span_of(row))
        return [supports[n].candidate(odds[n], self.index, openings) for n in best]
