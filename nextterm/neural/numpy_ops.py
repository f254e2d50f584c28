"""The part of `keras.ops` that the networks use, on NumPy. Importing Keras takes seconds, and this none."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy import (
    arange,
    concatenate,
    matmul,
    mean,
    reshape,
    shape,
    sum,
    swapaxes,
    take,
    tanh,
    transpose,
    where,
    zeros,
    zeros_like,
)

__all__ = [
    "arange",
    "cast",
    "concatenate",
    "log_softmax",
    "matmul",
    "mean",
    "relu",
    "reshape",
    "rsqrt",
    "scan",
    "shape",
    "sigmoid",
    "softmax",
    "split",
    "sum",
    "swapaxes",
    "take",
    "tanh",
    "transpose",
    "where",
    "zeros",
    "zeros_like",
]

Carry = tuple[np.ndarray, ...]


def cast(values: np.ndarray, dtype: Any) -> np.ndarray:
    return np.asarray(values, dtype)


def split(values: np.ndarray, parts: int, axis: int) -> list[np.ndarray]:
    """NumPy's own takes five times as long, which shows in a loop over steps."""
    before, width = (slice(None),) * (axis % values.ndim), values.shape[axis] // parts
    return [values[*before, at * width : (at + 1) * width] for at in range(parts)]


def relu(values: np.ndarray) -> np.ndarray:
    return np.maximum(values, 0)


def rsqrt(values: np.ndarray) -> np.ndarray:
    return 1 / np.sqrt(values)


def sigmoid(values: np.ndarray) -> np.ndarray:
    """By way of tanh, which cannot overflow."""
    result = values / 2
    np.tanh(result, out=result)
    result += 1
    result /= 2
    return result


def softmax(scores: np.ndarray) -> np.ndarray:
    shares = scores - scores.max(axis=-1, keepdims=True)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=-1, keepdims=True)
    return shares


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True))


def scan(
    step: Callable[[Carry, Any], tuple[Carry, Carry]], carry: Carry, inputs: np.ndarray, reverse: bool = False
) -> tuple[Carry, Carry]:
    outputs, order = [], slice(None, None, -1 if reverse else 1)
    for each in inputs[order]:
        carry, output = step(carry, each)
        outputs.append(output)
    return carry, tuple(map(np.stack, zip(*outputs[order])))
