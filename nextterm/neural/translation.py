"""Trains a translator on pairs of token lists with the one loop, and decodes it with the one beam search."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.neural.beam import Beam, Cache, Finished, beam_search
from nextterm.neural.engine import Engine, Stored
from nextterm.neural.lstm import LuongLstm
from nextterm.neural.numpy_ops import log_softmax
from nextterm.neural.recipe import PAD, STOP, LstmSize, Schedule, TransformerSize, size_of
from nextterm.neural.seq2seq import Seq2Seq
from nextterm.neural.transformer import Transformer

if TYPE_CHECKING:
    from nextterm.neural.training import Trainer

Tokens = Sequence[int] | np.ndarray
Pair = tuple[Tokens, Tokens]  # a source, and a target that ends with STOP
HYPOTHESES_AT_ONCE = 2048


def padded(rows: Sequence[Tokens], steps: int = 0) -> np.ndarray:
    batch = np.full((len(rows), max(steps, *map(len, rows)), *np.shape(rows[0])[1:]), PAD, np.int32)
    for at, row in enumerate(rows):
        batch[at, : len(row)] = row
    return batch


def network_of(engine: Engine, size: TransformerSize | LstmSize, limits: dict[str, int]) -> Seq2Seq:
    return (
        LuongLstm(engine, size, **limits)
        if isinstance(size, LstmSize)
        else Transformer(engine, size, **limits)
    )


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
    from nextterm.neural.training import Task, Trainer, new_model

    model = new_model(lambda engine: network_of(engine, size, limits), size.dropout, schedule.seed)
    # Among short targets a length means a kind of pair, and a batch of one kind gives a skewed gradient.
    shortest = min(max(len(target) for _, target in pairs), 8)
    task = Task(pairs, held_out, lambda pair: max(len(pair[1]), shortest), _teacher_forced)
    settings = {"size": asdict(size), "limits": limits}
    return Trainer(model, task, schedule, folder, {**description, "settings": settings})


class Translator:
    def __init__(self, model: Seq2Seq) -> None:
        self.model = model

    @staticmethod
    def load(checkpoint: Checkpoint, path: Path) -> Translator:
        settings = checkpoint.description["settings"]
        with Stored(checkpoint, path) as engine:
            return Translator(network_of(engine, size_of(settings["size"]), settings["limits"]))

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
            automaton = np.where(np.arange(self.model.target_tokens) == PAD, -1, 0)[None]
        rows = max(HYPOTHESES_AT_ONCE // beam.width, 1)
        batches = (padded(sources[at : at + rows]) for at in range(0, len(sources), rows))
        barred = np.where(automaton < 0, -np.inf, 0).astype(np.float32)
        return [found for batch in batches for found in self._search(batch, beam, automaton, barred, noise)]

    def _search(
        self, source: np.ndarray, beam: Beam, automaton: np.ndarray, barred: np.ndarray, noise: float
    ) -> list[list[Finished]]:
        memories = self.model.encode(source)
        chance = np.random.default_rng(zlib.crc32(source.tobytes()))

        def step(rows: np.ndarray, tokens: np.ndarray, cache: Cache) -> tuple[np.ndarray, Cache]:
            place_in_row = np.arange(len(rows)) - np.searchsorted(rows, rows)
            seats_a_row = place_in_row.max() + 1
            seats, seated = rows * seats_a_row + place_in_row, np.zeros(len(source) * seats_a_row, np.int64)
            seated[seats] = np.arange(len(rows))
            last = (tokens[:, -1] if tokens.size else np.full(len(rows), PAD)).astype(np.int32)
            states = automaton[cache[0], last] if tokens.size else cache[0]
            logits, after = self.model.step(source, memories, (seated, seats), last, cache[1:])
            scores = log_softmax(logits) + barred[states]
            if noise:
                scores -= noise * np.log(chance.standard_exponential(scores.shape, np.float32) + 1e-9)
                scores -= scores.max(axis=1, keepdims=True)
            return scores, (states, *after)

        start = (np.zeros(len(source), np.int64), *self.model.first_cache(memories))
        return beam_search(step, start, [STOP], np.full(len(source), self.model.longest), beam)
