"""The network of the number and the digit model. They differ only in how they encode a sequence.

At each step the input is a set of facts and the target a set of right classes, both as 0/1 vectors. Arrays
are time-major, (steps, rows, width), and padded at the end with zeros.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import Terms
from nextterm.neural.engine import Engine, Stored, Tensor
from nextterm.neural.layers import Dense, Gru, LayerNorm
from nextterm.neural.recipe import Encoding, Schedule, Size

if TYPE_CHECKING:
    from nextterm.neural.training import Trainer

States = tuple[np.ndarray, ...]
_LONGEST_STRETCH = 16  # steps read at once, which bounds the memory


class LanguageModel:
    """Embedding, GRU, dropout, GRU, dropout, and a dense output at every step."""

    def __init__(self, engine: Engine, encoding: Encoding, size: Size) -> None:
        example = encoding.encode([(0,)])
        self.engine, self.units = engine, size.units
        # A product with a 0/1 vector sums the embeddings of the facts that hold.
        self.embedding = Dense(engine, example.facts.shape[-1], size.embedding, 0.05, biased=True)
        self.embedding_norm = LayerNorm(engine, size.embedding)
        self.grus = [Gru(engine, size.embedding, size.units), Gru(engine, size.units, size.units)]
        self.head = Dense(engine, size.units, example.targets.shape[-1], "zeros", biased=True)

    @staticmethod
    def load(encoding: Encoding, checkpoint: Checkpoint, path: Path) -> LanguageModel:
        with Stored(checkpoint, path) as engine:
            return LanguageModel(engine, encoding, Size(**checkpoint.description["settings"]["size"]))

    def _recur(self, facts: Tensor, states: Tensor = None) -> tuple[Tensor, Tensor, Tensor]:
        """What the output layer reads, and each GRU's state, after every step."""
        engine, ops = self.engine, self.engine.ops
        rows = ops.shape(facts)[1]
        states = states or [ops.zeros((rows, self.units), engine.dtype)] * 2
        flat = ops.cast(ops.reshape(facts, (-1, facts.shape[-1])), engine.dtype)
        embedded = self.embedding_norm(self.embedding(flat))
        lower = self.grus[0](ops.reshape(embedded, (-1, rows, embedded.shape[-1])), states[0])
        passed = engine.dropout(lower)
        upper = self.grus[1](passed, states[1])
        return passed + engine.dropout(upper), lower, upper

    def logits(self, facts: Tensor) -> Tensor:
        return self.head(self.engine.ops.reshape(self._recur(facts)[0], (-1, self.units)))

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """Minus the log of the probability that all right classes have together, a step."""
        ops = self.engine.ops
        right = ops.cast(ops.reshape(targets, (-1, targets.shape[-1])), "float32")
        probability = ops.sum(ops.softmax(logits) * right, axis=-1)
        real = ops.max(right, axis=-1)
        return -ops.sum(real * ops.log(probability + 1e-20)) / ops.maximum(ops.sum(real), 1)

    def read(
        self, facts: np.ndarray, lengths: np.ndarray, states: States | None = None
    ) -> tuple[np.ndarray, States]:
        """From carried states, each row's log-probabilities and states after its last real step."""
        outputs = np.zeros((len(lengths), self.units), np.float32)
        after = [each.copy() for each in states or (outputs, outputs)]
        # A stretch ends where a row does, so that no padding is computed.
        for start, end in pairwise(sorted({*range(0, lengths.max(), _LONGEST_STRETCH), *lengths.tolist()})):
            rows = np.flatnonzero(lengths >= end)
            stretch = self._recur(facts[start:end, rows], [each[rows] for each in after])
            outputs[rows], after[0][rows], after[1][rows] = (steps[-1] for steps in stretch)
        return self.engine.ops.log_softmax(self.head(outputs)), tuple(after)


def trainer(
    sequences: Sequence[Terms],
    encoding: Encoding,
    size: Size,
    schedule: Schedule,
    folder: Path,
    description: dict[str, Any],
) -> Trainer[Terms]:
    """A new model, ready to train. The first few sequences are held out to pick its best weights."""
    from nextterm.neural.training import Task, Trainer, new_model

    def encode(rows: list[Terms], steps: int) -> tuple[np.ndarray, np.ndarray]:
        encoded = encoding.encode(rows, steps)
        return encoded.facts, encoded.targets

    model = new_model(lambda engine: LanguageModel(engine, encoding, size), size.dropout, schedule.seed)
    held = min(len(sequences) // 20 + 1, 600)
    task = Task(sequences[held:], sequences[:held], encoding.length, encode)
    settings = {"encoding": asdict(encoding), "size": asdict(size)}
    return Trainer(
        model, task, schedule, folder, {"kind": encoding.kind, "settings": settings, **description}
    )
