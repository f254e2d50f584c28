"""The original translator: a bidirectional LSTM encoder, and an LSTM decoder with scaled Luong attention.

The decoder is not fed its last attention vector, so that training runs each layer over all steps at once.
"""

import warnings
from typing import Any

import numpy as np

from nextterm.neural.backend import layers, ops
from nextterm.neural.gru import Tensor
from nextterm.neural.recipe import LstmSize
from nextterm.neural.seq2seq import Embedding, Seq2Seq, is_real, padding_of

# Keras warns that an LSTM does not pass its mask on. Here each one is given the mask.
warnings.filterwarnings("ignore", "Layer .* was passed an input with a mask")


class LuongLstm(Seq2Seq):
    def __init__(self, size: LstmSize, source_tokens: int, target_tokens: int, longest: int) -> None:
        super().__init__()
        self.size, self.longest, whole = size, longest, {"return_sequences": True, "return_state": True}
        # An LSTM knows its place, so all steps share one.
        self.source_embedding = Embedding(source_tokens, 1, size.units)
        self.target_embedding = Embedding(target_tokens, 1, size.units)
        self.encoder = [
            layers.Bidirectional(layers.LSTM(size.units // 2, **whole)) for _ in range(size.layers)
        ]
        self.decoder = [layers.LSTM(size.units, **whole) for _ in range(size.layers)]
        self.keys = layers.Dense(size.units, use_bias=False)
        self.scale = self.add_weight((1,), "ones", name="scale")
        self.combine = layers.Dense(size.units, "tanh", use_bias=False)
        self.dropout = layers.Dropout(size.dropout)
        self.head = layers.Dense(target_tokens, use_bias=False, name="head")
        self.built = True
        self((ops.ones((1, 2), "int32"),) * 2)

    def _embedded(self, embedding: Embedding, tokens: Tensor) -> Tensor:
        flat = embedding(tokens, ops.zeros((1,), "int32"))
        return ops.reshape(flat, (ops.shape(tokens)[0], -1, self.size.units))

    def encode(self, source: Tensor, training: bool = False) -> list[Tensor]:
        """The keys, the values, and then the output and the cell with which each layer of the decoder starts."""
        outputs, states = self._embedded(self.source_embedding, source), []
        for layer in self.encoder:
            outputs, *ends = layer(self.dropout(outputs, training=training), mask=is_real(source))
            states += [ops.concatenate(ends[at::2], axis=1) for at in (0, 1)]
        return [self.keys(outputs) * self.scale, outputs, *states]

    def first_cache(self, memories: Any) -> tuple[np.ndarray, ...]:
        return tuple(memories[2:])

    def _context(self, queries: Tensor, source: Tensor, memories: Tensor) -> Tensor:
        scores = ops.cast(ops.matmul(queries, ops.swapaxes(memories[0], 1, 2)), "float32")
        shares = ops.cast(ops.softmax(scores + padding_of(source)[:, 0]), queries.dtype)
        return ops.reshape(ops.matmul(shares, memories[1]), (-1, self.size.units))

    def _logits(self, flat: Tensor, context: Tensor) -> Tensor:
        return self.head(self.combine(ops.concatenate([flat, context], axis=1)))

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        source, target = inputs
        memories, outputs = self.encode(source, training), self._embedded(self.target_embedding, target)
        for at, layer in enumerate(self.decoder, 1):
            start = memories[2 * at : 2 * at + 2]
            outputs = layer(self.dropout(outputs, training=training), initial_state=start)[0]
        return self._logits(
            ops.reshape(outputs, (-1, self.size.units)), self._context(outputs, source, memories)
        )

    def step(
        self, source: Tensor, memories: Tensor, seating: Tensor, tokens: Tensor, cache: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        (seated, seats), after = seating, []
        flat = self._embedded(self.target_embedding, tokens)[:, 0]
        for at, layer in enumerate(self.decoder):
            flat, states = layer.cell(flat, cache[2 * at : 2 * at + 2])
            after += states
        by_row = ops.reshape(ops.take(flat, seated, axis=0), (ops.shape(source)[0], -1, self.size.units))
        context = ops.take(self._context(by_row, source, memories), seats, axis=0)
        return ops.log_softmax(self._logits(flat, context)), after
