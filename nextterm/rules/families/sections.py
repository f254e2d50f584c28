"""Interleaved sequences: a rule for every second, third, ... term, or for every second difference."""

from collections.abc import Iterator
from math import log2
from operator import lt

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.derived import Sections, derive
from nextterm.rules.engine import guess_image
from nextterm.rules.evidence import propose
from nextterm.rules.families import holonomic, linear, polynomial
from nextterm.rules.simplest import simplest_first
from nextterm.transforms import Differences, Section

ORDER = 42

STEPS = {"quick": (2,), "normal": (2, 3, 4, 6), "full": (2, 3, 4, 5, 6, 8)}
FEWEST_TERMS = 3  # in a section
CONVINCING = 40.0


def _best(section: Terms, thorough: bool) -> Candidate | None:
    if thorough:
        found = [*guess_image(section), *holonomic.guess(section, "quick")]
    else:
        found = [*polynomial.guess(section, "quick"), *linear.guess(section, "quick")]
    return next((best for best in simplest_first(found)[:1] if best.score > 0), None)


def _candidates(terms: Terms, step: int, thorough: bool) -> list[Candidate]:
    """One that goes on for ever if every section has a rule, and else one for the next term alone."""
    section = Section.holding_next(terms, step)
    inner = _best(terms[section.start :: step], thorough) if len(terms) >= FEWEST_TERMS * step else None
    if inner is None or inner.rule is None:
        return []
    parts = [
        inner if start == section.start else _best(terms[start::step], thorough) for start in range(step)
    ]
    rules = tuple(part.rule for part in parts if part and part.rule)
    rule = Sections(len(terms), rules) if len(rules) == step else derive(section, terms, inner.rule)
    # That the other sections have rules too shows that the interleaving is real.
    support = sum(min(part.score, inner.score) for part in parts if part and part is not inner) / (step - 1)
    evidence = inner.evidence | {"depth": 1, "step": step}
    return propose(rule, "section", inner.score + support - 2 - 2 * log2(step), **evidence)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    # Three or more interleaved sequences seldom keep in step so closely that the whole increases.
    increasing = effort != "full" and all(map(lt, terms, terms[1:]))
    for step in STEPS[effort][: 1 if increasing else None]:
        for candidate in _candidates(terms, step, thorough=step == 2 or effort == "full"):
            yield candidate
            if candidate.score >= CONVINCING:
                return
    for inner in _candidates(Differences().apply(terms) or (), 2, thorough=False):
        assert inner.rule is not None
        rule = derive(Differences(), terms, inner.rule)
        yield from propose(rule, "section", inner.score - 2, **inner.evidence | {"depth": 2})
