"""What the number and the digit method share: a checkpoint, batches, and evidence from probabilities."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from nextterm.checkpoint import Checkpoint
from nextterm.core import Candidate, InputError, Terms
from nextterm.neural.batching import by_length
from nextterm.neural.recipe import Encoding


class NetworkMethod[AnEncoding: Encoding](ABC):
    batch_tokens: int

    def __init__(self, path: Path, encoding: type[AnEncoding]) -> None:
        checkpoint = Checkpoint.load(path, encoding.kind)
        # Keras takes seconds to import, so only a process that predicts does it.
        from nextterm.neural.language_model import Reader

        try:
            self.encoding = encoding(**checkpoint.description["settings"]["encoding"])
            self.reader = Reader(self.encoding, checkpoint, path)
        except KeyError, TypeError:
            raise InputError(f"{path}: its settings are not those of {encoding.kind}") from None

    @abstractmethod
    def propose_batch(self, rows: list[Terms]) -> list[list[Candidate]]:
        """For rows of like length."""

    def propose(self, rows: Sequence[Terms]) -> list[list[Candidate]]:
        found: dict[int, list[Candidate]] = {}
        for batch in by_length([self.encoding.length(row) for row in rows], self.batch_tokens):
            found.update(zip(batch.members, self.propose_batch([rows[member] for member in batch.members])))
        return [found[at] for at in range(len(rows))]


def rounded(log_probability: float) -> float:
    """The last bits of a matrix product depend on the size of the batch."""
    return round(float(log_probability), 3)
