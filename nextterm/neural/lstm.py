"""The original translator: a bidirectional LSTM encoder, and an LSTM decoder with scaled Luong attention.

The decoder is not fed its last attention vector, so that training runs each layer over all steps at once.
"""

from typing import Any

import numpy as np

from nextterm.neural.engine import Engine, Tensor
from nextterm.neural.layers import Dense, Lstm
from nextterm.neural.recipe import LstmSize
from nextterm.neural.seq2seq import Embedding, Seq2Seq, is_real, padding_of


class LuongLstm(Seq2Seq):
    def __init__(
        self, engine: Engine, size: LstmSize, source_tokens: int, target_tokens: int, longest: int
    ) -> None:
        self.engine, self.ops, self.units = engine, engine.ops, (units := size.units)
        self.target_tokens, self.longest = target_tokens, longest
        self.scale = engine.weight("scale", (1,), "ones")
        # An LSTM knows its place, so all steps share one.
        self.source_embedding = Embedding(engine, source_tokens, 1, units)
        self.target_embedding = Embedding(engine, target_tokens, 1, units)
        self.encoder = [[Lstm(engine, units, units // 2) for _ in range(2)] for _ in range(size.layers)]
        self.decoder = [Lstm(engine, units, units) for _ in range(size.layers)]
        self.keys, self.combine = Dense(engine, units, units), Dense(engine, 2 * units, units)
        self.head = Dense(engine, units, target_tokens, name="head")

    def _embedded(self, embedding: Embedding, tokens: Tensor) -> Tensor:
        """As (steps, rows, units), which the LSTMs read."""
        flat = embedding(self.ops.swapaxes(tokens, 0, 1), self.ops.zeros((1,), "int32"))
        return self._in_rows(flat, self.ops.shape(tokens)[1])

    def _in_rows(self, flat: Tensor, rows: Tensor) -> Tensor:
        return self.ops.reshape(flat, (rows, -1, self.units))

    def _flat(self, outputs: Tensor) -> Tensor:
        """One row's steps after another's."""
        return self.ops.reshape(self.ops.swapaxes(outputs, 0, 1), (-1, self.units))

    def encode(self, source: Tensor) -> list[Tensor]:
        """The keys, the values, and then the output and the cell with which each layer of the decoder starts."""
        ops, rows = self.ops, self.ops.shape(source)[0]
        outputs, real = self._embedded(self.source_embedding, source), ops.transpose(is_real(source))
        start, states = [ops.zeros((rows, self.units // 2), self.engine.dtype)] * 2, []
        for forward, backward in self.encoder:
            inputs = self.engine.dropout(outputs)
            halves, ends = zip(forward(inputs, start, real), backward(inputs, start, real, reverse=True))
            outputs = ops.concatenate(halves, axis=2)
            states += [ops.concatenate(parts, axis=1) for parts in zip(*ends)]
        flat = self._flat(outputs)
        return [self._in_rows(self.keys(flat) * self.scale, rows), self._in_rows(flat, rows), *states]

    def first_cache(self, memories: Any) -> tuple[np.ndarray, ...]:
        return tuple(memories[2:])

    def _decoded(self, target: Tensor, states: Tensor) -> tuple[Tensor, list[Tensor]]:
        outputs, after = self._embedded(self.target_embedding, target), []
        for at, layer in enumerate(self.decoder):
            outputs, state = layer(self.engine.dropout(outputs), states[2 * at : 2 * at + 2])
            after += state
        return self._flat(outputs), after

    def _context(self, flat: Tensor, source: Tensor, memories: Tensor) -> Tensor:
        ops, queries = self.ops, self._in_rows(flat, self.ops.shape(source)[0])
        scores = ops.cast(ops.matmul(queries, ops.swapaxes(memories[0], 1, 2)), "float32")
        shares = ops.cast(ops.softmax(scores + padding_of(self.engine, source)[:, 0]), self.engine.dtype)
        return ops.reshape(ops.matmul(shares, memories[1]), (-1, self.units))

    def _logits(self, flat: Tensor, context: Tensor) -> Tensor:
        return self.head(self.ops.tanh(self.combine(self.ops.concatenate([flat, context], axis=1))))

    def logits(self, inputs: Tensor) -> Tensor:
        source, target = inputs
        memories = self.encode(source)
        flat, _ = self._decoded(target, memories[2:])
        return self._logits(flat, self._context(flat, source, memories))

    def step(
        self, source: Tensor, memories: Tensor, seating: Tensor, tokens: Tensor, cache: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        (seated, seats), (flat, after) = seating, self._decoded(tokens[:, None], cache)
        return self._logits(flat, self._context(flat[seated], source, memories)[seats]), after
