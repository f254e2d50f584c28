"""What both architectures of a translator are made of, and what training and decoding ask of them.

Tokens are (rows, steps), padded at the end. A source may have several tokens a step, as (rows, steps, fields).
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from nextterm.neural.engine import Engine, Tensor
from nextterm.neural.recipe import PAD

HIDDEN = -1e9  # added to the score of a key that a query may not see


def is_real(source: Tensor) -> Tensor:
    return (source[:, :, 0] if len(source.shape) == 3 else source) != PAD


def hiding(engine: Engine, unseen: Tensor) -> Tensor:
    return engine.ops.cast(unseen, "float32") * HIDDEN


def padding_of(engine: Engine, source: Tensor) -> Tensor:
    """For scores of the shape (rows, heads, queries, steps)."""
    return hiding(engine, ~is_real(source))[:, None, None, :]


class Embedding:
    """Gives (rows * steps, width)."""

    def __init__(self, engine: Engine, tokens: int, longest: int, width: int) -> None:
        self.engine, self.width = engine, width
        # Kept in float32, as a frequent token's gradient is a sum of thousands of terms.
        self.tokens = engine.weight("token_embedding", (tokens, width), 0.5 * width**-0.5, precise=True)
        self.places = engine.weight("place_embedding", (longest, width), 0.5 * width**-0.5, precise=True)

    def __call__(self, tokens: Tensor, places: Tensor) -> Tensor:
        ops, scale = self.engine.ops, self.width**0.5
        found = ops.take(self.tokens * scale, tokens, axis=0)
        if len(tokens.shape) == 3:
            found = ops.sum(found, axis=2) / 2
        summed = found + ops.take(self.places * scale, places, axis=0)
        return ops.cast(ops.reshape(summed, (-1, self.width)), self.engine.dtype)


class Seq2Seq(ABC):
    engine: Engine
    target_tokens: int
    longest: int  # tokens in a source or a target

    @abstractmethod
    def encode(self, source: Tensor) -> Any:
        """The memories that every step reads."""

    @abstractmethod
    def logits(self, inputs: Tensor) -> Tensor:
        """From a source, and a target that begins with a padding token, the flat logits of each next token."""

    @abstractmethod
    def first_cache(self, memories: Any) -> tuple[np.ndarray, ...]:
        """Of each row's empty hypothesis."""

    @abstractmethod
    def step(
        self, source: Tensor, memories: Tensor, seating: Tensor, tokens: Tensor, cache: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """The logits of what follows each hypothesis's last token, and the cache after that token.

        `seating` is the hypothesis in each of a row's seats, and the seat of each hypothesis. A row's
        hypotheses read its source as one set of queries, so a wide beam never copies the memories.
        """

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor:
        """The cross-entropy of a token that is not padding."""
        ops = self.engine.ops
        right = ops.reshape(targets, (-1,))
        real = ops.cast(right != PAD, "float32")
        losses = ops.sparse_categorical_crossentropy(right, logits, from_logits=True)
        return ops.sum(real * losses) / ops.sum(real)
