"""Runs the families on a sequence and keeps their best candidates."""

import importlib
import pkgutil
import re
import warnings
from ast import literal_eval
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

from nextterm.core import Candidate, Effort, Terms
from nextterm.long_integers import any_digits
from nextterm.rules import families
from nextterm.rules.departures import charged
from nextterm.rules.long_input import Split
from nextterm.rules.simplest import PLAIN, is_obvious, simplest_first

BEYOND_DOUBT = 60.0  # a score that ends the search
LAST_PLAIN_ORDER = 20  # families up to here run until a self-contained formula is beyond doubt
FEW_TERMS = 20  # so few seldom get beyond doubt; below full effort, an obvious rule ends their search
MOST_VALUES = 12
_CONSTANTS = ("ORDER", "ALWAYS", "AFTER_TRANSFORMS", "READS_TAIL")


class FamilyFault(RuntimeWarning):
    pass


@dataclass(frozen=True)
class Family:
    """A module of `nextterm.rules.families`, which explains the fields."""

    name: str
    guess: Callable[[Terms, Effort], Iterable[Candidate]]
    order: int
    always: bool
    after_transforms: bool
    reads_tail: bool


def _contents(name: str) -> dict[str, Any]:
    """A module's `guess` and constants. Importing every family would take a fifth of an easy question's time, so
    plain constants are read from the source, and the module is imported when it is first asked.
    """
    module, path = f"{families.__name__}.{name}", Path(families.__file__).with_name(f"{name}.py")
    source = path.read_text(encoding="utf-8") if path.is_file() else ""
    constants = re.findall(rf"\n({'|'.join(_CONSTANTS)}) = (\d+|True|False) *(?:#.*)?(?=\n)", source)
    mentions = sum(part[-1:] != "_" for key in _CONSTANTS for part in source.split(key)[:-1])
    if "\ndef guess(" not in source or len(constants) < mentions:
        return vars(importlib.import_module(module))
    imported = cache(lambda: importlib.import_module(module))
    values = {key: literal_eval(value) for key, value in constants}
    return {**values, "guess": lambda terms, effort: imported().guess(terms, effort)}


@cache
def all_families() -> tuple[Family, ...]:
    found = []
    for entry in pkgutil.iter_modules(families.__path__):
        if "guess" in (module := _contents(entry.name)):
            flags = (module.get(name, False) for name in _CONSTANTS[1:])
            found.append(Family(entry.name, module["guess"], module.get("ORDER", 50), *flags))
    return tuple(sorted(found, key=lambda family: (family.order, family.name)))


@cache
def _inner_families() -> tuple[Family, ...]:
    return tuple(family for family in all_families() if family.after_transforms)


def guess_image(terms: Terms) -> list[Candidate]:
    """The cheap families' candidates for a sequence derived from the given one, best first."""
    found = (candidate for family in _inner_families() for candidate in family.guess(terms, "quick"))
    return simplest_first([candidate for candidate in found if candidate.rule])


def _run(family: Family, split: Split, effort: Effort) -> list[Candidate]:
    if not split.rest:
        return list(family.guess(split.part, effort))
    if family.reads_tail:
        return [replace(candidate, rule=None) for candidate in family.guess(split.tail, effort)]
    checked = map(split.check, simplest_first(list(family.guess(split.part, effort))))
    return list(islice(filter(None, checked), 1))


def _best(candidates: list[Candidate]) -> list[Candidate]:
    """Each family's best candidate for each of the best values, best first."""
    kept: dict[tuple[int, str], Candidate] = {}
    values: set[int] = set()
    for candidate in simplest_first(candidates):
        if len(values) < MOST_VALUES:
            values.add(candidate.value)
        if candidate.value in values:
            kept.setdefault((candidate.value, candidate.family), candidate)
    return list(kept.values())


@any_digits
def find_rules(
    terms: Terms, effort: Effort = "normal", among: Iterable[Family] | None = None
) -> list[Candidate]:
    """Candidates for the term after `terms`, best first, from all families or those `among`."""
    split, is_hasty = Split(terms), among is None and effort != "full" and len(terms) <= FEW_TERMS
    candidates: list[Candidate] = []
    for family in all_families() if among is None else among:
        sure = [candidate.family for candidate in candidates if candidate.score >= BEYOND_DOUBT]
        settled = any(family.order > LAST_PLAIN_ORDER or name in PLAIN for name in sure)
        if is_hasty and family.order > LAST_PLAIN_ORDER:
            settled |= any(map(is_obvious, candidates))
        if not settled or (family.always and not split.rest):
            try:
                candidates += (charged(each, terms) for each in _run(family, split, effort))
            except Exception as error:
                # One family's fault on one row must not cost a batch its other answers. Tests fail on it.
                warnings.warn(
                    f"the rules of {family.name} were skipped: {error!r}", FamilyFault, stacklevel=1
                )
    return _best(candidates)
