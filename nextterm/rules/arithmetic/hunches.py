"""Weak candidates. They have no rule, and their score is the logarithm of a rough chance of being right."""

from math import log2

from nextterm.core import Candidate

LEAST_CHANCE = 1e-4
MOST_CHANCE = 0.98


def hunch(value: int, family: str, chance: float, **evidence: float) -> Candidate:
    chance = min(MOST_CHANCE, max(LEAST_CHANCE, float(chance)))
    return Candidate(value, family, log2(chance), {"chance": chance, **evidence})
