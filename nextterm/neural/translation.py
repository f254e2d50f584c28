"""Trains a Transformer on pairs of token lists with the one loop, and decodes it with the one beam search."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.neural.backend import keras
from nextterm.neural.beam import Beam, Cache, Finished, beam_search
from nextterm.neural.gru import Tensor
from nextterm.neural.recipe import PAD, STOP, Schedule, TransformerSize
from nextterm.neural.training import Task, Trainer, fastest_precision
from nextterm.neural.transformer import Transformer
from nextterm.neural.weights import unpack_weights

Tokens = Sequence[int]
Pair = tuple[Tokens, Tokens]  # a source, and a target that ends with STOP
HYPOTHESES_AT_ONCE = 2048


def padded(rows: Sequence[Tokens], steps: int = 0) -> np.ndarray:
    steps = max(steps, *map(len, rows))
    return np.array([[*row, *[PAD] * (steps - len(row))] for row in rows], np.int32)


def _teacher_forced(pairs: list[Pair], steps: int) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
    sources, targets = zip(*pairs)
    following = padded(targets, steps)
    return (padded(sources), np.pad(following[:, :-1], ((0, 0), (1, 0)), constant_values=PAD)), following


def trainer(
    pairs: Sequence[Pair],
    held_out: Sequence[Pair],
    size: TransformerSize,
    limits: dict[str, int],
    schedule: Schedule,
    folder: Path,
    description: dict[str, Any],
) -> Trainer[Pair]:
    """A new model, ready to train. `limits` holds the Transformer's other arguments."""
    keras.utils.set_random_seed(schedule.seed)
    with fastest_precision():
        model = Transformer(size, **limits)
    # Among short targets a length means a kind of pair, and a batch of one kind gives a skewed gradient.
    shortest = min(max(len(target) for _, target in pairs), 8)
    task = Task(pairs, held_out, lambda pair: max(len(pair[1]), shortest), _teacher_forced)
    settings = {"size": asdict(size), "limits": limits}
    return Trainer(model, task, schedule, folder, {**description, "settings": settings})


class Compiled(keras.Model):
    """A method of `model`, which `predict_on_batch` runs as a graph."""

    def __init__(self, model: Transformer, method: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.method = model, method
        self.built = True

    def call(self, inputs: Tensor) -> Tensor:
        return self.method(*inputs)


class Translator:
    def __init__(self, model: Transformer) -> None:
        self.model = model
        self._encode, self._step = Compiled(model, model.encode), Compiled(model, model.step)

    @staticmethod
    def load(checkpoint: Checkpoint, path: Path) -> "Translator":
        settings = checkpoint.description["settings"]
        model = Transformer(TransformerSize(**settings["size"]), **settings["limits"])
        unpack_weights(model, checkpoint, path)
        return Translator(model)

    def translate(self, sources: Sequence[Tokens], beam: Beam) -> list[list[Finished]]:
        """For each source the likeliest targets, best first; none if no hypothesis stops in time."""
        if not all(0 < len(source) <= self.model.longest for source in sources):
            raise ValueError(f"a source must have from 1 to {self.model.longest} tokens")
        rows = max(HYPOTHESES_AT_ONCE // beam.width, 1)
        batches = (padded(sources[at : at + rows]) for at in range(0, len(sources), rows))
        return [found for batch in batches for found in self._search(batch, beam)]

    def _search(self, source: np.ndarray, beam: Beam) -> list[list[Finished]]:
        size, memories = self.model.size, self._encode.predict_on_batch((source,))

        def step(rows: np.ndarray, tokens: np.ndarray, cache: Cache) -> tuple[np.ndarray, Cache]:
            place_in_row = np.arange(len(rows)) - np.searchsorted(rows, rows)
            seats_a_row = place_in_row.max() + 1
            seats, seated = rows * seats_a_row + place_in_row, np.zeros(len(source) * seats_a_row, np.int64)
            seated[seats] = np.arange(len(rows))
            last = (tokens[:, -1] if tokens.size else np.full(len(rows), PAD)).astype(np.int32)
            inputs = (source, memories, (seated, seats), last, cache)
            log_probabilities, longer = self._step.predict_on_batch(inputs)
            return np.where(np.arange(log_probabilities.shape[1]) == PAD, -np.inf, log_probabilities), tuple(
                longer
            )

        empty = np.zeros((len(source), size.heads, 0, size.width // size.heads), np.float32)
        longest = np.full(len(source), self.model.longest)
        return beam_search(step, (empty,) * 2 * size.decoder_layers, [STOP], longest, beam)
