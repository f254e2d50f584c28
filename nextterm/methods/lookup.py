"""Continues a row as known sequences go on that end the same way, as they are or after a transform."""

from collections.abc import Sequence
from pathlib import Path

from nextterm.core import Candidate, Effort, Method, Terms
from nextterm.files import user_index


class _NothingKnown:
    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        return [[] for _ in rows]


def installed(folder: Path | None = None) -> bool:
    if not (folder := folder or user_index()).exists():
        return False  # without the imports, which would take a tenth of an easy question's time
    from nextterm.lookup.index import FILE_NAME

    return (folder / FILE_NAME).is_file()


def load(effort: Effort, folder: Path | None = None, checkpoint: Path | None = None) -> Method:
    """The search is cheap, so every effort gets all of it."""
    if not installed(folder):
        return _NothingKnown()
    from nextterm.lookup.index import Index
    from nextterm.lookup.propose import Proposer

    return Proposer(Index(folder or user_index()), checkpoint)
