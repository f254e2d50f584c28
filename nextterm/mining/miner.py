"""The order of a run: a batch file, the corpus, the translator, then ever longer rounds of mutants of them all."""

import hashlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import NamedTuple

from nextterm.core import Terms
from nextterm.files import library_digest, sha256
from nextterm.formats.terms import join_terms
from nextterm.loda.program import Program
from nextterm.loda.syntax import parse_line
from nextterm.mining.corpus import Corpus, Packed
from nextterm.mining.found import BATCH, CONVINCING, CORPUS, MUTATION, ROLES, TRANSLATION, Found, Haul
from nextterm.mining.kernel.keys import FIRST_DEPTH
from nextterm.mining.kernel.screening import FAILURES, NEAREST, SHORTER_THAN
from nextterm.mining.pools import starters
from nextterm.mining.prospecting import Chunk, first_wishes
from nextterm.mining.store import Store
from nextterm.mining.translating import Writer
from nextterm.mining.working import Brief, hand_over, work
from nextterm.shards import Workers

SECONDS = 0.02  # for one program on one row, unless a plan says otherwise
_FIRST_ROUND, _GROWTH, _LONGEST_ROUND = 200_000, 4, 100_000_000
# A round has this many chunks, within the bounds of a chunk's size. Those of the translator count rows.
_CHUNKS = 8
_SIZES = {
    BATCH: (50_000,) * 2,
    CORPUS: (50_000,) * 2,
    TRANSLATION: (250, 10_000),
    MUTATION: (100_000, 1_000_000),
}


@dataclass(frozen=True)
class Plan:
    mutants: int
    seconds: float = SECONDS
    seed: int = 0
    corpus: Corpus = field(default_factory=Corpus)
    batch: Packed = field(default_factory=lambda: Packed.of([]))
    writer: Writer | None = None
    keeps_corpus: bool = False  # a corpus program that gives a row as it is must never lose to a longer one


class Round(NamedTuple):
    source: str
    size: int  # candidates; for the translator, rows
    cpu_seconds: float
    shortest: Mapping[int, Found]  # by row, of this run so far

    def summary(self, rows: int) -> str:
        return (
            f"{self.source}: {self.size:,} {'rows' if self.source == TRANSLATION else 'candidates'} in "
            f"{self.cpu_seconds:.1f} CPU seconds; {len(self.shortest):,} of {rows:,} rows have a program"
        )


class _Progress:
    """What the finished rounds have taught. It does not depend on the order in which hauls come."""

    def __init__(self, rows: Sequence[Terms]) -> None:
        self.rows, self.wishes = rows, first_wishes(len(rows))
        self.shortest: dict[int, Found] = {}
        self._near_misses: dict[int, tuple[int, str]] = {}
        self._translations: dict[int, list[str]] = {}
        self._parsed: dict[str, Program] = {}

    def open_rows(self, fewest_terms: int, reopen: bool) -> dict[int, Terms]:
        done = {at for at, found in self.shortest.items() if found.score >= CONVINCING and not reopen}
        return {at: row for at, row in enumerate(self.rows) if at not in done and len(row) >= fewest_terms}

    def parents(self, wanted: Mapping[int, Terms]) -> Packed:
        lines = {each.line for each in self.shortest.values()}
        lines |= {line for at, (_, line) in self._near_misses.items() if at in wanted}
        lines |= {line for at, some in self._translations.items() if at in wanted for line in some}
        self._parsed = {line: self._parsed.get(line) or parse_line(line) for line in sorted(lines)}
        return Packed.of(list(self._parsed.values()))

    def add(self, haul: Haul) -> None:
        self._translations |= haul.translations
        for at, found in haul.found.items():
            self.shortest[at] = min([*found, self.shortest.get(at, found[0])], key=ROLES["shortest"])
            self.wishes[at, SHORTER_THAN] = self.shortest[at].instructions
        for at, miss in haul.near_misses.items():
            self._near_misses[at] = max(miss, self._near_misses.get(at, miss))
            self.wishes[at, NEAREST] = self._near_misses[at][0]
        for at, failures in haul.failures.items():
            self.wishes[at, FAILURES] += failures


def _rounds(plan: Plan) -> Iterator[tuple[str, int]]:
    """Rounds grow, so that easy rows leave the table early and the tables' cost stays a small share."""
    yield from [
        (BATCH, len(plan.batch)),
        (CORPUS, len(plan.corpus.programs)),
        (TRANSLATION, bool(plan.writer)),
    ]
    left, size = plan.mutants, _FIRST_ROUND
    while left:
        count = left if left < 2 * size else size
        yield MUTATION, count
        left, size = left - count, min(size * _GROWTH, _LONGEST_ROUND)


def _chunks(source: str, seed: int, count: int) -> list[Chunk]:
    least, most = _SIZES[source]
    size = min(max(-(-count // _CHUNKS), least), most)
    return [Chunk(source, seed, start, min(start + size, count)) for start in range(0, count, size)]


def _name(rows: Sequence[Terms], plan: Plan) -> str:
    writer = plan.writer and (sha256(plan.writer.checkpoint), plan.writer.width)
    settings = (library_digest(), plan.mutants, plan.seconds, plan.seed, writer, plan.keeps_corpus)
    digest = hashlib.sha256(repr(settings).encode())
    for terms in rows:
        digest.update(f"{join_terms(terms)};".encode())
    for packed in (plan.corpus.programs, plan.batch):
        for array in (packed.code, packed.starts, packed.offsets):
            digest.update(array.tobytes())
    return digest.hexdigest()[:16]


def mine(rows: Sequence[Terms], plan: Plan, store: Store, workers: Workers | None = None) -> Iterator[Round]:
    """Puts what it finds into the store. The same rows and plan give the same programs with any workers."""
    run, progress, workers = _name(rows, plan), _Progress(rows), workers or Workers()
    with tempfile.TemporaryDirectory() as folder:
        corpus_path = hand_over(plan.corpus, Path(folder, "corpus"))
        for number, (source, count) in enumerate(_rounds(plan)):
            directly = source == BATCH or (source == CORPUS and plan.keeps_corpus)
            fewest_terms = 1 if source == BATCH else FIRST_DEPTH + 1
            if not (count and (wanted := progress.open_rows(fewest_terms, reopen=directly))):
                continue
            count, writer = (len(wanted), plan.writer) if source == TRANSLATION else (count, None)
            chunks = _chunks(source, 1 + number + 1000 * plan.seed if source == MUTATION else 0, count)
            hauls = [store.finished(run, repr(chunk)) for chunk in chunks]
            if waiting := [chunk for chunk, haul in zip(chunks, hauls) if haul is None]:
                own = plan.batch + starters() + progress.parents(wanted) if source == MUTATION else plan.batch
                brief = hand_over(
                    Brief(wanted, progress.wishes, own, plan.seconds, directly), Path(folder, str(number))
                )
                for at, haul in workers.each(partial(work, corpus_path, brief, writer), waiting, source):
                    store.add(run, repr(waiting[at]), haul, wanted)
                    hauls.append(haul)
                brief.unlink()
            for haul in filter(None, hauls):
                progress.add(haul)
            yield Round(source, count, sum(haul.cpu_seconds for haul in hauls if haul), progress.shortest)
