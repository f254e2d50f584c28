"""An encoder-decoder Transformer, with the norm before each sublayer and no biases.

Activations are flat, (rows * steps, width), so that each dense layer is one plain product.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from nextterm.neural.backend import layers, ops
from nextterm.neural.gru import Tensor
from nextterm.neural.recipe import TransformerSize
from nextterm.neural.seq2seq import HIDDEN, Embedding, Seq2Seq, padding_of

Attend = Callable[[Tensor], Tensor]

# Keras takes a softmax of one score for a mistake, but the first token has only itself to attend to.
warnings.filterwarnings("ignore", "You are using a softmax over axis")


def _dense(units: int, **options: Any) -> layers.Dense:
    return layers.Dense(units, use_bias=False, **options)


def _normalised(flat: Tensor) -> Tensor:
    """With no gain of its own: the dense layer that follows can learn one."""
    return flat * ops.rsqrt(ops.mean(flat * flat, axis=-1, keepdims=True) + 1e-6)


class Block(layers.Layer):
    """Attention to its own side, then in the decoder to the source, then a feed-forward layer."""

    def __init__(self, size: TransformerSize, decodes: bool) -> None:
        super().__init__()
        self.own, self.own_out = _dense(3 * size.width), _dense(size.width, kernel_initializer="zeros")
        self.widen = _dense(size.feed_forward, activation="relu")
        self.narrow = _dense(size.width, kernel_initializer="zeros")
        self.dropout = layers.Dropout(size.dropout)
        if decodes:
            self.query, self.memory = _dense(size.width), _dense(2 * size.width)
            self.source_out = _dense(size.width, kernel_initializer="zeros")
        self.built = True

    def run(self, flat: Tensor, to_own: Attend, to_source: Attend | None, training: bool) -> Tensor:
        """`to_own` is given queries, keys and values side by side; `to_source` is given queries."""
        flat += self.dropout(self.own_out(to_own(self.own(_normalised(flat)))), training=training)
        if to_source:
            flat += self.dropout(self.source_out(to_source(self.query(_normalised(flat)))), training=training)
        return flat + self.dropout(self.narrow(self.widen(_normalised(flat))), training=training)


class Transformer(Seq2Seq):
    def __init__(self, size: TransformerSize, source_tokens: int, target_tokens: int, longest: int) -> None:
        super().__init__()
        self.size, self.longest = size, longest
        self.source_embedding = Embedding(source_tokens, longest, size.width)
        self.target_embedding = Embedding(target_tokens, longest, size.width)
        self.encoder = [Block(size, decodes=False) for _ in range(size.encoder_layers)]
        self.decoder = [Block(size, decodes=True) for _ in range(size.decoder_layers)]
        self.head = _dense(target_tokens, kernel_initializer="zeros", name="head")
        self.built = True
        self((ops.ones((1, 1), "int32"),) * 2)

    def _heads(self, flat: Tensor, rows: Tensor, parts: int) -> list[Tensor]:
        """Each of the `parts` that lie side by side, as (rows, heads, steps, width of a head)."""
        heads, width = self.size.heads, self.size.width
        split = ops.reshape(flat, (rows, -1, parts * heads, width // heads))
        return list(ops.split(ops.transpose(split, (0, 2, 1, 3)), parts, axis=1))

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, hidden: Tensor) -> Tensor:
        scores = ops.cast(ops.matmul(queries, ops.swapaxes(keys, 2, 3)), "float32")
        shares = ops.softmax(scores * (self.size.heads / self.size.width) ** 0.5 + hidden)
        mixed = ops.matmul(ops.cast(shares, values.dtype), values)
        return ops.reshape(ops.transpose(mixed, (0, 2, 1, 3)), (-1, self.size.width))

    def encode(self, source: Tensor, training: bool = False) -> list[list[Tensor]]:
        """The keys and the values of the source, for each block of the decoder."""
        (rows, steps), padding = ops.shape(source)[:2], padding_of(source)

        def to_own(projected: Tensor) -> Tensor:
            queries, keys, values = self._heads(projected, rows, 3)
            return self._attend(queries, keys, values, padding)

        flat = self.source_embedding(source, ops.arange(steps))
        for block in self.encoder:
            flat = block.run(flat, to_own, None, training)
        flat = _normalised(flat)
        return [self._heads(block.memory(flat), rows, 2) for block in self.decoder]

    def first_cache(self, memories: Any) -> tuple[np.ndarray, ...]:
        return (memories[0][0][:, :, :0],) * 2 * len(self.decoder)

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        source, target = inputs
        (rows, steps), padding = ops.shape(target), padding_of(source)
        places, memories = ops.arange(steps), iter(self.encode(source, training))
        future = ops.where(places[:, None] < places, HIDDEN, 0.0)

        def to_own(projected: Tensor) -> Tensor:
            queries, keys, values = self._heads(projected, rows, 3)
            return self._attend(queries, keys, values, future)

        def to_source(queries: Tensor) -> Tensor:
            keys, values = next(memories)
            return self._attend(self._heads(queries, rows, 1)[0], keys, values, padding)

        flat = self.target_embedding(target, places)
        for block in self.decoder:
            flat = block.run(flat, to_own, to_source, training)
        return self.head(_normalised(flat))

    def step(
        self, source: Tensor, memories: Tensor, seating: Tensor, tokens: Tensor, cache: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """`cache` holds the keys, then the values, of each block in turn."""
        (seated, seats), padding = seating, padding_of(source)
        unread, earlier, longer = iter(memories), iter(cache), []

        def to_own(projected: Tensor) -> Tensor:
            queries, *latest = self._heads(projected, ops.shape(tokens)[0], 3)
            keys, values = (ops.concatenate([next(earlier), each], axis=2) for each in latest)
            longer.extend([keys, values])
            return self._attend(queries, keys, values, 0.0)

        def to_source(queries: Tensor) -> Tensor:
            keys, values = next(unread)
            by_row = self._heads(ops.take(queries, seated, axis=0), ops.shape(source)[0], 1)[0]
            return ops.take(self._attend(by_row, keys, values, padding), seats, axis=0)

        flat = self.target_embedding(tokens, ops.convert_to_tensor(ops.shape(cache[0])[2]))
        for block in self.decoder:
            flat = block.run(flat, to_own, to_source, training=False)
        return ops.log_softmax(self.head(_normalised(flat))), longer
