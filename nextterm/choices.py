"""A ranked value, and which of the candidates behind it explains it best."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from nextterm.core import Candidate
from nextterm.methods import NEURAL

Kind = Literal["rule", "match", "guess"]

WELL_SUPPORTED = 8.0  # bits by which a rule beats chance
_PLAUSIBLE = 0.1  # a value less likely than this lends no credit to a thin rule or match
_LIKELY = 0.3  # and one spare term is a coincidence unless the value is this likely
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


def _weigh(method: str, candidate: Candidate, probability: float) -> tuple[int, Kind]:
    """A well-supported rule explains best, then a known sequence, a thin rule, and last a guess."""
    evidence, credible = candidate.evidence, candidate.score > 0 or probability >= _PLAUSIBLE
    if candidate.rule is None:
        return 2 if method in NEURAL else 0, "guess"
    if method == "lookup":
        whole = evidence["match_unexplained"] <= 1 or candidate.score > 0
        return (4, "match") if whole and credible else (1, "guess")
    if candidate.score >= WELL_SUPPORTED:
        return 5, "rule"
    fits = (
        evidence.get("spare", 2) >= (1 if probability >= _LIKELY else 2) and evidence.get("skipped", 0) <= 1
    )
    return (3, "rule") if fits and credible else (1, "guess")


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
