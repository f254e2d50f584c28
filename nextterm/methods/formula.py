"""The method `formula`: the likeliest formulas in n, earlier terms and the classics that give the terms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nextterm.core import Candidate, Effort, Method, Terms
from nextterm.formula.sequences.catalogue import read_counts
from nextterm.formula.sequences.search import FormulaSearch


@dataclass(frozen=True)
class Formulas:
    search: FormulaSearch

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        return [[candidate for candidate, _ in self.search.found(terms)] for terms in rows]


def load(effort: Effort, counts: Path | None = None) -> Method:
    """Matching is cheap, so every effort gets all of it."""
    return Formulas(FormulaSearch(read_counts(counts)))
