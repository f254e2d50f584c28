"""What an experiment chooses about a network. Nothing here needs Keras."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Literal, Protocol

import numpy as np

from nextterm.core import Terms

PAD, STOP = 0, 1  # the first two tokens of a translator's vocabularies


class Encoded(Protocol):
    """A batch as 0/1 arrays of (steps, rows, width), padded at the end with steps that have no target."""

    @property
    def facts(self) -> np.ndarray: ...

    @property
    def targets(self) -> np.ndarray: ...


class Encoding(Protocol):
    """How a language model reads sequences. A dataclass, whose fields are stored with the weights."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    kind: ClassVar[str]

    def length(self, terms: Terms) -> int:
        """The number of steps that a row takes."""

    def encode(self, rows: Sequence[Terms], steps: int = 0) -> Encoded: ...


@dataclass(frozen=True)
class Size:
    embedding: int
    units: int
    dropout: float


@dataclass(frozen=True)
class TransformerSize:
    width: int
    heads: int
    feed_forward: int
    encoder_layers: int
    decoder_layers: int
    dropout: float = 0


@dataclass(frozen=True)
class LstmSize:
    units: int
    layers: int
    dropout: float


def size_of(fields: dict[str, Any]) -> TransformerSize | LstmSize:
    """The size of a translator, as a checkpoint describes it."""
    return LstmSize(**fields) if "units" in fields else TransformerSize(**fields)


@dataclass(frozen=True)
class Schedule:
    """The rate warms up, holds, and falls to zero as the minutes or the epochs run out, whichever is first."""

    minutes: float
    epochs: float
    batch_tokens: int
    learning_rate: float
    weight_decay: float = 0.02
    gradient_norm: float = 1.0
    warmup_steps: int = 100
    decay_share: float = 0.6
    reports: int = 20
    seed: int = 0
    optimizer: Literal["adamw", "muon"] = "adamw"

    def rate(self, step: int, done: float) -> float:
        return self.learning_rate * min((step + 1) / self.warmup_steps, 1, (1 - done) / self.decay_share)

    def toy(self) -> Schedule:
        return replace(self, epochs=2, batch_tokens=1024, learning_rate=0.01, warmup_steps=5, reports=2)

    def reseeded(self, seed: int) -> Schedule:
        return replace(self, seed=seed)
