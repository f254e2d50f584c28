"""The layers that the networks share. Activations are flat where they can be, so that a product is a plain one."""

import numpy as np

from nextterm.neural.engine import Engine, Start, Tensor


class Dense:
    """Maps (rows, inputs) to (rows, units)."""

    def __init__(
        self,
        engine: Engine,
        inputs: int,
        units: int,
        start: Start = "glorot_uniform",
        biased: bool = False,
        name: str = "dense",
    ) -> None:
        self.ops = engine.ops
        self.kernel = engine.weight(name, (inputs, units), start)
        self.bias = engine.weight("bias", (units,), "zeros") if biased else None

    def __call__(self, flat: Tensor) -> Tensor:
        product = self.ops.matmul(flat, self.kernel)
        return product if self.bias is None else product + self.bias


class LayerNorm:
    def __init__(self, engine: Engine, width: int) -> None:
        self.engine = engine
        self.gain = engine.weight("gain", (width,), "ones", precise=True)
        self.bias = engine.weight("bias", (width,), "zeros", precise=True)

    def __call__(self, flat: Tensor) -> Tensor:
        ops = self.engine.ops
        flat = ops.cast(flat, "float32")
        centred = flat - ops.mean(flat, axis=-1, keepdims=True)
        return ops.cast(normalised(self.engine, centred, 1e-3) * self.gain + self.bias, self.engine.dtype)


def normalised(engine: Engine, flat: Tensor, floor: float = 1e-6) -> Tensor:
    """Scaled to a mean square of 1."""
    return flat * engine.ops.rsqrt(engine.ops.mean(flat * flat, axis=-1, keepdims=True) + floor)


def _projected(engine: Engine, inputs: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    """The input's share of a recurrent layer's gates, for all steps in one product."""
    ops = engine.ops
    flat = ops.matmul(ops.reshape(inputs, (-1, inputs.shape[-1])), kernel)
    flat += bias
    return ops.reshape(flat, (-1, ops.shape(inputs)[1], kernel.shape[1]))


class Gru:
    """Maps inputs (steps, rows, width) and a state (rows, units) to the state after every step."""

    def __init__(self, engine: Engine, inputs: int, units: int) -> None:
        self.engine = engine
        self.kernel = engine.weight("kernel", (inputs, 3 * units))
        self.recurrent = engine.weight("recurrent", (units, 3 * units))
        self.bias = engine.weight("bias", (2, 3 * units), "zeros")

    def __call__(self, inputs: Tensor, state: Tensor) -> Tensor:
        projected = _projected(self.engine, inputs, self.kernel, self.bias[0])
        # Slicing reads a variable here; a custom gradient must see plain tensors.
        return self.engine.gru(projected, state, self.recurrent[:], self.bias[1])


class Lstm:
    """With the weights of `keras.layers.LSTM`. A state is the output and the cell, each (rows, units)."""

    def __init__(self, engine: Engine, inputs: int, units: int) -> None:
        self.engine = engine
        self.kernel = engine.weight("kernel", (inputs, 4 * units))
        self.recurrent = engine.weight("recurrent", (units, 4 * units), "orthogonal")
        # The gate that keeps the cell starts out open.
        self.bias = engine.weight("bias", (4 * units,), np.repeat([0.0, 1.0, 0.0, 0.0], units))

    def __call__(
        self, inputs: Tensor, state: Tensor, real: Tensor = None, reverse: bool = False
    ) -> tuple[Tensor, Tensor]:
        """The outputs (steps, rows, units) and the last state. A step that is not `real` changes nothing."""
        ops = self.engine.ops
        projected, recurrent = _projected(self.engine, inputs, self.kernel, self.bias), self.recurrent[:]

        def step(before: Tensor, at: Tensor) -> tuple[Tensor, Tensor]:
            gates = projected[at] + ops.matmul(before[0], recurrent)
            write, keep, fresh, show = ops.split(gates, 4, axis=-1)
            cell = ops.sigmoid(keep) * before[1] + ops.sigmoid(write) * ops.tanh(fresh)
            after = (ops.sigmoid(show) * ops.tanh(cell), cell)
            if real is not None:
                after = tuple(ops.where(real[at][:, None], *either) for either in zip(after, before))
            return after, after

        state, (outputs, _) = ops.scan(step, tuple(state), ops.arange(ops.shape(inputs)[0]), reverse=reverse)
        return outputs, state
