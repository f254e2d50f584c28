"""A network as a Keras model, with new weights."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from nextterm.neural import gru
from nextterm.neural.backend import keras, ops
from nextterm.neural.engine import Engine, Start, Tensor


class Network(Protocol):
    def logits(self, inputs: Tensor) -> Tensor: ...

    def loss(self, logits: Tensor, targets: Tensor) -> Tensor: ...


@ops.custom_gradient
def _gru(projected: Tensor, start: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    states, gradients = gru.forward(ops, projected, start, kernel, bias)
    return states, lambda *args, upstream=None: gradients(args[-1] if upstream is None else upstream)


class Learning:
    """The engine that keeps its weights in a Keras model."""

    def __init__(self, model: Trainable, dropout: float) -> None:
        self.ops, self.dtype = ops, model.compute_dtype
        self.model, self.rate, self.training = model, dropout, False

    def weight(
        self, name: str, shape: tuple[int, ...], start: Start = "glorot_uniform", precise: bool = False
    ) -> Tensor:
        if isinstance(start, float):
            start = keras.initializers.RandomNormal(stddev=start)
        elif isinstance(start, np.ndarray):
            start = keras.initializers.Constant(start.tolist())
        # Muon tells weights apart by name.
        return self.model.add_weight(
            shape, start, autocast=not precise, name=f"{name}{len(self.model.weights)}"
        )

    def dropout(self, values: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return values
        return keras.random.dropout(values, self.rate, seed=self.model.chance)

    def gru(self, projected: Tensor, start: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        return _gru(projected, start, kernel, bias)


class Trainable(keras.Model):
    def __init__(self, build: Callable[[Engine], Network], dropout: float, dtype: str = "float32") -> None:
        super().__init__(dtype=dtype)
        self.chance = keras.random.SeedGenerator() if dropout else None
        self.engine = Learning(self, dropout)
        self.network = build(self.engine)
        self.built = True

    def call(self, inputs: Tensor, training: bool = False) -> Tensor:
        self.engine.training = training
        return self.network.logits(inputs)

    def compute_loss(self, x: Any = None, y: Any = None, y_pred: Any = None, *_: Any, **__: Any) -> Tensor:
        return self.network.loss(ops.cast(y_pred, "float32"), y)
