"""What a network is written on, so that one forward pass serves training and prediction.

An engine supplies the weights and the operations. `Stored` runs a checkpoint on NumPy, and `trainable.Learning`
runs new weights on Keras. A checkpoint holds the weights in the order in which a network asks for them.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, Protocol

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.neural import gru, numpy_ops
from nextterm.neural.weights import misfit, stored_weights

Tensor = Any
Start = str | float | np.ndarray  # the name of a Keras initialiser, the spread of a normal one, or the values


class Engine(Protocol):
    ops: Any  # `keras.ops`, or its like
    dtype: str  # of activations

    def weight(
        self, name: str, shape: tuple[int, ...], start: Start = "glorot_uniform", precise: bool = False
    ) -> Tensor:
        """A `precise` weight stays in float32 where activations are narrower."""

    def dropout(self, values: Tensor) -> Tensor: ...

    def gru(self, projected: Tensor, start: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        """The state after each step."""


class Stored:
    """Use it in a `with` block to build a network, which must take every weight of the checkpoint."""

    ops: Any = numpy_ops
    dtype = "float32"

    def __init__(self, checkpoint: Checkpoint, path: Path) -> None:
        self._unused, self._path = stored_weights(checkpoint), path

    def __enter__(self) -> Stored:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._unused and not error:
            raise misfit(self._path)

    def weight(self, name: str, shape: tuple[int, ...], start: Start = "", precise: bool = False) -> Tensor:
        if not self._unused or self._unused[0].shape != shape:
            raise misfit(self._path)
        return self._unused.pop(0)

    def dropout(self, values: Tensor) -> Tensor:
        return values

    def gru(self, projected: Tensor, start: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
        # `gru.forward` would also keep the gates, which only a gradient needs.
        states, state = np.empty((len(projected), *start.shape), np.float32), start
        for at, inputs in enumerate(projected):
            states[at] = state = gru.step(numpy_ops, inputs, state, kernel, bias)[0]
        return states
