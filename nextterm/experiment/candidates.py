"""A member's stored candidates: a file for each shard of each part, and a record that is written last."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from nextterm.core import InputError
from nextterm.experiment.cached import is_readable
from nextterm.files import write_text
from nextterm.pretrained import read_manifest
from nextterm.ranking.ranker import shipped_ranker
from nextterm.ranking.table import CandidateTable

SHARD_ROWS = 2500
RECORD = "candidates.json"
RECORD_FORMAT = 2  # format 1 has no `skipped`
WITHOUT_PROGRAMS = (
    "test-without-programs"  # the look-up's part for the scored rows, from Kaggle's files alone
)


def in_shards[Item](items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start : start + SHARD_ROWS] for start in range(0, len(items), SHARD_ROWS)]


def shard_path(folder: Path, part: str, number: int) -> Path:
    return folder / "candidates" / f"{part}-{number:04}.npz"


def is_shipped(member: str, weights: str | None) -> bool:
    """Whether the shipped ranker serves this member with the weights of this SHA-256."""
    shipped = read_manifest().get(member, {}).get("sha256")
    return member in shipped_ranker().members and weights in (None, shipped)


@dataclass(frozen=True)
class Record:
    member: str
    data: str  # the benchmark's fingerprint
    signature: str  # of the data, and the code and weights that made the candidates
    effort: str
    weights: str | None  # the SHA-256 of its checkpoint, if it has one
    rows: dict[str, int]  # by part
    cpu_seconds: dict[str, float]
    skipped: list[str] = field(default_factory=list)  # parts left out or unfinished, as nothing needed them
    format: int = RECORD_FORMAT

    @property
    def shipped(self) -> bool:
        return is_shipped(self.member, self.weights)

    def save(self, folder: Path) -> None:
        write_text(folder / RECORD, json.dumps(asdict(self), indent=1) + "\n")


@dataclass(frozen=True)
class Stored:
    folder: Path
    record: Record

    @staticmethod
    def open(folder: Path) -> Stored:
        try:
            record = Record(**json.loads((folder / RECORD).read_text(encoding="utf-8")))
        except ValueError, TypeError:
            raise InputError(f"{folder / RECORD}: damaged; run {folder.name}/submit.py again") from None
        if record.format not in (1, RECORD_FORMAT):
            raise InputError(
                f"{folder / RECORD}: has format {record.format}, which this nextterm cannot read"
            )
        return Stored(folder, record)

    def is_whole(self) -> bool:
        """Whether every shard that the record lists can be read."""
        shards = ((part, n) for part, rows in self.record.rows.items() for n in range(-(-rows // SHARD_ROWS)))
        return all(is_readable(shard_path(self.folder, *shard), self._load) for shard in shards)

    def table(self, part: str, number: int) -> CandidateTable:
        return self._load(shard_path(self.folder, part, number))

    def _load(self, path: Path) -> CandidateTable:
        table, description = CandidateTable.load(path)
        if description["signature"] != self.record.signature:
            raise InputError(f"{path}: belongs to another run; run {self.folder.name}/submit.py again")
        return table


def tables_of(members: Mapping[str, Stored], part: str, number: int) -> dict[str, CandidateTable]:
    """A shard's candidates, from those members that were run on it."""
    ran = {
        name: each for name, each in members.items() if number * SHARD_ROWS < each.record.rows.get(part, 0)
    }
    return {name: each.table(part, number) for name, each in ran.items()}
