"""The recurrence of a GRU and its gradient, on `keras.ops` or NumPy. Arrays are (steps, rows, width).

It computes what `keras.layers.GRU` does, from weights of the same layout. Keras's layer multiplies by the
input kernel, and adds up both kernels' gradients, at every step. Here those are three large products
outside the loop, which leaves one small product a step in each direction.
"""

from collections.abc import Callable
from typing import Any

Tensor = Any
Tensors = tuple[Tensor, ...]


def step(ops: Any, projected: Tensor, state: Tensor, kernel: Tensor, bias: Tensor) -> Tensors:
    """The next state, and then the gates. `projected` is the input times the input kernel, with its bias."""
    input_keep, input_reset, input_fresh = ops.split(projected, 3, axis=-1)
    state_keep, state_reset, state_fresh = ops.split(ops.matmul(state, kernel) + bias, 3, axis=-1)
    keep, reset = ops.sigmoid(input_keep + state_keep), ops.sigmoid(input_reset + state_reset)
    gated = reset * state_fresh
    fresh = ops.tanh(input_fresh + gated)
    return fresh + keep * (state - fresh), keep, reset, fresh, gated


def forward(
    ops: Any, projected: Tensor, start: Tensor, kernel: Tensor, bias: Tensor
) -> tuple[Tensor, Callable[[Tensor], Tensors]]:
    """The state after each step, and the function from its gradient to those of the four arguments."""

    # `ops.scan` stacks only what it carries, so the gates ride along in the carry.
    def step_on(carry: Tensors, inputs: Tensor) -> tuple[Tensors, Tensors]:
        after = step(ops, inputs, carry[0], kernel, bias)
        return after, after

    _, (states, *gates) = ops.scan(step_on, (start,) * 5, projected)

    def gradients(upstream: Tensor) -> Tensors:
        before = ops.concatenate([start[None], states[:-1]])
        transposed = ops.transpose(kernel)

        def step_back(carry: Tensors, at: Tensor) -> tuple[Tensors, Tensors]:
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

    return states, gradients
