"""All that speaks for one value: its confirmed hits, and how well it suits the row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from math import exp, expm1, gcd, log, log1p, log2

import numpy as np

from nextterm.core import Candidate, Rule, Terms
from nextterm.lookup.index import Index
from nextterm.lookup.matches import LATEST_TERMS, Cited, Match, Relation, title_of
from nextterm.lookup.openings import Openings
from nextterm.lookup.search import FEATURES
from nextterm.lookup.views import KINDS, ONE_TERM_KINDS, View
from nextterm.transforms import lift

_RECENT = 64
# A hit this close to the best one, in nats, explains its value about as well.
_AS_GOOD = 3.0
_SMALL_PRIMES = 2 * 3 * 5 * 7 * 11 * 13


@dataclass(slots=True)
class Confirmed:
    view: View
    match: Match
    strand: int
    logit: float
    features: np.ndarray

    def feature(self, name: str) -> float:
        return self.features.item(FEATURES.index(name))

    def has_all_terms(self) -> bool:
        """Whether a known sequence simply has the row's terms."""
        is_plain = self.view.transform is None and self.match.is_exact and not self.feature("is part")
        return is_plain and sum(self.match.agreements()) == len(self.view.terms)


@dataclass(slots=True)
class Support:
    """`hits` come best first. The counts are of terms in the best one's view."""

    value: int
    hits: list[Confirmed]
    logit: float
    length: int
    agreeing: int

    @classmethod
    def of(cls, value: int, hits: list[Confirmed]) -> Support:
        top, agreements = hits[0].logit, hits[0].match.agreements()
        logit = top + log(sum([exp(hit.logit - top) for hit in hits]))
        return cls(value, hits, logit, [*agreements, False].index(False), sum(agreements))

    @property
    def best(self) -> Confirmed:
        return self.hits[0]

    def _ends_as_well(self, hit: Confirmed) -> bool:
        """Whether it agrees with the latest terms as far as the best hit does, which the evidence describes."""
        return all(hit.match.agreements()[: min(self.length, LATEST_TERMS)])

    def _rule(self, index: Index, openings: Openings) -> Rule:
        """By a sequence that opens with the row, the plainest hit, or a good one that gives many terms."""
        if openings.count(self.value):
            strand, place = openings.typical(self.value)
            match = Match(self.best.view.query, index.strand_terms(strand), place)
            if all(match.agreements()) and match.extend(1) == [self.value]:
                return Cited(match, title_of(index, strand))
        plain = filter(Confirmed.has_all_terms, self.hits)
        good = (hit for hit in self.hits if hit.logit >= self.best.logit - _AS_GOOD)
        lasting = (hit for hit in good if hit.view.kind not in ONE_TERM_KINDS and self._ends_as_well(hit))
        shown = next(chain(plain, lasting), self.best)
        view, match = shown.view, shown.match
        rule = lift(view.transform, view.query, match) if view.transform else match
        return Cited(rule, title_of(index, shown.strand))

    def candidate(self, score: float, index: Index, openings: Openings) -> Candidate:
        best, view = self.best, self.best.view
        family = KINDS[view.kind]
        if family == "direct":
            is_loose = isinstance(best.match, Relation) or not self.length
            family = "near" if is_loose else "exact" if best.match.is_exact else "affine"
        evidence = {
            "match_length": self.length,
            "match_bits": expm1(best.feature("bits")),
            "match_unexplained": len(view.terms) - self.agreeing,
            "match_source_before": best.match.place - self.length,
            "match_misalignment": abs(best.match.place - len(view.terms)),
            "match_shared": best.feature("shared"),
            "match_sources": expm1(best.feature("votes")),
            "match_rivals": expm1(best.feature("rivals")),
            "match_views": len({id(hit.view) for hit in self.hits}),
            "match_logit": self.logit,
            "match_openings": openings.count(self.value),
            "match_rival_openings": len(openings) - openings.count(self.value),
        }
        direct = (hit.match for hit in self.hits if hit.view.kind == "direct")
        if self.length < len(view.terms) and any(match.left_after() for match in direct):
            evidence["match_left"] = 1
        return Candidate(self.value, family, score, evidence, self._rule(index, openings))


def _size(number: int) -> float:
    return log2(abs(number) + 1)


def _squashed(number: float) -> float:
    return log1p(number) if number > 0 else -log1p(-number)


class _Habits:
    """What the end of a row leads one to expect of its next term."""

    def __init__(self, row: Terms) -> None:
        self.recent = recent = row[-_RECENT:]
        self.last = recent[-1]
        late = recent[-max(len(recent) * 3 // 4, 2) :]
        steps = [after - before for before, after in pairwise(late)] or [0]
        self.steps, self.step_sizes = steps, sorted(map(_size, steps[-12:]))
        self.rising = sum([step > 0 for step in steps]) / len(steps)
        self.falling = sum([step < 0 for step in steps]) / len(steps)
        self.distinct = len(set(recent)) / len(recent)
        self.modulus = gcd(*[step for step in steps if step.bit_length() < 2_000])
        self.factors = [gcd(term, _SMALL_PRIMES) for term in late]
        sizes = [_size(term) for term in (0, 0, 0, *recent[-3:])]
        self.growth, self.bend = sizes[-1] - sizes[-2], sizes[-1] - 2 * sizes[-2] + sizes[-3]
        self.last_size, self.largest = sizes[-1], _size(max(map(abs, late)))

    def features(self, value: int) -> list[float]:
        step, size = value - self.last, _size(value)
        step_size, sizes = _size(step), self.step_sizes
        way = self.rising if step > 0 else self.falling if step < 0 else 1 - self.rising - self.falling
        seen = self.recent.count(value)
        return [
            log(way + 0.02),
            log(seen / len(self.recent) + 0.01),
            self.distinct * (seen > 0),
            self.distinct,
            self.rising,
            log(self.steps.count(step) / len(self.steps) + 0.01),
            log(self.factors.count(gcd(value, _SMALL_PRIMES)) / len(self.factors) + 0.02),
            self.modulus > 1 and step % self.modulus != 0,
            _squashed(step_size - sizes[len(sizes) // 2]),
            _squashed(step_size - sizes[-1]),
            _squashed(size - self.largest),
            log(abs(size - self.last_size - self.growth) + 0.001),
            log(abs(self.bend) + 0.001),
            log1p(size),
            log1p(step_size),
        ]


def value_features(row: Terms, supports: Sequence[Support]) -> np.ndarray:
    """A line for each support: its own measures, how it suits the row, and the features of its best hit."""
    habits, top = _Habits(row), max(support.logit for support in supports)
    lines = [
        [
            support.logit,
            support.logit - top,
            support.logit - support.best.logit,
            log(len(support.hits)),
            log1p(support.length),
            log1p(len(support.best.view.terms) - support.agreeing),
            log1p(_size(support.best.match.factor * support.best.match.divisor)),
            log1p(_size(support.best.match.shift)),
            log(len(row)),
            *habits.features(support.value),
        ]
        for support in supports
    ]
    return np.hstack([np.array(lines, np.float32), [support.best.features for support in supports]])
