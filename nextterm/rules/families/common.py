"""Weak candidates from what the sequence has done before: common values and steps, repeats, unused numbers."""

from collections import Counter
from collections.abc import Iterator
from heapq import nlargest
from itertools import islice
from math import gcd, log2

from nextterm.classics.primitives import prime_flags
from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic.hunches import hunch
from nextterm.transforms import Differences

ORDER = 90
READS_TAIL = True

FADING = 0.96  # the weight of a term, relative to the next one
RECORD = 24  # terms on which a habit is judged
WORTH_PROPOSING = 0.03


def _frequent(values: Terms, base: int, depth: int, count: int) -> Iterator[Candidate]:
    """`base` plus each of the most frequent recent values."""
    weights: dict[int, float] = {}
    total = 0.0
    for age, value in enumerate(reversed(values)):
        weight = FADING**age
        weights[value] = weights.get(value, 0.0) + weight
        total += weight
    counts = Counter(values)
    mode = [] if depth else [counts.most_common(1)[0][0]]
    for rank, value in enumerate(dict.fromkeys([*nlargest(count, weights, key=weights.__getitem__), *mode])):
        chance = weights[value] * (1 - 0.95 / counts[value]) / (total + 2) * 0.7**depth
        if chance > WORTH_PROPOSING or value in mode:
            yield hunch(base + value, "common", chance, rank=rank, depth=depth, spare=counts[value])


def _repeats(values: Terms, base: int, depth: int) -> Iterator[Candidate]:
    """What followed the longest ending that occurs earlier, forwards or backwards."""
    symbols = {value: chr(place) for place, value in enumerate(dict.fromkeys(values))}
    text, counts = "".join(symbols[value] for value in values), Counter(values)
    for backwards in (False, True):
        # Either way, the text is cut so that something follows each place in it.
        earlier = text[-2:0:-1] if backwards else text[:-1]
        length = 0
        while length < len(earlier) and text[-length - 1 :] in earlier:
            length += 1
        if length <= backwards:
            continue
        ending = text[-length:]
        ends = [start + length for start in range(len(earlier)) if earlier.startswith(ending, start)]
        followers = Counter(values[-2 - end] if backwards else values[end] for end in reversed(ends))
        value, votes = followers.most_common(1)[0]
        size = sum(log2(len(values) / counts[each]) for each in values[-length:])
        surprise = max(0.0, size - log2(len(values)) + 2)
        trust = (surprise + 2 * len(ends) ** 0.5) / (surprise + 2 * len(ends) ** 0.5 + 9 + 6 * backwards)
        chance = trust * votes / len(ends) + (1 - trust) * (counts[value] - 1) / len(values) * 0.7
        yield hunch(base + value, "repeat", chance, spare=length, size=size, depth=depth, rank=backwards)


def _unused(terms: Terms) -> Iterator[Candidate]:
    """The least numbers not yet seen, perhaps with a condition on the last term, as in greedy permutations."""
    if len(terms) < 12 or not 0 <= min(terms) <= max(terms) < 20_000 or list(terms) == sorted(terms):
        return
    is_prime = prime_flags(1 << 15)
    habits = [
        lambda last, k: True,
        lambda last, k: gcd(last, k) > 1,
        lambda last, k: gcd(last, k) == 1,
        lambda last, k: is_prime[last + k],
        lambda last, k: not last & k,
        lambda last, k: k > last,
    ]
    first = max(len(terms) - RECORD, 3)
    unused = sorted(set(range(max(1, min(terms)), min(terms) + 3 * len(terms))) - set(terms[:first]))
    hits: Counter[tuple[int, int]] = Counter()
    for last, term in zip(terms[first - 1 :], terms[first:]):
        if term in unused:
            before = unused[: min(unused.index(term), 40)]
            for kind, habit in enumerate(habits):
                if habit(last, term):
                    hits[kind, sum(1 for _ in islice((k for k in before if habit(last, k)), 3))] += 1
            unused.remove(term)
    likely = [(key, count) for key, count in hits.most_common() if key[1] < 3 and count > 2]
    for (kind, rank), count in likely[:4]:
        for value in islice((k for k in unused if habits[kind](terms[-1], k)), rank, rank + 1):
            chance = (count - 1) / (len(terms) - first + 1)
            yield hunch(value, "unused", chance, rank=rank, depth=kind, spare=count)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    yield from _frequent(terms, 0, 0, 4)
    yield from _repeats(terms, 0, 0)
    if steps := Differences().apply(terms):
        yield from _frequent(steps, terms[-1], 1, 3)
        yield from _repeats(steps, terms[-1], 1)
        if bends := Differences().apply(steps):
            yield from _frequent(bends, terms[-1] + steps[-1], 2, 1)
    yield from _unused(terms)
