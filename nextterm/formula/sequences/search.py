"""Gathers each space's leads for a row, and checks the cheapest exactly."""

from collections.abc import Callable, Iterator
from functools import partial

from nextterm.core import Candidate, Terms
from nextterm.formula.sequences.catalogue import Counts, load_catalogue
from nextterm.formula.sequences.least import least_leads
from nextterm.formula.sequences.matching import Lead, Matcher, Row
from nextterm.formula.sequences.nodes import MOST_BITS
from nextterm.formula.sequences.recurrences import recurrence_leads
from nextterm.formula.sequences.rule import checked
from nextterm.rules.departures import charged
from nextterm.rules.evidence import information

FEWEST_TERMS, MOST_TERMS = 7, 10_000
MOST_CHECKS = 3  # for each space
SETTLED = 25.0  # a score that ends the search
WORST_SCORE = -8.0
BITS_A_GIVEN_TERM = 1.5


class FormulaSearch:
    def __init__(self, counts: Counts) -> None:
        shelves = load_catalogue(counts)
        self._sources: list[Callable[[Row], Iterator[Lead]]] = [
            *(Matcher(shelf).leads for shelf in shelves.values() if shelf.space.window),
            partial(recurrence_leads, shelves["recurrence"]),
            partial(least_leads, shelves["least"]),
        ]

    def found(self, terms: Terms) -> list[tuple[Candidate, Lead]]:
        """At most one formula from each space, the best first."""
        if not FEWEST_TERMS <= len(terms) <= MOST_TERMS or max(map(int.bit_length, terms)) > MOST_BITS:
            return []
        row, budget, found = Row(terms), information(terms) - WORST_SCORE, []
        for source in self._sources:
            leads = sorted((lead for lead in source(row) if lead.cost < budget), key=lambda lead: lead.cost)
            for lead in leads[:MOST_CHECKS]:
                if candidate := _candidate(lead, terms):
                    found.append((charged(candidate, terms), lead))
                    break
            if found and found[-1][0].score >= SETTLED:
                break
        return sorted(found, key=lambda pair: -pair[0].score)


def _candidate(lead: Lead, terms: Terms) -> Candidate | None:
    if not (built := lead.build()):
        return None
    expression, constants = built
    size, space = lead.cost + constants, lead.shelf.space
    if information(terms) - size < WORST_SCORE or not (
        rule := checked(expression, lead.start, terms, space.is_table)
    ):
        return None
    score = information(terms, rule.given) - size - BITS_A_GIVEN_TERM * rule.given
    evidence = {"spare": len(terms) - rule.given, "size": size, "skipped": rule.given, "constants": constants}
    following = rule.extend(1) if score >= WORST_SCORE else []
    return (
        Candidate(following[0], space.name, score, evidence | {"parts": len(lead.rows)}, rule)
        if following
        else None
    )
