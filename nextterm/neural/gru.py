"""A GRU layer for CPUs.

It computes what `keras.layers.GRU` does, from weights of the same layout. Keras's layer multiplies by the
input kernel, and adds up both kernels' gradients, at every step. Here those are three large products
outside the loop, which leaves one small product a step in each direction.
"""

from typing import Any

from nextterm.neural.backend import layers, ops

Tensor = Any


class GRU(layers.Layer):
    """Maps inputs (time, batch, features) and a state (batch, units) to the state after every step."""

    def __init__(self, units: int, **options: Any) -> None:
        super().__init__(**options)
        self.units = units

    def build(self, inputs_shape: tuple[int, ...]) -> None:
        width = 3 * self.units
        self.kernel = self.add_weight((inputs_shape[-1], width), "glorot_uniform", name="kernel")
        self.recurrent = self.add_weight((self.units, width), "glorot_uniform", name="recurrent")
        self.bias = self.add_weight((2, width), "zeros", name="bias")

    def compute_output_shape(self, inputs_shape: tuple[int, ...]) -> tuple[int, ...]:
        return (*inputs_shape[:2], self.units)

    def call(self, inputs: Tensor, state: Tensor) -> Tensor:
        flat = ops.matmul(ops.reshape(inputs, (-1, inputs.shape[-1])), self.kernel) + self.bias[0]
        projected = ops.reshape(flat, (-1, ops.shape(inputs)[1], 3 * self.units))
        # Slicing reads the variable here; a custom gradient must see plain tensors.
        return _recur(projected, state, self.recurrent[:], self.bias[1])


def _gates(projected: Tensor, recurred: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    input_keep, input_reset, input_fresh = ops.split(projected, 3, axis=-1)
    state_keep, state_reset, state_fresh = ops.split(recurred, 3, axis=-1)
    keep, reset = ops.sigmoid(input_keep + state_keep), ops.sigmoid(input_reset + state_reset)
    gated = reset * state_fresh
    return keep, reset, ops.tanh(input_fresh + gated), gated


@ops.custom_gradient
def _recur(projected: Tensor, start: Tensor, kernel: Tensor, bias: Tensor) -> Tensor:
    # `ops.scan` stacks only what it carries, so the gates ride along in the carry.
    def step(carry: tuple[Tensor, ...], inputs: Tensor) -> tuple[Any, Any]:
        state = carry[0]
        keep, reset, fresh, gated = _gates(inputs, ops.matmul(state, kernel) + bias)
        after = (fresh + keep * (state - fresh), keep, reset, fresh, gated)
        return after, after

    _, (states, *gates) = ops.scan(step, (start,) * 5, projected)

    def gradient(*args: Any, upstream: Tensor = None) -> tuple[Tensor, ...]:
        upstream = args[-1] if upstream is None else upstream
        before = ops.concatenate([start[None], states[:-1]])
        transposed = ops.transpose(kernel)

        def step_back(carry: tuple[Tensor, ...], at: Tensor) -> tuple[Any, Any]:
            from_above, state, keep, reset, fresh, gated = (each[at] for each in (upstream, before, *gates))
            d_state = carry[0] + from_above
            d_mix = d_state * (1 - keep)
            d_fresh = d_mix * (1 - fresh * fresh)
            shared = [d_mix * keep * (state - fresh), d_fresh * gated * (1 - reset)]
            d_recurred = ops.concatenate([*shared, d_fresh * reset], axis=-1)
            d_projected = ops.concatenate([*shared, d_fresh], axis=-1)
            after = (d_state * keep + ops.matmul(d_recurred, transposed), d_projected, d_recurred)
            return after, after

        wide = ops.zeros_like(projected[0])
        # On TensorFlow `ops.scan` takes only one array of unknown length, so it gets the step numbers.
        (d_start, _, _), (_, d_projected, d_recurred) = ops.scan(
            step_back, (ops.zeros_like(start), wide, wide), ops.arange(ops.shape(states)[0]), reverse=True
        )
        d_flat = ops.reshape(d_recurred, (-1, kernel.shape[1]))
        d_kernel = ops.matmul(ops.transpose(ops.reshape(before, (-1, kernel.shape[0]))), d_flat)
        d_bias = ops.cast(ops.sum(ops.cast(d_flat, "float32"), axis=0), bias.dtype)
        return d_projected, d_start, d_kernel, d_bias

    return states, gradient
