"""A ranked value, and which of the candidates behind it explains it best."""

from dataclasses import dataclass
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple

from nextterm.core import Candidate
from nextterm.methods import NEURAL
from nextterm.rules.departures import SMALL_SIZE

Kind = Literal["rule", "match", "guess"]

WELL_SUPPORTED = 8.0  # bits by which a rule beats chance
_PLAUSIBLE = 0.1  # a value less likely than this lends no credit to a thin rule or match
_LIKELY = 0.3  # and one spare term is a coincidence unless the value is this likely
_LATEST = 4  # terms
_GUESSES = {
    "number": "A statistical guess of the number model",
    "digit": "A statistical guess of the digit model",
    "mode": "No method found anything; this is the commonest term",
}


class Reason(NamedTuple):
    method: str
    kind: Kind
    candidate: Candidate

    def explanation(self, offset: int = 0) -> str:
        if self.candidate.rule is None:
            return _GUESSES.get(self.method, "A statistical guess from the terms' own patterns")
        described = self.candidate.rule.describe(offset)
        return f"A statistical guess from a weak fit: {described}" if self.kind == "guess" else described


def _is_match(evidence: dict[str, float], score: float) -> bool:
    """A known sequence that contradicts one of the latest terms is no match."""
    missed = evidence["match_unexplained"]
    ends_well = evidence["match_length"] >= _LATEST and "match_left" not in evidence
    return not missed or (ends_well and (missed == 1 or score > 0))


def _weigh(method: str, candidate: Candidate, probability: float) -> tuple[int, Kind]:
    """Higher for a reason that foretells the terms after the next one better, as measured on real rows.

    A rule does so if it beats chance at all, or is short and fits every term. Then come a known sequence, a
    thin rule, and last a guess.
    """
    evidence, credible = candidate.evidence, candidate.score > 0 or probability >= _PLAUSIBLE
    if candidate.rule is None:
        return 2 if method in NEURAL else 0, "guess"
    if method == "lookup":
        return (4, "match") if _is_match(evidence, candidate.score) and credible else (1, "guess")
    if candidate.score >= WELL_SUPPORTED:
        return 6, "rule"
    skipped, spare = evidence.get("skipped", 0), evidence.get("spare", 2)
    is_short = not skipped and evidence.get("size", inf) <= SMALL_SIZE
    if (
        not credible
        or skipped > 1
        or spare < (1 if probability >= (_PLAUSIBLE if is_short else _LIKELY) else 2)
    ):
        return 1, "guess"
    is_partial = "smoothness" in evidence  # a few terms read as a triangle
    return 5 if (is_short or candidate.score >= 0) and not is_partial else 3, "rule"


@dataclass(frozen=True)
class Choice:
    value: int
    probability: float
    backing: list[tuple[str, Candidate]]  # with their methods

    @cached_property
    def reasons(self) -> list[Reason]:
        """The best first. Rules keep their own order, in which the shorter statement wins."""
        weighed = [(*_weigh(*pair, self.probability), *pair) for pair in self.backing]
        weighed.sort(key=lambda each: -each[0])
        reasons = [Reason(method, kind, candidate) for _, kind, method, candidate in weighed]
        return reasons or [Reason("mode", "guess", Candidate(self.value, "mode", 0.0))]
