"""A worker's side of mining. What a run's chunks share reaches it as files, which it reads once."""

import pickle
import time
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from nextterm.core import Terms
from nextterm.loda.library import Library
from nextterm.loda.machine import Machine
from nextterm.loda.syntax import parse_line
from nextterm.mining.corpus import Corpus, Packed
from nextterm.mining.found import BATCH, Haul
from nextterm.mining.kernel.screening import LEAD
from nextterm.mining.pools import pool_of
from nextterm.mining.prospecting import Candidates, Chunk, Prospector
from nextterm.mining.translating import Writer

_TRANSLATED_PARENTS = 30_000  # at most, of all rows together


@dataclass(frozen=True)
class Brief:
    """What one round looks for, and the programs that it has besides the corpus."""

    rows: dict[int, Terms]
    wishes: np.ndarray
    own: Packed
    seconds: float
    directly: bool  # whether each candidate is also compared with the rows as it is


def hand_over(value: Brief | Corpus, path: Path) -> Path:
    path.write_bytes(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    return path


@lru_cache(maxsize=1)
def _corpus(path: Path) -> tuple[Corpus, Machine]:
    corpus = pickle.loads(path.read_bytes())  # written by this run, in a folder of its own
    return corpus, Machine(Library(corpus.find, classics=True))


def _alone(programs: Packed) -> Candidates:
    return Candidates(programs, pool_of(programs, Corpus()))


class _Round:
    def __init__(self, corpus_path: Path, brief_path: Path) -> None:
        self.corpus, machine = _corpus(corpus_path)
        self.brief: Brief = pickle.loads(brief_path.read_bytes())
        self.prospector = Prospector(self.brief.rows, self.brief.wishes, machine, self.brief.seconds)

    @cached_property
    def with_corpus(self) -> Candidates:
        parents = self.corpus.programs + self.brief.own
        # A mutant of the corpus may be any row, so it is worth the more, the more rows there are.
        own_weight = 0.25 + 30 / (len(self.brief.rows) + 10)
        return Candidates(parents, pool_of(parents, self.corpus, own_weight))

    def translated(self, writer: Writer, chunk: Chunk) -> Haul:
        rows = self.brief.rows
        places = list(rows)[chunk.start : chunk.stop]
        written = writer.programs([rows[at] for at in places])
        programs = Packed.of(
            [parse_line(line) for line in dict.fromkeys(x for some in written for x in some)]
        )
        # Each also runs from an earlier index, or a row would need two more terms than its key has.
        programs += replace(programs, offsets=programs.offsets - LEAD)
        haul = self.prospector.work(_alone(programs), replace(chunk, start=0, stop=len(programs)))
        kept, every = max(_TRANSLATED_PARENTS // len(rows), 1), -(-len(rows) // _TRANSLATED_PARENTS)
        haul.translations = {at: some[:kept] for at, some in zip(places[::every], written[::every])}
        return haul

    @cached_property
    def without_corpus(self) -> Candidates:
        return _alone(self.brief.own)


_rounds: dict[Path, _Round] = {}


def _round(corpus_path: Path, brief_path: Path) -> _Round:
    if brief_path not in _rounds:
        _rounds.clear()  # first, so that two tables never lie in memory together
        _rounds[brief_path] = _Round(corpus_path, brief_path)
    return _rounds[brief_path]


def work(corpus_path: Path, brief_path: Path, writer: Writer | None, chunk: Chunk) -> Haul:
    started, current = time.process_time(), _round(corpus_path, brief_path)
    if writer:
        haul = current.translated(writer, chunk)
    else:
        candidates = current.without_corpus if chunk.source == BATCH else current.with_corpus
        haul = current.prospector.work(candidates, chunk, current.brief.directly)
    haul.cpu_seconds = time.process_time() - started
    return haul
