"""Chooses conditions one at a time, each for the bits that it saves in listing the members."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import gcd, inf, lgamma, log

import numpy as np

from nextterm.classics import OutOfReach
from nextterm.rules.arithmetic.expressions import Among, Expression, N, Not, call
from nextterm.rules.arithmetic.functions import TABLE_SIZE
from nextterm.rules.arithmetic.sets import grids, quadratic
from nextterm.rules.arithmetic.sets.features import feature_screens
from nextterm.rules.arithmetic.sets.listing import holds, screened
from nextterm.rules.arithmetic.sets.residues import digit_pair_screens, residue_screen
from nextterm.rules.arithmetic.sets.screens import Sample, Screen, spread

WIDEST_WINDOW = 1 << 16
FEWEST_MEMBERS = 5
SAMPLED_MEMBERS = 24
SAMPLED_OTHERS = 48
MOST_CONDITIONS = 5
TRIED_A_ROUND = 4
EXACT_TESTS = 400  # for one condition in one round
MARGIN = 3.0  # bits that a condition must save beyond its cost


def listing_bits(members: int, others: float) -> float:
    """Bits that it takes to say which numbers are the members."""
    return (lgamma(members + others + 1) - lgamma(members + 1) - lgamma(others + 1)) / log(2)


@dataclass(frozen=True)
class Sieve:
    """Conditions that all members meet, and the other numbers among them that meet the conditions too."""

    members: np.ndarray
    others: np.ndarray
    stride: int
    conditions: tuple[Expression, ...] = ()
    cost: float = 0.0
    saved: float = 0.0  # bits, before the cost

    @classmethod
    def around(cls, numbers: list[int]) -> Sieve:
        stride = gcd(*(number - numbers[0] for number in numbers))
        places = np.array([(number - numbers[0]) // stride for number in numbers])
        places = places[places < WIDEST_WINDOW]
        is_other = np.ones(places[-1] + 1, dtype=bool)
        is_other[places] = False
        members, others = (
            float(numbers[0]) + float(stride) * each for each in (places, np.flatnonzero(is_other))
        )
        if stride == 1:
            return cls(members, others, 1)
        residue = Among(N % stride, (numbers[0] % stride,))
        bits = log(stride, 2)
        return cls(members, others, stride, (residue,), 2 + 2 * bits, len(members) * bits)

    def narrowed(self, condition: Expression, cost: float) -> Sieve | None:
        """With one more condition, if the members meet it. Exact tests are few, so the window may shrink."""
        verdicts = screened(condition, self.members)
        try:
            if not verdicts.all() or not all(holds(condition, int(n)) for n in self.members[verdicts != 1]):
                return None
            verdicts = screened(condition, self.others)
            doubts = np.flatnonzero(np.isnan(verdicts))
            end = doubts[EXACT_TESTS] if len(doubts) > EXACT_TESTS else len(verdicts)
            doubts = doubts[:EXACT_TESTS]
            verdicts[doubts] = [holds(condition, n) for n in self.others[doubts].astype(np.int64).tolist()]
        except OutOfReach:
            return None
        members = self.members[self.members < self.others[end]] if end < len(verdicts) else self.members
        others = self.others[:end][verdicts[:end] == 1]
        saved = listing_bits(len(members), end) - listing_bits(len(members), len(others))
        if len(members) < FEWEST_MEMBERS:
            return None
        conditions = (*self.conditions, condition)
        return replace(
            self,
            members=members,
            others=others,
            conditions=conditions,
            cost=self.cost + cost,
            saved=self.saved + saved,
        )

    @property
    def net(self) -> float:
        return self.saved - self.cost


def _screens(members: np.ndarray, are_primes: bool) -> Iterator[Screen | None]:
    yield residue_screen(members)
    sample = Sample(spread(members, SAMPLED_MEMBERS))
    yield from (grid.screen(sample) for grid in grids.polynomial_grids())
    if len(exponents := members[members < 45]) >= FEWEST_MEMBERS and members[-1] < 1000 and len(members) < 32:
        yield grids.exponential_grid().screen(Sample(exponents))
    if len(tabled := members[members < TABLE_SIZE - 2]) >= 8:
        sample = Sample(spread(tabled, SAMPLED_MEMBERS)) if len(tabled) < len(members) else sample
        yield from feature_screens(sample, tabled)
        yield from digit_pair_screens(sample)
        yield from (grid.screen(sample) for grid in grids.function_grids())
    if len(small := members[(members > 2) & (members < quadratic.TABLED)]) >= 10:
        if are_primes:
            yield from quadratic.power_residue_screens(small)
        else:
            yield quadratic.representation_screen(small)


def _promising(sieve: Sieve, screens: list[Screen]) -> Iterator[tuple[Expression, float]]:
    """The conditions that seem to save most, judged on a sample of the others, and their costs."""
    sample = Sample(spread(sieve.others, SAMPLED_OTHERS))
    members, others = len(sieve.members), len(sieve.others)
    costs = np.concatenate([screen.costs for screen in screens])
    passed = np.concatenate([screen.passes(sample) for screen in screens]).sum(axis=1)
    left = (passed + 0.3 * (others > len(sample.numbers))) * others / len(sample.numbers) + 1e-9
    remaining = members * np.log2(1 + left / members) + left * np.log2(1 + members / left)
    whole = members * log(1 + others / members, 2) + others * log(1 + members / others, 2)
    gains = whole - remaining - costs
    ends = np.cumsum([len(screen.costs) for screen in screens])
    for index in np.argsort(-gains, kind="stable")[: 4 * TRIED_A_ROUND].tolist():
        if gains[index] > MARGIN:
            screen = screens[place := int(ends.searchsorted(index, side="right"))]
            yield screen.condition(index - ends[place] + len(screen.costs)), float(costs[index])


def _best_step(sieve: Sieve, options: Iterator[tuple[Expression, float]], tries: int) -> Sieve | None:
    best, to_beat = None, sieve.net + MARGIN
    for condition, cost in options:
        if narrowed := sieve.narrowed(condition, cost):
            if narrowed.net > to_beat:
                best, to_beat = narrowed, narrowed.net
            tries -= 1
            if not tries or (best and not len(best.others)):
                break
    return best


def find_conditions(sieve: Sieve, known: list[Expression]) -> Sieve:
    """Narrows the sieve while that pays. The `known` conditions are tried first."""
    is_prime = call("isprime")
    for condition in (*known, is_prime):
        if len(sieve.others):
            narrowed = sieve.narrowed(condition, 3.0)
            sieve = narrowed if narrowed and len(narrowed.others) < len(sieve.others) else sieve
    if not len(sieve.others) or len(sieve.members) < FEWEST_MEMBERS:
        return sieve
    are_primes = is_prime in sieve.conditions
    with np.errstate(all="ignore"):
        screens = [screen for screen in _screens(sieve.members, are_primes) if screen and len(screen.costs)]
        single: list[Expression] = [Not(is_prime)]
        if are_primes and len(odd := sieve.members[(sieve.members > 2) & (sieve.members < TABLE_SIZE)]) >= 12:
            single = list(quadratic.splitting_conditions(odd.astype(np.int64).tolist()))
        while len(sieve.others) and len(sieve.conditions) < MOST_CONDITIONS:
            steps = [_best_step(sieve, ((each, each.cost) for each in single), len(single))]
            if not (steps[0] and not len(steps[0].others)):
                steps.append(_best_step(sieve, _promising(sieve, screens), TRIED_A_ROUND))
            best = max(steps, key=lambda step: step.net if step else -inf)
            if best is None:
                break
            single = single if steps[0] and best is not steps[0] else []
            sieve = best
    return sieve
