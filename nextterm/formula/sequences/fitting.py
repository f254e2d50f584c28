"""Counts the steps in the formulas that were found, so that the next walk takes the useful ones sooner."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from nextterm.core import Terms
from nextterm.formula.sequences.catalogue import Counts
from nextterm.formula.sequences.search import SETTLED, FormulaSearch
from nextterm.rules.engine import guess_image


def count_steps(search: FormulaSearch, rows: Iterable[Terms]) -> tuple[Counts, int]:
    """The counts, and the number of different formulas behind them.

    Rows that the simplest rules explain are left out: they are many, and need no formula.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    counted = set()
    for terms in rows:
        for candidate, lead in search.found(terms)[:1]:
            key = (candidate.family, lead.rows)
            if candidate.score < SETTLED or key in counted:
                continue
            if not any(rule.score >= SETTLED for rule in guess_image(terms)):
                counted.add(key)
                counts[candidate.family].update(
                    step.name for row in lead.rows for step in lead.shelf.steps(row)
                )
    return counts, len(counted)
