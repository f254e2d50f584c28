"""One member's candidates for a batch of rows, as columns. This is what is stored and what the ranker reads."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import Candidate

_KIND = "candidates"


@dataclass(frozen=True)
class CandidateTable:
    """An entry for each candidate, row by row in the member's own order."""

    row: np.ndarray
    values: list[int]
    family: np.ndarray
    score: np.ndarray
    evidence: dict[str, np.ndarray]  # NaN where a candidate has no such evidence

    @staticmethod
    def of(proposed: Sequence[Sequence[Candidate]]) -> CandidateTable:
        flat = [candidate for candidates in proposed for candidate in candidates]
        names = sorted({name for candidate in flat for name in candidate.evidence})
        return CandidateTable(
            row=np.repeat(np.arange(len(proposed), dtype=np.int32), [len(each) for each in proposed]),
            values=[int(candidate.value) for candidate in flat],
            family=np.array([candidate.family for candidate in flat], str),
            score=np.array([candidate.score for candidate in flat], np.float32),
            evidence={n: np.array([c.evidence.get(n, np.nan) for c in flat], np.float32) for n in names},
        )

    def firsts(self) -> dict[int, int]:
        """Where each row's best candidate stands, for the rows that have one."""
        rows, at = np.unique(self.row, return_index=True)
        return dict(zip(rows.tolist(), at.tolist()))

    def save(self, path: Path, description: dict[str, Any]) -> None:
        values = np.frombuffer(" ".join(map(str, self.values)).encode(), np.uint8)
        arrays = {"row": self.row, "values": values, "family": self.family, "score": self.score}
        arrays.update({f"evidence.{name}": column for name, column in self.evidence.items()})
        Checkpoint({"kind": _KIND, **description}, arrays).save(path)

    @staticmethod
    def load(path: Path) -> tuple[CandidateTable, dict[str, Any]]:
        stored = Checkpoint.load(path, _KIND)
        arrays = dict(stored.arrays)
        row, values, family, score = (arrays.pop(name) for name in ("row", "values", "family", "score"))
        evidence = {name.removeprefix("evidence."): column for name, column in arrays.items()}
        table = CandidateTable(row, [*map(int, values.tobytes().split())], family, score, evidence)
        return table, stored.description
