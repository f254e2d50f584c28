"""Finds the one term that keeps a rule from fitting all the others, and weighs what it means.

Three searches suggest corrections. The term may then be a slip, or a true exception, or the rule a coincidence.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from math import log2
from typing import NamedTuple

import numpy as np

from nextterm.asking import relations, slips
from nextterm.asking.prediction import fits_all
from nextterm.classics import CLASSICS
from nextterm.core import Candidate, Rule, Terms
from nextterm.rules.engine import find_rules

FEWEST_TERMS = 6
_HEAD = 40  # a typo past this many terms leaves enough before it to find the rule
_LARGEST_BITS = 20_000
_MOST_CHECKED = 8
_BEYOND_DOUBT = 25.0  # bits
_LONG_FORMULA = 16.0
_SEARCH = 6.0  # bits by which trying every place and many rules flatters the best correction
_WORTH_OFFERING = 2.0  # bits behind the terms as they are
_CLASSIC_SHIFTS = 4

Correction = tuple[int, int]  # a place from 0, and the value for it


def _only_miss(rule: Rule, terms: Terms, start: int) -> Correction | None:
    count, misses = 0, list[Correction]()
    while start + count < len(terms):
        # In growing steps, so that a false rule is dropped before its terms grow huge.
        count = min(8 * count + 8, len(terms) - start)
        further = rule.extend(count)
        misses = [(at, value) for at, value in enumerate(further, start) if value != terms[at]]
        if len(misses) > 1 or len(further) < count:
            return None
    return misses[0] if misses else None


def _by_beginnings(terms: Terms) -> Iterator[Correction]:
    """Continues the terms before the typo by their own rules."""
    length = min(len(terms) - 1, 3 * _HEAD)
    while length >= 3:
        for candidate in find_rules(terms[:length]):
            if candidate.rule and (miss := _only_miss(candidate.rule, terms, length)):
                yield miss
        length = min(length - 1, 4 * length // 5)


def _by_classics(terms: Terms) -> Iterator[Correction]:
    """For a typo too early to leave a beginning."""
    head = terms[:12]
    for classic in CLASSICS.values():
        known = classic.terms(len(head) + _CLASSIC_SHIFTS)
        for shift in range(len(known) - len(head) + 1):
            misses = [(at, value) for at, value in enumerate(known[shift:][: len(head)]) if value != head[at]]
            if len(misses) == 1:
                yield misses[0]


def _by_gaps(terms: Terms) -> Iterator[Correction]:
    """Leaves each term out in turn, and fills the gap by a recurrence that the others obey."""
    head = terms[:_HEAD]
    shapes = np.array(list(relations.shapes(len(head), gap=True)))
    # A shape that another one holds need not be tried.
    largest = shapes[(shapes[:, None] <= shapes).all(axis=2).sum(axis=1) == 1]
    tried = [relations.Shape(*shape) for shape in largest.tolist() if shape[0] <= 2 or shape[2] <= 1]
    for gap in range(1, len(head)):
        for shape in tried:
            parts = relations.fit(head, shape, gap) or {}
            lags = [lag for lag in range(shape.order + 1) if shape.order <= gap + lag < len(head)]
            values = {relations.solve_for(parts, head, gap + lag, lag) for lag in lags} - {None}
            if len(values) == 1 and (value := values.pop()) is not None and value.denominator == 1:
                yield gap, int(value)
                break


def _suggestions(terms: Terms) -> Iterator[Correction]:
    seen = set()
    for at, value in chain(_by_gaps(terms), _by_classics(terms), _by_beginnings(terms)):
        if at and value != terms[at] and (at, value) not in seen:
            seen.add((at, value))
            yield at, value


class Odds(NamedTuple):
    """Probabilities. What they leave is that of the rule's being a coincidence."""

    slip: float
    real: float  # the sequence truly has this exception


@dataclass(frozen=True)
class NearMiss:
    """`mended` has a rule, and differs from the terms only at the place `at`, where they have `given`."""

    mended: Terms
    at: int
    given: int
    candidate: Candidate

    @property
    def return_chance(self) -> float:
        return slips.return_chance(self.mended, len(self.mended) - 1 - self.at)

    @cached_property
    def _chances(self) -> tuple[float, float]:
        return (
            slips.slip_chance(self.given, self.mended[self.at], len(self.mended)),
            slips.departure_chance(self.given, self.mended, self.at),
        )

    @property
    def evidence(self) -> float:
        """The rule's score, less the bits that it takes to state the exception."""
        return self.candidate.score + log2(sum(self._chances)) - _SEARCH

    def odds(self, as_typed: Iterable[Candidate]) -> Odds:
        """`as_typed` holds the candidates with rules of their own for the terms as they are."""
        holds = 1 / (1 + 2 ** min(_best_score(as_typed) - self.evidence, 100))
        return Odds(*(holds * chance / sum(self._chances) for chance in self._chances))


def _best_score(candidates: Iterable[Candidate]) -> float:
    ranked = sorted((each for each in candidates if each.score > 0), key=lambda each: -each.score)
    return next((each.score for each in ranked if fits_all(each)), 0.0)


def _is_beyond_doubt(candidate: Candidate) -> bool:
    """A long formula that was found by search may owe its fit to a typo."""
    is_searched = "unknowns" not in candidate.evidence and candidate.evidence.get("size", 0) > _LONG_FORMULA
    return candidate.score > _BEYOND_DOUBT * (3 if is_searched else 1) and fits_all(candidate)


def find_near_miss(terms: Terms, as_typed: list[Candidate]) -> NearMiss | None:
    if (
        len(terms) < FEWEST_TERMS
        or any(map(_is_beyond_doubt, as_typed))
        or max(map(abs, terms[:_HEAD])).bit_length() > _LARGEST_BITS
    ):
        return None
    best, least = None, _best_score(as_typed) - _WORTH_OFFERING
    for at, value in islice(_suggestions(terms), _MOST_CHECKED):
        # Among the terms of an indicator, a rare exception is the whole point.
        if len({*terms[:at], *terms[at + 1 :]}) <= 2 and len(terms) - at < at:
            continue
        mended = (*terms[:at], value, *terms[at + 1 :])
        for candidate in find_rules(mended):
            miss = NearMiss(mended, at, terms[at], candidate)
            if not candidate.evidence.get("skipped") and miss.evidence > least and fits_all(candidate):
                best, least = miss, miss.evidence
        if best and least > _BEYOND_DOUBT / 2:
            break
    return best
