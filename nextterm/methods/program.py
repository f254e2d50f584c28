"""The method `program`: LODA programs that give all of a row's terms.

Unlike the other methods it searches for all rows at once, as a candidate costs hardly more for many rows than for
one. So a row's result depends on the rows beside it.
"""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nextterm.core import Candidate, Effort, Terms
from nextterm.mining.corpus import FILE_NAME, Corpus
from nextterm.mining.found import Found
from nextterm.mining.miner import Plan, mine
from nextterm.mining.rule import candidate_of
from nextterm.mining.store import open_state
from nextterm.mining.translating import WIDEST, Writer
from nextterm.pretrained import bundled
from nextterm.progress import note
from nextterm.shards import Workers

# Mutants, and the beam's width, for one row. More rows get more in all, and less each.
_MUTANTS = {"quick": 2_000, "normal": 6_000, "full": 20_000}
_MOST_MUTANTS = 140_000_000
_WIDTHS = {"quick": 0, "normal": 64, "full": WIDEST}
_LEAST_SCORE = -30  # a program so much longer than the terms that it gives is mostly wrong
_WORTH_REPORTING = 5000  # rows


@dataclass(frozen=True)
class Programs:
    effort: Effort
    checkpoint: Path | None
    corpus: Path | None

    def plan(self, rows: int) -> Plan:
        mutants = min(int(_MUTANTS[self.effort] * (30 + rows**0.8)), _MOST_MUTANTS)
        width = round(_WIDTHS[self.effort] / rows**0.42)
        writer = Writer(self.checkpoint or bundled("program"), width) if width else None
        return Plan(mutants, corpus=Corpus.load(self.corpus), writer=writer)

    def search(
        self, rows: Sequence[Terms], workers: Workers, state: Path
    ) -> tuple[list[list[Candidate]], float]:
        """The candidates and their CPU seconds. A killed search resumes from the file `state`."""
        shortest, cpu_seconds = dict[int, Found](), 0.0
        with open_state(state) as store:
            for done in mine(rows, self.plan(len(rows)), store, workers):
                shortest, cpu_seconds = dict(done.shortest), cpu_seconds + done.cpu_seconds
                if len(rows) >= _WORTH_REPORTING:
                    note(done.summary(len(rows)))
        candidates: list[list[Candidate]] = [[] for _ in rows]
        for at, found in shortest.items():
            if found.score >= _LEAST_SCORE:
                candidates[at].append(candidate_of(found, len(rows[at]), self.corpus))
        return candidates, cpu_seconds

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        with tempfile.TemporaryDirectory() as folder:
            return self.search(rows, Workers(), Path(folder, "state"))[0] if rows else []


def load(effort: Effort, folder: Path, checkpoint: Path | None = None) -> Programs:
    """`folder` is that of an index, which may hold a corpus."""
    corpus = folder / FILE_NAME
    return Programs(effort, checkpoint, corpus if corpus.exists() else None)
