"""Finds the one term that keeps a rule from fitting all the others.

Three searches suggest corrections. One is believed only if the corrected terms have a rule whose evidence pays
for the correction too.
"""

from collections.abc import Iterator
from itertools import chain, islice
from math import log2

import numpy as np

from nextterm.asking import relations
from nextterm.asking.prediction import Suspect, is_whole
from nextterm.classics import CLASSICS
from nextterm.core import Candidate, Rule, Terms
from nextterm.rules.engine import find_rules
from nextterm.rules.evidence import bits

FEWEST_TERMS = 6
_HEAD = 40  # a typo past this many terms leaves enough before it to find the rule
_LARGEST_BITS = 20_000
_MOST_CHECKED = 8
_BEYOND_DOUBT = 25.0  # bits
# By the number of terms after the suspect. Many sequences leave a simple rule for good, as 1, 2, 4, 8, 16, 31 does.
_LEAST_EVIDENCE = (30.0, 18.0, 12.0, 9.0)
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


def _cost(given: int, expected: int) -> float:
    """Bits to state a slip. One digit changed, added or dropped, two swapped or a lost sign is cheap."""
    typed, meant = str(given), str(expected)
    start = next(
        (at for at, pair in enumerate(zip(typed, meant)) if pair[0] != pair[1]), min(map(len, (typed, meant)))
    )
    typed, meant = typed[start:], meant[start:]
    slip = meant in (typed[1:], typed[1::-1] + typed[2:]) or meant[1:] in (typed, typed[1:])
    return min(3 + log2(start + len(meant) + 1) if slip else np.inf, 2 + bits(given - expected), 16)


def _fits_all(candidate: Candidate) -> bool:
    """A first term that does not obey the rule is a convention, and no typo."""
    rule = candidate.rule
    return rule is not None and candidate.evidence.get("skipped", 0) <= 1 and is_whole(rule)


def _suggestions(terms: Terms) -> Iterator[Correction]:
    seen = set()
    for at, value in chain(_by_gaps(terms), _by_classics(terms), _by_beginnings(terms)):
        if at and value != terms[at] and (at, value) not in seen:
            seen.add((at, value))
            yield at, value


def find_typo(terms: Terms, as_typed: list[Candidate]) -> Suspect | None:
    """`as_typed` holds the rules' candidates for the terms as they are."""
    best = next(
        (each.score for each in sorted(as_typed, key=lambda each: -each.score) if _fits_all(each)), 0.0
    )
    if (
        len(terms) < FEWEST_TERMS
        or best > _BEYOND_DOUBT
        or max(map(abs, terms[:_HEAD])).bit_length() > _LARGEST_BITS
    ):
        return None
    suspect = None
    for at, value in islice(_suggestions(terms), _MOST_CHECKED):
        # Among the terms of an indicator, a rare exception is the whole point.
        if len({*terms[:at], *terms[at + 1 :]}) <= 2 and len(terms) - at < at:
            continue
        least = _LEAST_EVIDENCE[min(len(terms) - 1 - at, len(_LEAST_EVIDENCE) - 1)]
        for candidate in find_rules((*terms[:at], value, *terms[at + 1 :])):
            evidence = candidate.score - log2(len(terms)) - _cost(terms[at], value)
            if evidence > max(best, least) and not candidate.evidence.get("skipped") and _fits_all(candidate):
                best, suspect = evidence, Suspect(at + 1, terms[at], value)
        if best > _BEYOND_DOUBT:
            break
    return suspect
