"""Which of the rules that agree on a value explains it.

Scores measure certainty, and a name is cheaper to state than a formula. But a short formula needs nothing
else to be understood, so it leads where it is well supported in its own right.
"""

from dataclasses import replace

from nextterm.core import Candidate

# Families of self-contained formulas, the plainest first, with the spare equations that each must have.
PLAIN = {
    "polynomial": 1,
    "linear": 2,
    "quasipolynomial": 2,
    "table_formula": 2,
    "triangle": 2,
    "holonomic": 2,
}
ELEMENTARY = ("polynomial", "quasipolynomial", "linear", "classic")
LARGEST_SIZE = 45.0
TRANSFORM_SIZE = 12.0
AGREEING_TERMS = 4
OBVIOUS = 15.0
BARE_NAME_SIZE = 8.0  # a well-known classic, with no factor or constant


def is_elementary(candidate: Candidate) -> bool:
    """A polynomial, a recurrence with constant coefficients or a classic, from the first term on."""
    return candidate.family in ELEMENTARY and not candidate.evidence.get("skipped")


def _is_plain(candidate: Candidate) -> bool:
    evidence = candidate.evidence
    return (
        candidate.family in PLAIN
        and evidence["spare"] >= PLAIN[candidate.family]
        and evidence.get("size", LARGEST_SIZE) < LARGEST_SIZE
        and not evidence.get("skipped")
    )


def is_obvious(candidate: Candidate) -> bool:
    """Well supported, and so simple that no costlier family would explain the terms better."""
    evidence = candidate.evidence
    is_named = (
        candidate.family == "classic" and evidence["size"] < BARE_NAME_SIZE and not evidence.get("skipped")
    )
    is_short = candidate.family in ("polynomial", "linear") and _is_plain(candidate)
    return candidate.score >= OBVIOUS and (is_named or is_short)


def _is_plainer(candidate: Candidate, leader: Candidate) -> bool:
    if leader.family != "transformed":
        return _is_plain(candidate)
    if candidate.family == "classic":
        return not candidate.evidence.get("skipped") and "unknowns" not in leader.evidence
    return (
        _is_plain(candidate) and candidate.evidence["size"] <= leader.evidence.get("size", 0) + TRANSFORM_SIZE
    )


def _goes_on_like(candidate: Candidate, leader: Candidate) -> bool:
    assert candidate.rule is not None
    wanted = leader.rule.extend(AGREEING_TERMS) if leader.rule else [leader.value]
    return candidate.rule.extend(len(wanted)) == wanted


def simplest_first(candidates: list[Candidate]) -> list[Candidate]:
    """The candidates by falling score. A plain rule that agrees with the best leads, with the best's score."""
    ranked = sorted(candidates, key=lambda candidate: -candidate.score)
    plain = [each for each in ranked if each.value == ranked[0].value and _is_plainer(each, ranked[0])]
    for candidate in sorted(plain, key=lambda each: [*PLAIN, "classic"].index(each.family)):
        if candidate is ranked[0]:
            break
        if _goes_on_like(candidate, ranked[0]):
            others = (each for each in ranked if each is not candidate)
            return [replace(candidate, score=ranked[0].score), *others]
    return ranked
