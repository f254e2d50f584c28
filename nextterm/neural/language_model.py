"""The network of the number and the digit model. They differ only in how they encode a sequence.

At each step the input is a set of facts and the target a set of right classes, both as 0/1 vectors. Arrays
are time-major, (steps, rows, width), and padded at the end with zeros.
"""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import Terms
from nextterm.neural.backend import keras, layers, ops
from nextterm.neural.gru import GRU, Tensor
from nextterm.neural.recipe import Encoding, Schedule, Size
from nextterm.neural.training import Task, Trainer, fastest_precision
from nextterm.neural.weights import unpack_weights

States = tuple[np.ndarray, ...]


class LanguageModel(keras.Model):
    """Embedding, GRU, dropout, GRU, dropout, and a dense output at every step."""

    def __init__(self, encoding: Encoding, size: Size) -> None:
        super().__init__()
        example = encoding.encode([(0,)])
        self.units = size.units
        # A product with a 0/1 vector sums the embeddings of the facts that hold.
        self.embedding = layers.Dense(size.embedding, kernel_initializer="random_normal")
        self.embedding_norm = layers.LayerNormalization()
        self.grus = [GRU(size.units), GRU(size.units)]
        self.dropouts = [layers.Dropout(size.dropout), layers.Dropout(size.dropout)]
        self.head = layers.Dense(example.targets.shape[-1], kernel_initializer="zeros")
        self(example.facts)

    def recur(self, facts: Tensor, states: Tensor, training: bool = False) -> tuple[Tensor, list[Tensor]]:
        """What the output layer reads, and each GRU's state, after every step."""
        flat = ops.cast(ops.reshape(facts, (-1, facts.shape[-1])), self.compute_dtype)
        embedded = self.embedding_norm(self.embedding(flat))
        lower = self.grus[0](ops.reshape(embedded, (-1, ops.shape(facts)[1], embedded.shape[-1])), states[0])
        passed = self.dropouts[0](lower, training=training)
        upper = self.grus[1](passed, states[1])
        return passed + self.dropouts[1](upper, training=training), [lower, upper]

    def call(self, facts: Tensor, training: bool = False) -> Tensor:
        start = ops.zeros((ops.shape(facts)[1], self.units), self.compute_dtype)
        outputs, _ = self.recur(facts, [start, start], training)
        return self.head(ops.reshape(outputs, (-1, self.units)))

    def compute_loss(self, x: Any = None, y: Any = None, y_pred: Any = None, *_: Any, **__: Any) -> Tensor:
        """Minus the log of the probability that all right classes have together, a step."""
        right = ops.cast(ops.reshape(y, (-1, y.shape[-1])), "float32")
        probability = ops.sum(ops.softmax(ops.cast(y_pred, "float32")) * right, axis=-1)
        real = ops.max(right, axis=-1)
        return -ops.sum(real * ops.log(probability + 1e-20)) / ops.maximum(ops.sum(real), 1)


def trainer(
    sequences: Sequence[Terms],
    encoding: Encoding,
    size: Size,
    schedule: Schedule,
    folder: Path,
    description: dict[str, Any],
) -> Trainer[Terms]:
    """A new model, ready to train. The first few sequences are held out to pick its best weights."""

    def encode(rows: list[Terms], steps: int) -> tuple[np.ndarray, np.ndarray]:
        encoded = encoding.encode(rows, steps)
        return encoded.facts, encoded.targets

    keras.utils.set_random_seed(schedule.seed)
    with fastest_precision():
        model = LanguageModel(encoding, size)
    held = min(len(sequences) // 20 + 1, 600)
    task = Task(sequences[held:], sequences[:held], encoding.length, encode)
    settings = {"encoding": asdict(encoding), "size": asdict(size)}
    return Trainer(
        model, task, schedule, folder, {"kind": encoding.kind, "settings": settings, **description}
    )


class Reader:
    """Runs a trained language model forward from carried states."""

    def __init__(self, encoding: Encoding, checkpoint: Checkpoint, path: Path) -> None:
        self.model = LanguageModel(encoding, Size(**checkpoint.description["settings"]["size"]))
        unpack_weights(self.model, checkpoint, path)
        self._last_step = LastStep(self.model)

    def read(
        self, facts: np.ndarray, lengths: np.ndarray, states: States | None = None
    ) -> tuple[np.ndarray, States]:
        """Each row's log-probabilities and states after its last real step."""
        rows = facts.shape[1]
        states = states or (np.zeros((rows, self.model.units), np.float32),) * 2
        last = ((lengths - 1) * rows + np.arange(rows)).astype(np.int32)
        log_probabilities, *after = self._last_step.predict_on_batch((facts, last, *states))
        return log_probabilities, tuple(after)


class LastStep(keras.Model):
    def __init__(self, model: LanguageModel) -> None:
        super().__init__()
        self.model = model
        self.built = True

    def call(self, inputs: Tensor) -> Tensor:
        facts, last, *states = inputs
        outputs, states = self.model.recur(facts, states)
        outputs, *states = (
            ops.take(ops.reshape(steps, (-1, self.model.units)), last, axis=0) for steps in (outputs, *states)
        )
        return (ops.log_softmax(self.model.head(outputs)), *states)
