"""Scores the members and the ensemble on rows with known answers, and makes a record of each."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nextterm.core import Terms
from nextterm.methods import NEURAL
from nextterm.ranking.features import Merged
from nextterm.ranking.ranker import Ranked, Ranker, first_choice, mode
from nextterm.ranking.table import CandidateTable
from nextterm.scoring import calibration, interval, precision_curve

Tables = Mapping[str, CandidateTable]
DIGIT_BANDS = (1, 2, 3, 4, 6, 9, 19)  # the most digits of an answer in each band; one more band is unbounded
COMBINATIONS = {"both networks": {"number", "digit"}, "rules and look-up": {"rules", "lookup"}}


def situations(members: set[str]) -> dict[str, set[str]]:
    """The line-ups that people run, on each of which the probabilities must be true."""
    left_out = {
        "all members": set(),
        "no programs": {"program"},
        "no programs, no index": {"program", "lookup"},
        "no network": NEURAL | {"program"},
        "no network, no index": NEURAL | {"program", "lookup"},
    }
    return {name: members - some for name, some in left_out.items() if members - some}


@dataclass
class Outcomes:
    """What one system made of each scored row."""

    places: list[int | None] = field(default_factory=list)  # of the right answer among its values, from 0
    right: list[bool] = field(default_factory=list)
    probabilities: list[float] = field(default_factory=list)
    digits: list[int] = field(default_factory=list)

    def add(self, terms: Terms, ranked: list[Ranked], answer: int) -> None:
        first = first_choice(terms, ranked)
        self.places.append(
            next((at for at, each in enumerate(ranked or [first]) if each.value == answer), None)
        )
        self.right.append(first.value == answer)
        self.probabilities.append(first.probability)
        self.digits.append(len(str(abs(answer))))

    @property
    def accuracy(self) -> float:
        return sum(self.right) / len(self.right)

    def record(self) -> dict[str, Any]:
        rows, band = len(self.right), np.searchsorted(DIGIT_BANDS, self.digits)
        in_band = [np.array(self.right)[band == at] for at in range(len(DIGIT_BANDS) + 1)]
        record = {
            "accuracy": self.accuracy,
            "interval": interval(sum(self.right), rows),
            "top_5": sum(place is not None and place < 5 for place in self.places) / rows,
            "coverage": sum(place is not None for place in self.places) / rows,
            "accuracy_by_digits": [each.mean() if len(each) else None for each in in_band],
        }
        if any(self.probabilities):
            record["calibration"] = calibration(self.probabilities, self.right)
            curve = precision_curve(self.probabilities, self.right)
            record["precision_by_share"] = [curve[max(rows * share // 50 - 1, 0)] for share in range(1, 51)]
        return record


def _own_order(table: CandidateTable, rows: int) -> list[list[Ranked]]:
    values: list[dict[int, None]] = [{} for _ in range(rows)]
    for row, value in zip(table.row.tolist(), table.values):
        values[row][value] = None
    return [[Ranked(value, 0.0) for value in each] for each in values]


def _original_rule(tables: Tables, rows: int) -> list[list[Ranked]]:
    """The number model, or else the digit model where the number model's likeliest class is "none of mine"."""
    number = tables["number"]
    reached = {
        row for row, at in number.firsts().items() if number.score[at] > number.evidence["out_of_reach"][at]
    }
    by_number, by_digit = _own_order(number, rows), _own_order(tables["digit"], rows)
    return [by_number[row] if row in reached else by_digit[row] for row in range(rows)]


class Scores(dict[str, Outcomes]):
    """The outcomes of every system that the members allow, by name."""

    def _add(
        self, name: str, rows: Sequence[Terms], ranked: Iterable[list[Ranked]], answers: Sequence
    ) -> None:
        for terms, each, answer in zip(rows, ranked, answers):
            if answer is not None:
                self.setdefault(name, Outcomes()).add(terms, each, answer)

    def add_line_ups(
        self, merged: Merged, answers: Sequence[int | None], ranker: Ranker, line_ups: Mapping[str, set[str]]
    ) -> None:
        ranked = {some: ranker.rank(merged, some) for some in set(map(frozenset, line_ups.values()))}
        for name, some in line_ups.items():
            self._add(name, merged.rows, ranked[frozenset(some)], answers)

    def add_shard(
        self, rows: Sequence[Terms], tables: Tables, answers: Sequence[int | None], ranker: Ranker
    ) -> None:
        merged, members = Merged(rows, tables), set(tables)
        line_ups = {
            "ensemble": members,
            **{member: {member} for member in members},
            **{f"without {member}": members - {member} for member in members},
            **{name: some for name, some in COMBINATIONS.items() if some < members},
        }
        self.add_line_ups(merged, answers, ranker, line_ups | situations(members))
        for member, table in tables.items():
            self._add(f"{member} unranked", rows, _own_order(table, len(rows)), answers)
        self._add("mode", rows, ([Ranked(mode(terms), 0.0)] for terms in rows), answers)
        if members >= COMBINATIONS["both networks"]:
            self._add("the original's rule", rows, _original_rule(tables, len(rows)), answers)

    def add_variant(
        self, name: str, rows: Sequence[Terms], tables: Tables, answers: Sequence[int | None], ranker: Ranker
    ) -> None:
        self._add(name, rows, ranker.rank(Merged(rows, tables)), answers)
