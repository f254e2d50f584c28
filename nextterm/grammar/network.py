"""The GRU behind RnnWalker. Importing this module imports Keras."""

import numpy as np

from nextterm.neural.backend import keras, layers, ops

CLOSED = -1e4  # added to the logit of a choice that is not open


class Policy:
    """Gives logits for a choice from the choices before it and the slot of the grammar that it fills."""

    def __init__(self, tokens: int, slots: int, units: int, learning_rate: float) -> None:
        self.units = units
        token_vectors = layers.Embedding(tokens + 1, units)
        slot_vectors = layers.Embedding(slots, units)
        gru = layers.GRU(units, return_sequences=True, use_cudnn=False)
        self._head = layers.Dense(tokens)

        previous, slot = (keras.Input((None,), dtype="int32") for _ in range(2))
        closed = keras.Input((None, tokens))
        place = slot_vectors(slot)
        # The slot also goes round the GRU, so that what suits a slot anywhere is learnt in a few steps.
        logits = self._head(ops.concatenate([gru(token_vectors(previous) + place), place], axis=-1))
        self._whole = keras.Model([previous, slot, closed], logits + CLOSED * closed)
        loss = keras.losses.CategoricalCrossentropy(from_logits=True)
        self._whole.compile(keras.optimizers.Adam(learning_rate), loss, jit_compile=False)
        self._whole.optimizer.build(self._whole.trainable_variables)
        self._new_optimizer = [variable.numpy() for variable in self._whole.optimizer.variables]

        previous, slot = (keras.Input((), dtype="int32") for _ in range(2))
        state = keras.Input((units,))
        place = slot_vectors(slot)
        after, _ = gru.cell(token_vectors(previous) + place, [state])
        logits = self._head(ops.concatenate([after, place], axis=-1))
        self._step = keras.Model([previous, slot, state], [logits, after])
        self._step.jit_compile = False

    def reset(self, chance: np.random.Generator) -> None:
        """Draws new weights, with which all open choices are equally likely."""
        shapes = [tuple(weight.shape) for weight in self._whole.weights]
        self._whole.set_weights([chance.normal(0, self.units**-0.5, shape) for shape in shapes])
        self._head.set_weights([np.zeros(weight.shape) for weight in self._head.weights])
        self._whole.optimizer.set_weights(self._new_optimizer)

    def step(self, previous: np.ndarray, slots: np.ndarray, state: np.ndarray) -> list[np.ndarray]:
        """Logits (batch, tokens) and the next state (batch, units)."""
        return self._step.predict_on_batch([previous, slots, state])

    def train(self, previous: np.ndarray, slots: np.ndarray, targets: np.ndarray) -> None:
        """One step towards `targets` (batch, time, tokens), which are zero on closed choices and padding."""
        self._whole.train_on_batch([previous, slots, (targets == 0).astype(np.float32)], targets)
