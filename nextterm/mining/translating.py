"""The translator as a source of candidates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError, Terms
from nextterm.neural.beam import Beam
from nextterm.neural.program_encoding import ProgramEncoding
from nextterm.neural.translation import Translator

WIDEST = 240
_NOISE = 0.5


@lru_cache(maxsize=1)
def _loaded(path: Path, _changed: int) -> tuple[ProgramEncoding, Translator]:
    checkpoint = Checkpoint.load(path, ProgramEncoding.kind)
    try:
        return ProgramEncoding(**checkpoint.description["encoding"]), Translator.load(checkpoint, path)
    except KeyError, TypeError:
        raise InputError(f"{path}: its settings are not those of {ProgramEncoding.kind}") from None


@dataclass(frozen=True)
class Writer:
    checkpoint: Path
    width: int

    def programs(self, rows: Sequence[Terms]) -> list[list[str]]:
        """For each row up to `width` programs in the one-line form, the best first."""
        encoding, translator = _loaded(self.checkpoint, self.checkpoint.stat().st_mtime_ns)
        found = translator.translate(
            encoding.sources(rows), Beam(self.width), encoding.spelling.automaton, _NOISE
        )
        return [[encoding.spelling.line(each.tokens) for each in some] for some in found]
