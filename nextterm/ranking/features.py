"""The members' candidates merged by value, and the numbers that the ranker reads of each value."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from nextterm.core import Terms
from nextterm.ranking.table import CandidateTable
from nextterm.ranking.traits import TRAITS, traits

Columns = dict[str, np.ndarray]


def rank_in_row(row: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Each entry's place among those of its row, from 0 for the highest score. Ties keep their order."""
    order = np.lexsort((-score, row))
    rank = np.empty(len(row), np.int64)
    rank[order] = np.arange(len(row)) - np.searchsorted(row[order], row[order])
    return rank


class Merged:
    """An entry for each different value that a row got, row by row, smallest value first."""

    def __init__(self, rows: Sequence[Terms], tables: Mapping[str, CandidateTable]) -> None:
        self.rows, self.members = rows, tuple(tables)
        proposed: list[set[int]] = [set() for _ in rows]
        for table in tables.values():
            for row, value in zip(table.row.tolist(), table.values):
                proposed[row].add(value)
        by_row = [sorted(values) for values in proposed]
        self.values = [value for values in by_row for value in values]
        self.row = np.repeat(np.arange(len(rows)), [len(values) for values in by_row])
        entry = {key: at for at, key in enumerate(zip(self.row.tolist(), self.values))}
        described = [each for terms, values in zip(rows, by_row) if values for each in traits(terms, values)]
        self._traits = dict(zip(TRAITS, np.array(described, np.float32).reshape(-1, len(TRAITS)).T))
        self._columns = {
            member: self._of_member(table, [entry[key] for key in zip(table.row.tolist(), table.values)])
            for member, table in tables.items()
        }

    def _spread(self, entries: np.ndarray, numbers: np.ndarray | int) -> np.ndarray:
        column = np.full(len(self.row), np.nan, np.float32)
        column[entries] = numbers
        return column

    def _of_member(self, table: CandidateTable, entry_of_candidate: list[int]) -> Columns:
        entry_of = np.array(entry_of_candidate, np.int64)
        order = np.argsort(-table.score, kind="stable")
        entries, first, votes = np.unique(entry_of[order], return_index=True, return_counts=True)
        best, row = order[first], self.row[entries]  # each value's best candidate
        score, rank = table.score[best], rank_in_row(row, -first)
        top = np.full((2, len(self.rows)), np.nan, np.float32)
        top[rank[rank < 2], row[rank < 2]] = score[rank < 2]
        columns = {
            "values": np.bincount(row, minlength=len(self.rows))[self.row].astype(np.float32),
            "top_score": top[0, self.row],
            "score": self._spread(entries, score),
            "rank": self._spread(entries, rank),
            "lead": self._spread(entries, score - top[(rank == 0).astype(int), row]),
            "votes": self._spread(entries, votes),
        }
        columns.update({f"evidence.{n}": self._spread(entries, e[best]) for n, e in table.evidence.items()})
        for family in sorted(set(table.family.tolist())):
            column = columns[f"family.{family}"] = np.full(len(self.row), np.nan, np.float32)
            np.fmax.at(column, entry_of[table.family == family], table.score[table.family == family])
        return columns

    def best_rank(self, members: Collection[str]) -> np.ndarray:
        """The best place that one of `members` gave each entry, or NaN if none of them proposed it."""
        ranks = [self._columns[member]["rank"] for member in members]
        return np.fmin.reduce([np.full(len(self.row), np.nan, np.float32), *ranks])

    def features(self, members: Collection[str]) -> Columns:
        """The features as they would be had only `members` run. A missing one stands for NaN."""
        ranks = np.array([self._columns[m]["rank"] for m in members]).reshape(len(members), len(self.row))
        columns = {
            **self._traits,
            "proposers": (ranks >= 0).sum(axis=0),
            "first_choices": (ranks == 0).sum(axis=0),
            "reciprocal_rank": np.nansum(1 / (ranks + 1), axis=0),
        }
        for member in members:
            columns.update({f"{member}.{name}": column for name, column in self._columns[member].items()})
        return columns


def as_matrix(columns: Columns, names: Sequence[str], entries: np.ndarray) -> np.ndarray:
    matrix = np.full((len(entries), len(names)), np.nan, np.float32)
    for at, name in enumerate(names):
        if name in columns:
            matrix[:, at] = columns[name][entries]
    return matrix
