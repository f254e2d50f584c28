"""What both architectures of a translator are made of, and what training and decoding ask of them.

Tokens are (rows, steps), padded at the end. A source may have several tokens a step, as (rows, steps, fields).
"""

from typing import Any

import numpy as np

from nextterm.neural.backend import keras, layers, ops
from nextterm.neural.gru import Tensor
from nextterm.neural.recipe import PAD

HIDDEN = -1e9  # added to the score of a key that a query may not see


def is_real(source: Tensor) -> Tensor:
    return (source[:, :, 0] if len(source.shape) == 3 else source) != PAD


def padding_of(source: Tensor) -> Tensor:
    """For scores of the shape (rows, heads, queries, steps)."""
    return ops.where(is_real(source), 0.0, HIDDEN)[:, None, None, :]


class Embedding(layers.Layer):
    """Gives (rows * steps, width)."""

    def __init__(self, tokens: int, longest: int, width: int) -> None:
        super().__init__()
        self.width = width
        # Kept in float32, as a frequent token's gradient is a sum of thousands of terms.
        small = keras.initializers.RandomNormal(stddev=0.5 * width**-0.5)
        self.tokens = self.add_weight((tokens, width), small, autocast=False, name="token_embedding")
        self.places = self.add_weight((longest, width), small, autocast=False, name="place_embedding")
        self.built = True

    def call(self, tokens: Tensor, places: Tensor) -> Tensor:
        scale = self.width**0.5
        found = ops.take(self.tokens * scale, tokens, axis=0)
        if len(tokens.shape) == 3:
            found = ops.sum(found, axis=2) / 2
        summed = found + ops.take(self.places * scale, places, axis=0)
        return ops.cast(ops.reshape(summed, (-1, self.width)), self.compute_dtype)


class Seq2Seq(keras.Model):
    """Maps a source, and a target that begins with a padding token, to the flat logits of each next token."""

    longest: int  # tokens in a source or a target

    def encode(self, source: Tensor, training: bool = False) -> Any:
        """The memories that every step reads."""
        raise NotImplementedError

    def first_cache(self, memories: Any) -> tuple[np.ndarray, ...]:
        """Of each row's empty hypothesis."""
        raise NotImplementedError

    def step(
        self, source: Tensor, memories: Tensor, seating: Tensor, tokens: Tensor, cache: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """The log-probabilities of what follows each hypothesis's last token, and the cache after that token.

        `seating` is the hypothesis in each of a row's seats, and the seat of each hypothesis. A row's
        hypotheses read its source as one set of queries, so a wide beam never copies the memories.
        """
        raise NotImplementedError

    def compute_loss(self, x: Any = None, y: Any = None, y_pred: Any = None, *_: Any, **__: Any) -> Tensor:
        """The cross-entropy of a token that is not padding."""
        right = ops.reshape(y, (-1,))
        real = ops.cast(right != PAD, "float32")
        losses = ops.sparse_categorical_crossentropy(right, ops.cast(y_pred, "float32"), from_logits=True)
        return ops.sum(real * losses) / ops.sum(real)
