"""The common currency of all families: bits.

A candidate's score is the information in the terms that its rule got right without being fitted to them,
less the cost of stating the rule. Its evidence takes names from this vocabulary:

- `spare`: equations or terms beyond those that fixed the rule; 0 = 0 does not count
- `size`: bits that it takes to state the rule
- `skipped`: leading terms that do not obey the rule
- `depth`: transforms applied before the rule was found
- `unknowns`: coefficients that were fitted
- `absorbed`: last terms that a simpler rule misses, and that this one may have been picked to fit
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import log2

from nextterm.core import Candidate, Number, Rule, Terms

# A huge term is no better a witness than one of this many bits: chance is excluded either way.
MOST_BITS_A_TERM = 64.0


def bits(*values: int) -> float:
    """The cost of stating integers whose sizes are not known beforehand.

    >>> bits(0), bits(1), bits(-3, 0)
    (1.0, 2.5, 5.0)
    """
    return sum(1 + 1.5 * log2(abs(value) + 1) for value in values)


def _adaptive_costs(values: Iterable[int]) -> list[float]:
    """Bits for each value under a code that favours values already seen, and then small ones."""
    seen: dict[int, int] = {}
    costs = []
    for position, value in enumerate(values):
        count = seen.get(value, 0)
        fresh = min(1 + log2(abs(value) + 1), MOST_BITS_A_TERM)
        costs.append(min(fresh, log2((position + 1) / count)) if count else fresh)
        seen[value] = count + 1
    return costs


@lru_cache(maxsize=64)
def surprises(terms: Terms) -> Sequence[float]:
    """The information in each term, for someone who knows only the common values or common differences."""
    differences = (after - before for before, after in zip((0, *terms), terms))
    return min(_adaptive_costs(terms), _adaptive_costs(differences), key=sum)


def information(terms: Terms, start: int = 0) -> float:
    """The information in the terms from position `start` on."""
    return sum(surprises(terms)[start:])


def propose(rule: Rule, family: str, score: float, **evidence: float) -> list[Candidate]:
    """The rule's candidate, or nothing if it does not determine the next term."""
    return [Candidate(value, family, score, evidence, rule) for value in rule.extend(1)]


def spare_equations(
    terms: Sequence[Number], telling: Sequence[int], order: int, unknowns: int, width: int = 1
) -> int:
    """For a recurrence with `width` unknowns to a lag, whose equations say more than 0 = 0 at the `telling` places.

    A lag that meets only zeros at those places is fixed by the other equations, so it uses up none of them.
    """
    idle = sum(not any(terms[n - lag] for n in telling if n >= lag) for lag in range(1, order + 1))
    return len(telling) - max(unknowns - idle * width, 0) if telling else -unknowns


def net_evidence(witnesses: Sequence[float], spare: int, size: float, search: float) -> float:
    """The score of a fitted rule, given the information in each term that obeys it.

    The spare terms count most. Beyond that, coefficients that are shorter than the terms that fixed them
    count for the rule and longer ones against it, at a discount, since terms that grow smoothly hold less
    information than their length.
    """
    checked = sum(witnesses[-spare:]) if spare > 0 else 0.0
    saved = sum(witnesses) - checked - size
    # One or two coincidences among large terms are common where the terms have many small factors.
    checked = min(checked, 5.0 * spare * (spare + 1))
    return checked - search + min(max(saved / 2, -10.0), 30.0, 2.0 * len(witnesses))
