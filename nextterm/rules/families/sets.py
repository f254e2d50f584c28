"""Increasing sequences that list the numbers, or the values of a form, that meet some conditions.

Conditions that only the members meet make a rule. Conditions that other numbers meet too still narrow the
choice, and give weak candidates: the next few numbers that meet them.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile
from math import gcd, log2

from nextterm.classics import OutOfReach
from nextterm.classics.digits import digit_sum
from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic.expressions import Expression, N, Not, apply, call
from nextterm.rules.arithmetic.formulas import BITS_A_SKIP, MOST_SKIPPED, values_of
from nextterm.rules.arithmetic.sets.forms import parametrisations
from nextterm.rules.arithmetic.sets.listing import Listing, all_of, holds, members
from nextterm.rules.arithmetic.sets.search import FEWEST_MEMBERS, Sieve, find_conditions
from nextterm.rules.evidence import information

ORDER = 70

MOST_MEMBERS = 150
STEPS = {"quick": 200_000, "normal": 1_000_000, "full": 5_000_000}
WEAK_CANDIDATES = 3
RECENT = 16
WIDEST_SPAN = 1 << 20  # in strides
WIDEST_DROPPED_STRIDE = 30


def _could_be_listed(numbers: list[int]) -> bool:
    """Rules out numbers that are too far apart to be searched for, or that grow as only a formula does."""
    gaps = [after - before for before, after in pairwise(numbers)]
    span = (numbers[-1] - numbers[0]) // gcd(*gaps)
    if numbers[-1] >= 1 << 48 or span >= WIDEST_SPAN:
        return False
    is_convex = len(gaps) >= 8 and gaps == sorted(gaps) and span > 4 * len(gaps)
    is_steep = len(gaps) >= 12 and 32 * sum(gaps[: len(gaps) // 2]) < sum(gaps)
    return not (is_convex or is_steep)


def _without_idle_conditions(rule: Listing, numbers: list[int]) -> Listing:
    """Drops each condition that excludes nothing between the members that the others let through."""
    for condition in rule.conditions:
        rest = tuple(each for each in rule.conditions if each is not condition)
        sets_stride = rule.stride > 1 and condition is rule.conditions[0]
        if not rest or (sets_stride and rule.stride > WIDEST_DROPPED_STRIDE):
            continue
        shorter = replace(rule, conditions=rest, stride=1 if sets_stride else rule.stride)
        listed = members(rest, rule.first, shorter.stride, STEPS["quick"])
        if all(k == next(listed, None) for k in numbers):
            rule = shorter
    return rule


def _with_leading_terms(rule: Listing, steps: int) -> Listing:
    """Takes in as much of the head as the rule lists too."""
    if not rule.head:
        return rule
    lowest = max(1 if rule.head[0] else 0, rule.first - 20_000 * rule.stride)
    lowest += (rule.first - lowest) % rule.stride
    earlier = takewhile(rule.first.__gt__, members(rule.conditions, lowest, rule.stride, steps))
    for k in reversed(list(earlier)):
        if not rule.head or list(values_of(rule.form, [k])) != [rule.head[-1]]:
            break
        rule = replace(rule, first=k, head=rule.head[:-1])
    return rule


def _exact(rule: Listing, sieve: Sieve, numbers: list[int], terms: Terms, steps: int) -> Iterator[Candidate]:
    unseen = [k for k in numbers if k > sieve.members[-1]]
    listed = members(rule.conditions, int(sieve.members[-1]) + rule.stride, rule.stride, steps)
    checked = 0
    for found, expected in zip(islice(listed, len(unseen)), unseen):
        if found != expected:
            yield from _weak(rule, sieve, steps)
            return
        checked += 1
    rule = _with_leading_terms(_without_idle_conditions(rule, numbers), steps)
    cost, skipped = sieve.cost + rule.form.cost + 2, len(rule.head)
    spare = len(terms) - skipped - len(unseen) + checked
    saved = information(terms, skipped) * spare / (len(terms) - skipped)
    if rule.form == N:
        saved = min(saved, sieve.saved * spare / len(sieve.members))
    evidence = {"spare": spare, "size": cost, "skipped": skipped, "depth": int(rule.form != N)}
    for value in rule.following(1, steps):
        # A rule that could not be checked on every term is not put forward as one.
        stated = rule if checked == len(unseen) else None
        yield Candidate(value, "set", saved - cost - BITS_A_SKIP * skipped, evidence, stated)


def _weak(rule: Listing, sieve: Sieve, steps: int) -> Iterator[Candidate]:
    recent = sieve.members[-RECENT:]
    density = len(recent) / (len(recent) + (sieve.others > recent[0]).sum() + 1)
    if density > 0.03:
        for rank, value in enumerate(rule.following(WEAK_CANDIDATES, steps // 4)):
            evidence = {"chance": density * (1 - density) ** rank, "rank": rank, "size": sieve.cost}
            yield Candidate(
                value, "superset", log2(evidence["chance"]), evidence | {"spare": len(sieve.members)}
            )


def _all_meet(conditions: tuple[Expression, ...], numbers: list[int]) -> bool:
    try:
        return all(holds(condition, k) for condition in conditions for k in numbers)
    except OutOfReach:
        return False


def _complement(sieve: Sieve) -> Sieve | None:
    """A dense set may be simplest as what some conditions leave out."""
    if not FEWEST_MEMBERS <= len(sieve.others) < 2 * len(sieve.members):
        return None
    left_out = find_conditions(replace(sieve, members=sieve.others, others=sieve.members, conditions=()), [])
    if len(left_out.others) or len(left_out.members) < len(sieve.others):
        return None
    excluded = Not(all_of(left_out.conditions))
    return sieve.narrowed(excluded, left_out.cost - sieve.cost + 1)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    skipped = min(MOST_SKIPPED, len(terms) // 7)
    skipped += terms[skipped] == 0
    tail = terms[skipped:]
    if len(tail) <= FEWEST_MEMBERS or tail[0] < 1 or any(a >= b for a, b in pairwise(tail)):
        return
    for form, numbers, required in parametrisations(tail):
        if not _could_be_listed(numbers):
            continue
        known = required + [call("isprime", form)] * (form != N)
        if form == N and all(digit_sum(k) == digit_sum(numbers[0]) for k in numbers):
            # The stride of 9 leaves so few other numbers that the search would not pay for this condition.
            known.append(apply("=", call("digit_sum"), digit_sum(numbers[0])))
        start = Sieve.around(numbers[:MOST_MEMBERS])
        sieve = find_conditions(start, known)
        if len(sieve.others) and form == N and effort != "quick":
            sieve = _complement(start) or sieve
        unseen = [k for k in numbers if k > sieve.members[-1]]
        if len(sieve.members) < FEWEST_MEMBERS or not _all_meet(sieve.conditions, unseen):
            continue
        rule = Listing(sieve.conditions, numbers[0], numbers[-1], sieve.stride, form, terms[:skipped])
        if len(sieve.others):
            yield from _weak(rule, sieve, STEPS[effort])
        elif len(start.others) or form != N:
            yield from _exact(rule, sieve, numbers, terms, STEPS[effort])
            return
