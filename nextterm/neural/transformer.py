"""An encoder-decoder Transformer, with the norm before each sublayer and no biases.

Activations are flat, (rows * steps, width), so that each dense layer is one plain product.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from nextterm.neural.engine import Engine, Tensor
from nextterm.neural.layers import Dense, normalised
from nextterm.neural.recipe import TransformerSize
from nextterm.neural.seq2seq import Embedding, Seq2Seq, hiding, padding_of

Attend = Callable[[Tensor], Tensor]

# Keras takes a softmax of one score for a mistake, but the first token has only itself to attend to.
warnings.filterwarnings("ignore", "You are using a softmax over axis")


class Block:
    """Attention to its own side, then in the decoder to the source, then a feed-forward layer."""

    def __init__(self, engine: Engine, size: TransformerSize, decodes: bool) -> None:
        self.engine, width = engine, size.width
        self.own, self.own_out = Dense(engine, width, 3 * width), Dense(engine, width, width, "zeros")
        self.widen = Dense(engine, width, size.feed_forward)
        self.narrow = Dense(engine, size.feed_forward, width, "zeros")
        if decodes:
            self.query, self.memory = Dense(engine, width, width), Dense(engine, width, 2 * width)
            self.source_out = Dense(engine, width, width, "zeros")

    def __call__(self, flat: Tensor, to_own: Attend, to_source: Attend | None = None) -> Tensor:
        """`to_own` is given queries, keys and values side by side; `to_source` is given queries."""

        def added(flat: Tensor, into: Dense, between: Attend, out: Dense) -> Tensor:
            # The norm has no gain of its own: the dense layer that follows can learn one.
            return flat + self.engine.dropout(out(between(into(normalised(self.engine, flat)))))

        flat = added(flat, self.own, to_own, self.own_out)
        if to_source:
            flat = added(flat, self.query, to_source, self.source_out)
        return added(flat, self.widen, self.engine.ops.relu, self.narrow)


class Transformer(Seq2Seq):
    def __init__(
        self, engine: Engine, size: TransformerSize, source_tokens: int, target_tokens: int, longest: int
    ) -> None:
        self.engine, self.ops, self.size = engine, engine.ops, size
        self.target_tokens, self.longest = target_tokens, longest
        self.source_embedding = Embedding(engine, source_tokens, longest, size.width)
        self.target_embedding = Embedding(engine, target_tokens, longest, size.width)
        self.encoder = [Block(engine, size, decodes=False) for _ in range(size.encoder_layers)]
        self.decoder = [Block(engine, size, decodes=True) for _ in range(size.decoder_layers)]
        self.head = Dense(engine, size.width, target_tokens, "zeros", name="head")

    def _heads(self, flat: Tensor, rows: Tensor, parts: int) -> list[Tensor]:
        """Each of the `parts` that lie side by side, as (rows, heads, steps, width of a head)."""
        ops, heads, width = self.ops, self.size.heads, self.size.width
        split = ops.reshape(flat, (rows, -1, parts * heads, width // heads))
        return list(ops.split(ops.transpose(split, (0, 2, 1, 3)), parts, axis=1))

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, hidden: Tensor) -> Tensor:
        ops = self.ops
        scores = ops.cast(ops.matmul(queries, ops.swapaxes(keys, 2, 3)), "float32")
        shares = ops.softmax(scores * (self.size.heads / self.size.width) ** 0.5 + hidden)
        mixed = ops.matmul(ops.cast(shares, self.engine.dtype), values)
        return ops.reshape(ops.transpose(mixed, (0, 2, 1, 3)), (-1, self.size.width))

    def _attending(self, rows: Tensor, hidden: Tensor) -> Attend:
        def to_own(projected: Tensor) -> Tensor:
            queries, keys, values = self._heads(projected, rows, 3)
            return self._attend(queries, keys, values, hidden)

        return to_own

    def _decoded(self, flat: Tensor, to_own: Attend, to_source: Attend) -> Tensor:
        for block in self.decoder:
            flat = block(flat, to_own, to_source)
        return self.head(normalised(self.engine, flat))

    def encode(self, source: Tensor) -> list[list[Tensor]]:
        """The keys and the values of the source, for each block of the decoder."""
        rows, steps = self.ops.shape(source)[:2]
        to_own = self._attending(rows, padding_of(self.engine, source))
        flat = self.source_embedding(source, self.ops.arange(steps))
        for block in self.encoder:
            flat = block(flat, to_own)
        flat = normalised(self.engine, flat)
        return [self._heads(block.memory(flat), rows, 2) for block in self.decoder]

    def first_cache(self, memories: Any) -> tuple[np.ndarray, ...]:
        return (memories[0][0][:, :, :0],) * 2 * len(self.decoder)

    def logits(self, inputs: Tensor) -> Tensor:
        source, target = inputs
        (rows, steps), padding = self.ops.shape(target), padding_of(self.engine, source)
        places, memories = self.ops.arange(steps), iter(self.encode(source))
        to_own = self._attending(rows, hiding(self.engine, places[:, None] < places))

        def to_source(queries: Tensor) -> Tensor:
            keys, values = next(memories)
            return self._attend(self._heads(queries, rows, 1)[0], keys, values, padding)

        return self._decoded(self.target_embedding(target, places), to_own, to_source)

    def step(
        self, source: Tensor, memories: Tensor, seating: Tensor, tokens: Tensor, cache: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """`cache` holds the keys, then the values, of each block in turn."""
        (seated, seats), padding = seating, padding_of(self.engine, source)
        unread, earlier, longer = iter(memories), iter(cache), []

        def to_own(projected: Tensor) -> Tensor:
            queries, *latest = self._heads(projected, len(tokens), 3)
            keys, values = (np.concatenate([next(earlier), each], axis=2) for each in latest)
            longer.extend([keys, values])
            return self._attend(queries, keys, values, 0.0)

        def to_source(queries: Tensor) -> Tensor:
            keys, values = next(unread)
            return self._attend(self._heads(queries[seated], len(source), 1)[0], keys, values, padding)[seats]

        return self._decoded(self.target_embedding(tokens, cache[0].shape[2]), to_own, to_source), longer
