"""The order of a run: a batch file, the corpus, then ever longer rounds of mutants of all that is known by then."""

import hashlib
import pickle
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from nextterm.core import Terms
from nextterm.loda.syntax import parse_line
from nextterm.mining.found import CONVINCING, ROLES, Found
from nextterm.mining.pools import Corpus, Packed, starters
from nextterm.mining.prospecting import BATCH, CORPUS, MUTATION, Chunk, Haul, Prospector
from nextterm.mining.store import Store
from nextterm.shards import map_shards

_CHUNK = {BATCH: 50_000, CORPUS: 200_000, MUTATION: 500_000}
_FIRST_ROUND, _GROWTH, _LONGEST_ROUND = 100_000, 3, 30_000_000


@dataclass(frozen=True)
class Plan:
    mutants: int
    seconds: float  # for one program on one row
    seed: int = 0
    corpus: Corpus = field(default_factory=Corpus)
    batch: Packed = field(default_factory=lambda: Packed.of([]))


class Round(NamedTuple):
    source: str
    candidates: int
    cpu_seconds: float
    shortest: Mapping[int, Found]  # by row, of this run so far


@lru_cache(maxsize=1)
def _prospector(path: Path) -> Prospector:
    return Prospector(*pickle.loads(path.read_bytes()))  # written by this run, in a folder of its own


def _work(path: Path, chunk: Chunk) -> Haul:
    return _prospector(path).work(chunk)


def _rounds(plan: Plan) -> Iterator[tuple[str, int]]:
    """Rounds grow, so that easy rows leave the table early and the tables' cost stays a small share."""
    yield from ((source, len(some)) for source, some in [(BATCH, plan.batch), (CORPUS, plan.corpus.programs)])
    left, size = plan.mutants, _FIRST_ROUND
    while left:
        count = left if left < 2 * size else size
        yield MUTATION, count
        left, size = left - count, min(size * _GROWTH, _LONGEST_ROUND)


def _name(rows: Sequence[Terms], plan: Plan) -> str:
    digest = hashlib.sha256(repr((rows, plan.mutants, plan.seconds, plan.seed)).encode())
    for packed in (plan.corpus.programs, plan.batch):
        for array in (packed.code, packed.starts, packed.offsets):
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def mine(rows: Sequence[Terms], plan: Plan, store: Store, jobs: int = 1) -> Iterator[Round]:
    """Puts what it finds into the store. The same rows and plan give the same programs with any `jobs`."""
    run, shortest, near_misses = _name(rows, plan), dict[int, Found](), dict[int, str]()
    with tempfile.TemporaryDirectory() as folder:
        for number, (source, count) in enumerate(_rounds(plan)):
            wanted = {
                at: terms
                for at, terms in enumerate(rows)
                if at not in shortest or shortest[at].score < CONVINCING
            }
            if not (count and wanted):
                continue
            parents = plan.batch if source == BATCH else plan.corpus.programs
            if source == MUTATION:
                lines = {each.line for each in shortest.values()}
                lines |= {line for at, line in near_misses.items() if at in wanted}
                parents += plan.batch + starters() + Packed.of([parse_line(line) for line in sorted(lines)])
            seed = 1 + number + 1000 * plan.seed if source == MUTATION else 0
            size = _CHUNK[source]
            chunks = [Chunk(source, seed, start, min(start + size, count)) for start in range(0, count, size)]
            hauls = {chunk: store.finished(run, repr(chunk)) for chunk in chunks}
            if waiting := [chunk for chunk, haul in hauls.items() if haul is None]:
                path = Path(folder, f"round-{number}")
                path.write_bytes(pickle.dumps((wanted, parents, plan.corpus, plan.seconds)))
                for haul, chunk in zip(map_shards(partial(_work, path), waiting, jobs, source), waiting):
                    hauls[chunk] = haul
                    store.add(run, repr(chunk), haul, wanted)
                path.unlink()
                _prospector.cache_clear()
            cpu_seconds = 0.0
            for haul in filter(None, hauls.values()):
                near_misses |= haul.near_misses
                cpu_seconds += haul.cpu_seconds
                for at, found in haul.found.items():
                    shortest[at] = min([*found, shortest.get(at, found[0])], key=ROLES["shortest"])
            yield Round(source, count, cpu_seconds, shortest)
    store.end(run)
