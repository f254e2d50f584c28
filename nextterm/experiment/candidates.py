"""A member's stored candidates: a file for each shard of each part, and a record that is written last."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from nextterm.checkpoint import FORMAT
from nextterm.core import InputError
from nextterm.files import write_text
from nextterm.pretrained import read_manifest
from nextterm.ranking.ranker import shipped_ranker
from nextterm.ranking.table import CandidateTable

SHARD_ROWS = 2500
RECORD = "candidates.json"
WITHOUT_PROGRAMS = (
    "test-without-programs"  # the look-up's part for the scored rows, from Kaggle's files alone
)


def in_shards[Item](items: Sequence[Item]) -> list[Sequence[Item]]:
    return [items[start : start + SHARD_ROWS] for start in range(0, len(items), SHARD_ROWS)]


def shard_path(folder: Path, part: str, number: int) -> Path:
    return folder / "candidates" / f"{part}-{number:04}.npz"


@dataclass(frozen=True)
class Record:
    member: str
    data: str  # the benchmark's fingerprint
    signature: str  # of the data, and the code and weights that made the candidates
    effort: str
    weights: str | None  # the SHA-256 of its checkpoint, if it has one
    rows: dict[str, int]  # by part
    cpu_seconds: dict[str, float]
    format: int = FORMAT

    @property
    def shipped(self) -> bool:
        """Whether the shipped ranker was fitted to this member as it ran."""
        manifest = read_manifest()
        known = "ranker" in manifest and self.member in shipped_ranker().members
        return known and self.weights in (None, manifest.get(self.member, {}).get("sha256"))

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
        return Stored(folder, record)

    def table(self, part: str, number: int) -> CandidateTable:
        path = shard_path(self.folder, part, number)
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
