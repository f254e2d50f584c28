"""What the number and the digit method share: a checkpoint, batches, and evidence from probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import batched
from pathlib import Path

from nextterm.checkpoint import Checkpoint
from nextterm.core import Candidate, InputError, Terms
from nextterm.neural.language_model import LanguageModel
from nextterm.neural.recipe import Encoding

_ROWS = 128  # in a batch; fewer leave the matrix products waiting for memory


class NetworkMethod[AnEncoding: Encoding](ABC):
    def __init__(self, path: Path, encoding: type[AnEncoding]) -> None:
        checkpoint = Checkpoint.load(path, encoding.kind)
        try:
            self.encoding = encoding(**checkpoint.description["settings"]["encoding"])
            self.model = LanguageModel.load(self.encoding, checkpoint, path)
        except KeyError, TypeError:
            raise InputError(f"{path}: its settings are not those of {encoding.kind}") from None

    @abstractmethod
    def propose_batch(self, rows: list[Terms]) -> list[list[Candidate]]:
        """For rows of like length."""

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        found: dict[int, list[Candidate]] = {}
        by_length = sorted(range(len(rows)), key=lambda at: self.encoding.length(rows[at]))
        for batch in batched(by_length, _ROWS, strict=False):
            found.update(zip(batch, self.propose_batch([rows[at] for at in batch])))
        return [found[at] for at in range(len(rows))]


def rounded(log_probability: float) -> float:
    """The last bits of a matrix product depend on the size of the batch."""
    return round(float(log_probability), 3)
