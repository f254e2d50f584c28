"""Terms that are the least number to meet a condition, such as the least k for which k*n + 1 is prime."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from nextterm.classics.primitives import SIEVE_LIMIT, prime_flags
from nextterm.formula.sequences.catalogue import Shelf
from nextterm.formula.sequences.matching import Lead, Row
from nextterm.formula.sequences.nodes import K, Least
from nextterm.formula.sequences.recurrences import sample_positions
from nextterm.formula.sequences.vocabulary import LAST
from nextterm.rules.arithmetic.expressions import Expression, N, Number, apply, call

POINTS = 8
LARGEST_TERM = 20_000
LEAST_COST = 4
MOST_LEADS = 3


class Test(NamedTuple):
    """A condition on a formula's value: on arrays of values and of n, and as an expression."""

    cost: int
    holds: Callable[[np.ndarray, np.ndarray], np.ndarray]
    stated: Callable[[Expression], Expression]


def _are_prime(values: np.ndarray) -> np.ndarray:
    return prime_flags(SIEVE_LIMIT).take(values.astype(np.int64), mode="clip")


TESTS = (
    Test(1, lambda v, n: _are_prime(v), partial(call, "isprime")),
    Test(3, lambda v, n: np.sqrt(abs(v)).round() ** 2 == v, partial(call, "issquare")),
    Test(2, lambda v, n: np.floor(v / n) * n == v, lambda e: apply("=", e % N, 0)),
    Test(3, lambda v, n: v == n, lambda e: apply("=", e, N)),
    Test(3, lambda v, n: v == 0, lambda e: apply("=", e, 0)),
    Test(3, lambda v, n: v == 1, lambda e: apply("=", e, 1)),
    Test(4, lambda v, n: v == 2, lambda e: apply("=", e, 2)),
    Test(4, lambda v, n: v > 1, lambda e: apply("<", 1, e)),
)


def _searches(terms: list[int]) -> list[tuple[Expression, bool]]:
    """What k may have to exceed, and whether it must be unused. The first is the narrowest."""
    found: list[tuple[Expression, bool]] = [(Number(0 if min(terms) > 0 else -1), False)]
    if min(terms) > 1:
        found.append((Number(1), False))
    if all(term > n for n, term in enumerate(terms, 4)):
        found.insert(0, (N, False))
    if all(map(int.__lt__, terms, terms[1:])):
        found.insert(0, (LAST, False))
    elif len(set(terms)) == len(terms):
        found.insert(0, (Number(0), True))
    return found


def _passed_over(row: Row, position: int, floor: Expression, unused: bool, primes: bool) -> list[int]:
    """The numbers just below a term that the search must have refused."""
    lowest = row.terms[position - 1] if floor == LAST else position + 2 if floor == N else 1
    used, flags = set(row.terms[:position]) if unused else (), prime_flags(LARGEST_TERM)
    below = range(row.terms[position] - 1, lowest, -1)
    return list(islice((k for k in below if k not in used and (not primes or flags[k])), 6))


def _stated(
    shelf: Shelf, found: int, test: Test, primes: bool, floor: Expression, unused: bool
) -> tuple[Expression, float]:
    condition = test.stated(shelf.expression(found))
    return Least(apply("and", call("isprime", K), condition) if primes else condition, floor, unused), 0


def least_leads(shelf: Shelf, row: Row) -> Iterator[Lead]:
    tail = row.listed[3:]
    if len(tail) < 12 or not 0 <= min(tail) < max(tail) < LARGEST_TERM:
        return
    positions = sample_positions(row, POINTS)
    primes, searches = bool(prime_flags(LARGEST_TERM)[tail].all()), _searches(tail)
    refused = [
        (at, _passed_over(row, at, *searches[0], primes))
        for at in sample_positions(row, 24).tolist()
        if at > 2
    ]
    misses = [(at, below[-(at % 2)]) for at, below in refused if below][:POINTS]
    if len(misses) < POINTS // 2 or len(positions) < POINTS or positions[0] < 3:
        return
    places, ks = np.array([*((at, row.terms[at]) for at in positions), *misses]).T
    values = shelf.evaluated([places + 1, ks, row.floats[places - 1]], row.floats)
    defined = np.flatnonzero(~np.isnan(values[:, 0]))
    hits = []
    for test in TESTS:
        rows = defined
        for point in range(len(places)):
            rows = rows[test.holds(values[rows, point], places[point] + 1) == (point < len(positions))]
            if not len(rows):
                break
        hits += [(int(shelf.costs[found]) + test.cost, found, test) for found in rows[:MOST_LEADS].tolist()]
    for cost, found, test in sorted(hits, key=lambda hit: hit[:2])[:MOST_LEADS]:
        for search in searches[:2]:
            yield Lead(
                cost + LEAST_COST, shelf, (found,), 1, partial(_stated, shelf, found, test, primes, *search)
            )
