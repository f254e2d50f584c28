"""Trains a translator on pairs of token lists with the one loop, and decodes it with the one beam search."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.neural.backend import keras
from nextterm.neural.beam import Beam, Cache, Finished, beam_search
from nextterm.neural.gru import Tensor
from nextterm.neural.lstm import LuongLstm
from nextterm.neural.recipe import PAD, STOP, LstmSize, Schedule, TransformerSize, size_of
from nextterm.neural.seq2seq import Seq2Seq
from nextterm.neural.training import Task, Trainer, fastest_precision
from nextterm.neural.transformer import Transformer
from nextterm.neural.weights import unpack_weights

Tokens = Sequence[int] | np.ndarray
Pair = tuple[Tokens, Tokens]  # a source, and a target that ends with STOP
HYPOTHESES_AT_ONCE = 2048


def padded(rows: Sequence[Tokens], steps: int = 0) -> np.ndarray:
    batch = np.full((len(rows), max(steps, *map(len, rows)), *np.shape(rows[0])[1:]), PAD, np.int32)
    for at, row in enumerate(rows):
        batch[at, : len(row)] = row
    return batch


def _new_model(size: TransformerSize | LstmSize, limits: dict[str, int]) -> Seq2Seq:
    return LuongLstm(size, **limits) if isinstance(size, LstmSize) else Transformer(size, **limits)


def _teacher_forced(pairs: list[Pair], steps: int) -> tuple[tuple[np.ndarray, np.ndarray], np.ndarray]:
    sources, targets = zip(*pairs)
    following = padded(targets, steps)
    return (padded(sources), np.pad(following[:, :-1], ((0, 0), (1, 0)), constant_values=PAD)), following


def trainer(
    pairs: Sequence[Pair],
    held_out: Sequence[Pair],
    size: TransformerSize | LstmSize,
    limits: dict[str, int],
    schedule: Schedule,
    folder: Path,
    description: dict[str, Any],
) -> Trainer[Pair]:
    """A new model, ready to train. `limits` holds the model's other arguments."""
    keras.utils.set_random_seed(schedule.seed)
    with fastest_precision():
        model = _new_model(size, limits)
    # Among short targets a length means a kind of pair, and a batch of one kind gives a skewed gradient.
    shortest = min(max(len(target) for _, target in pairs), 8)
    task = Task(pairs, held_out, lambda pair: max(len(pair[1]), shortest), _teacher_forced)
    settings = {"size": asdict(size), "limits": limits}
    return Trainer(model, task, schedule, folder, {**description, "settings": settings})


class Compiled(keras.Model):
    """A method of `model`, which `predict_on_batch` runs as a graph."""

    def __init__(self, model: Seq2Seq, method: Callable[..., Tensor]) -> None:
        super().__init__()
        self.model, self.method = model, method
        self.built = True

    def call(self, inputs: Tensor) -> Tensor:
        return self.method(*inputs)


class Translator:
    def __init__(self, model: Seq2Seq) -> None:
        self.model = model
        self._encode, self._step = Compiled(model, model.encode), Compiled(model, model.step)

    @staticmethod
    def load(checkpoint: Checkpoint, path: Path) -> Translator:
        settings = checkpoint.description["settings"]
        model = _new_model(size_of(settings["size"]), settings["limits"])
        unpack_weights(model, checkpoint, path)
        return Translator(model)

    def translate(
        self, sources: Sequence[Tokens], beam: Beam, automaton: np.ndarray | None = None, noise: float = 0
    ) -> list[list[Finished]]:
        """For each source the likeliest targets, best first; none if no hypothesis stops in time.

        `automaton` has the state after each state and token, from 0 on, or -1 for a token that may not follow.
        With `noise`, each step is shaken by so much Gumbel noise and scored against the best one. The targets are
        then varied and of the usual length, where the likeliest are the shortest and alike for all sources.
        """
        if not all(0 < len(source) <= self.model.longest for source in sources):
            raise ValueError(f"a source must have from 1 to {self.model.longest} tokens")
        if automaton is None:
            automaton = np.where(np.arange(self.model.head.units) == PAD, -1, 0)[None]
        rows = max(HYPOTHESES_AT_ONCE // beam.width, 1)
        batches = (padded(sources[at : at + rows]) for at in range(0, len(sources), rows))
        barred = np.where(automaton < 0, -np.inf, 0).astype(np.float32)
        return [found for batch in batches for found in self._search(batch, beam, automaton, barred, noise)]

    def _search(
        self, source: np.ndarray, beam: Beam, automaton: np.ndarray, barred: np.ndarray, noise: float
    ) -> list[list[Finished]]:
        memories = self._encode.predict_on_batch((source,))
        chance = np.random.default_rng(zlib.crc32(source.tobytes()))

        def step(rows: np.ndarray, tokens: np.ndarray, cache: Cache) -> tuple[np.ndarray, Cache]:
            place_in_row = np.arange(len(rows)) - np.searchsorted(rows, rows)
            seats_a_row = place_in_row.max() + 1
            seats, seated = rows * seats_a_row + place_in_row, np.zeros(len(source) * seats_a_row, np.int64)
            seated[seats] = np.arange(len(rows))
            last = (tokens[:, -1] if tokens.size else np.full(len(rows), PAD)).astype(np.int32)
            states = automaton[cache[0], last] if tokens.size else cache[0]
            inputs = (source, memories, (seated, seats), last, cache[1:])
            log_probabilities, after = self._step.predict_on_batch(inputs)
            scores = log_probabilities + barred[states]
            if noise:
                scores -= noise * np.log(chance.standard_exponential(scores.shape, np.float32) + 1e-9)
                scores -= scores.max(axis=1, keepdims=True)
            return scores, (states, *after)

        start = (np.zeros(len(source), np.int64), *self.model.first_cache(memories))
        return beam_search(step, start, [STOP], np.full(len(source), self.model.longest), beam)
