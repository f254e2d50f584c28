"""Terms that follow a simple rule and leave it at the very end, as a bounded count leaves its parent.

Among thousands of formulas, some differ from the simple rule by just the right amounts. All the earlier terms
speak for the simple rule and not for such a formula, so it is charged for the exceptions that it absorbs.
"""

from dataclasses import replace
from functools import lru_cache
from math import log2
from typing import NamedTuple

from nextterm.core import Candidate, Terms
from nextterm.rules.evidence import bits

FEWEST_FOLLOWED = 5
MOST_EXCEPTIONS = 3
LONGEST = 400
_FEW_SPARE = 4
LEAST_SCORE = 8.0  # of the simple rule, on the terms that follow it
SMALL_SIZE = 10.0  # a formula no longer than this cannot hold a simple rule and an exception


class Departure(NamedTuple):
    parent: Candidate  # for the term after those that follow its rule
    excesses: Terms  # of the remaining terms over the rule's


@lru_cache(maxsize=16)
def find_departure(terms: Terms) -> Departure | None:
    from nextterm.rules.engine import guess_image

    for count in range(1, min(MOST_EXCEPTIONS, len(terms) - FEWEST_FOLLOWED) + 1):
        for parent in guess_image(terms[:-count])[:1]:
            if parent.rule and parent.score >= LEAST_SCORE and parent.evidence.get("skipped", 0) <= 1:
                excesses = tuple(term - own for term, own in zip(terms[-count:], parent.rule.extend(count)))
                return Departure(parent, excesses) if len(excesses) == count and excesses[0] else None
    return None


def _hides_unknowns(candidate: Candidate) -> bool:
    """A polynomial's size leaves out its coefficients, and one of high degree follows any rule for a while."""
    evidence = candidate.evidence
    return evidence.get("unknowns") == 0 and candidate.family != "linear" and evidence["spare"] <= _FEW_SPARE


def charged(candidate: Candidate, terms: Terms) -> Candidate:
    """It scores at most what it saves over stating the simple rule and listing the exceptions.

    A rule with fitted unknowns has paid for its size by an equation for each, but only the exceptions test it.
    An eta quotient takes a new unknown wherever it needs one, the last term included, so it has not paid.
    """
    evidence = candidate.evidence
    is_small = evidence.get("size", 0) <= SMALL_SIZE
    if (
        candidate.rule is None
        or (is_small and not _hides_unknowns(candidate))
        or len(terms) > LONGEST
        or not (departure := find_departure(terms))
    ):
        return candidate
    most, spare = log2(len(terms)) + bits(*departure.excesses), len(departure.excesses)
    if not is_small and (not evidence.get("unknowns") or candidate.family == "eta"):
        most, spare = most + departure.parent.evidence.get("size", 0) - evidence["size"], spare - 1
        evidence = evidence | {"absorbed": sum(map(bool, departure.excesses))}
    if most >= candidate.score:
        return candidate
    return replace(candidate, score=most, evidence=evidence | {"spare": min(evidence.get("spare", 0), spare)})
