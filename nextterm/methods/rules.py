"""The method `rules`: exact rules guessed from the terms alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from nextterm.core import Candidate, Effort, Method, Terms
from nextterm.rules.engine import find_rules


@dataclass(frozen=True)
class Rules:
    effort: Effort

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        return [find_rules(terms, self.effort) for terms in rows]


def load(effort: Effort) -> Method:
    return Rules(effort)
