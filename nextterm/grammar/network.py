"""The GRU behind RnnWalker. It is small enough to learn on NumPy."""

import numpy as np

from nextterm.neural import gru, numpy_ops
from nextterm.neural.adam import Adam

CLOSED = -1e4  # added to the logit of a choice that is not open


class Policy:
    """Gives logits for a choice from the choices before it and the slot of the grammar that it fills."""

    def __init__(
        self, tokens: int, slots: int, units: int, learning_rate: float, chance: np.random.Generator
    ) -> None:
        """At first all open choices are equally likely."""
        self.units, self.learning_rate = units, learning_rate
        shapes = [(tokens + 1, units), (slots, units), (units, 3 * units), (units, 3 * units), (2, 3 * units)]
        self.weights = [chance.normal(0, units**-0.5, shape).astype(np.float32) for shape in shapes]
        self.weights += [np.zeros((2 * units, tokens), np.float32), np.zeros(tokens, np.float32)]
        self._tokens, self._slots, self._kernel, self._recurrent, self._bias, *self._head = self.weights
        self._optimizer = Adam(self.weights, forgetting=0.001, floor=1e-7)

    def _embedded(self, previous: np.ndarray, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        inputs = self._tokens[previous] + self._slots[slots]
        return inputs, inputs @ self._kernel + self._bias[0]

    def _logits(self, states: np.ndarray, slots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # The slot also goes round the GRU, so that what suits a slot anywhere is learnt in a few steps.
        features = np.concatenate([states, self._slots[slots]], axis=-1)
        return features @ self._head[0] + self._head[1], features

    def step(
        self, previous: np.ndarray, slots: np.ndarray, state: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Logits (batch, tokens) and the next state (batch, units)."""
        state = gru.step(
            numpy_ops, self._embedded(previous, slots)[1], state, self._recurrent, self._bias[1]
        )[0]
        return self._logits(state, slots)[0], state

    def gradients(self, previous: np.ndarray, slots: np.ndarray, targets: np.ndarray) -> list[np.ndarray]:
        """Of the mean cross-entropy. `targets` (time, batch, tokens) are zero on closed choices and padding."""
        inputs, projected = self._embedded(previous, slots)
        start = np.zeros_like(inputs[0])
        states, backward = gru.forward(numpy_ops, projected, start, self._recurrent, self._bias[1])
        logits, features = self._logits(states, slots)
        shares = numpy_ops.softmax(np.where(targets == 0, logits + CLOSED, logits))
        d_logits = (shares * targets.sum(axis=-1, keepdims=True) - targets) / previous.size
        d_states, d_places = np.split(d_logits @ self._head[0].T, 2, axis=-1)
        d_projected, _, d_recurrent, d_bias = backward(d_states)
        d_inputs = d_projected @ self._kernel.T
        d_tokens, d_slots = np.zeros_like(self._tokens), np.zeros_like(self._slots)
        np.add.at(d_tokens, previous, d_inputs)
        np.add.at(d_slots, slots, d_inputs + d_places)
        steps = (0, 1)
        return [
            d_tokens,
            d_slots,
            np.tensordot(inputs, d_projected, (steps, steps)),
            d_recurrent,
            np.stack([d_projected.sum(steps), d_bias]),
            np.tensordot(features, d_logits, (steps, steps)),
            d_logits.sum(steps),
        ]

    def train(self, previous: np.ndarray, slots: np.ndarray, targets: np.ndarray) -> None:
        # The mean of the gradients starts from zero, which this makes up for.
        rate = self.learning_rate / (1 - 0.9 ** (self._optimizer.steps + 1))
        self._optimizer.step(self.gradients(previous, slots, targets), rate)
