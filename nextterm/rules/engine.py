"""Runs the families on a sequence and keeps their best candidates."""

import importlib
import pkgutil
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache

from nextterm.core import Candidate, Effort, Language, Rule, Terms
from nextterm.rules import families
from nextterm.rules.evidence import information

PART = 400  # terms that a family sees of a long input
PART_BITS = 2_000_000  # and their total size, once there are FEWEST_IN_PART of them
FEWEST_IN_PART = 12
BEYOND_DOUBT = 100.0  # a score that ends the search
MOST_VALUES = 12


@dataclass(frozen=True)
class Family:
    """A module of `nextterm.rules.families`, which explains the fields."""

    name: str
    guess: Callable[[Terms, Effort], Iterable[Candidate]]
    order: int
    always: bool
    after_transforms: bool
    reads_tail: bool


@cache
def all_families() -> tuple[Family, ...]:
    found = []
    for entry in pkgutil.iter_modules(families.__path__):
        module = vars(importlib.import_module(f"{families.__name__}.{entry.name}"))
        if "guess" in module:
            flags = (module.get(name, False) for name in ("ALWAYS", "AFTER_TRANSFORMS", "READS_TAIL"))
            found.append(Family(entry.name, module["guess"], module.get("ORDER", 50), *flags))
    return tuple(sorted(found, key=lambda family: (family.order, family.name)))


@dataclass(frozen=True)
class Checked(Rule):
    """A rule that was found on the first part of the terms, and holds for the `checked` terms after it."""

    rule: Rule
    checked: int

    def extend(self, count: int) -> list[int]:
        return self.rule.extend(self.checked + count)[self.checked :]

    def describe(self, offset: int = 0) -> str:
        return self.rule.describe(offset)

    def code(self, language: Language, offset: int = 0) -> str | None:
        return self.rule.code(language, offset)


@cache
def _inner_families() -> tuple[Family, ...]:
    return tuple(family for family in all_families() if family.after_transforms)


def guess_image(terms: Terms) -> list[Candidate]:
    """The cheap families' candidates for a sequence derived from the given one, best first."""
    found = (candidate for family in _inner_families() for candidate in family.guess(terms, "quick"))
    return sorted(
        (candidate for candidate in found if candidate.rule), key=lambda candidate: -candidate.score
    )


def _part_length(terms: Terms) -> int:
    total = 0
    for length, term in enumerate(terms[:PART]):
        total += term.bit_length()
        if total > PART_BITS and length >= FEWEST_IN_PART:
            return length
    return min(len(terms), PART)


def _check_on_rest(candidate: Candidate, rest: Terms) -> Candidate | None:
    """The candidate for the term after `rest`, if its rule gives all of `rest`."""
    if candidate.rule is None or candidate.value != rest[0]:
        return None
    count, further = 0, [candidate.value]
    while count <= len(rest):
        # In growing steps, so that a false rule is dropped before its terms grow huge.
        count = min(8 * count + 8, len(rest) + 1)
        further = candidate.rule.extend(count)
        if len(further) < count or tuple(further[: len(rest)]) != rest[:count]:
            return None
    evidence = candidate.evidence | {"spare": candidate.evidence.get("spare", 0) + len(rest)}
    score = candidate.score + information(rest[:PART])
    return Candidate(further[-1], candidate.family, score, evidence, Checked(candidate.rule, len(rest)))


def _run(family: Family, terms: Terms, length: int, effort: Effort) -> list[Candidate]:
    if length == len(terms):
        return list(family.guess(terms, effort))
    if family.reads_tail:
        return [replace(candidate, rule=None) for candidate in family.guess(terms[-length:], effort)]
    rest = terms[length:]
    for candidate in sorted(family.guess(terms[:length], effort), key=lambda candidate: -candidate.score):
        if checked := _check_on_rest(candidate, rest):
            return [checked]
    return []


def _best(candidates: list[Candidate]) -> list[Candidate]:
    """Each family's best candidate for each of the best values, best first."""
    kept: dict[tuple[int, str], Candidate] = {}
    values: set[int] = set()
    for candidate in sorted(candidates, key=lambda candidate: -candidate.score):
        if len(values) < MOST_VALUES:
            values.add(candidate.value)
        if candidate.value in values:
            kept.setdefault((candidate.value, candidate.family), candidate)
    return list(kept.values())


def find_rules(
    terms: Terms, effort: Effort = "normal", among: Iterable[Family] | None = None
) -> list[Candidate]:
    """Candidates for the term after `terms`, best first, from all families or those `among`."""
    length = _part_length(terms)
    candidates: list[Candidate] = []
    for family in all_families() if among is None else among:
        settled = any(candidate.score >= BEYOND_DOUBT for candidate in candidates)
        if not settled or (family.always and length == len(terms)):
            candidates += _run(family, terms, length, effort)
    return _best(candidates)
