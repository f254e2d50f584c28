"""A network's weights as checkpoint arrays. Large matrices are int8, with a scale for each column."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError

if TYPE_CHECKING:
    from nextterm.neural.backend import keras

SMALLEST_QUANTISED = 100_000


def pack_weights(model: keras.Model) -> dict[str, np.ndarray]:
    arrays = {}
    for number, weight in enumerate(model.get_weights()):
        if weight.ndim == 2 and weight.size >= SMALLEST_QUANTISED:
            scale = np.maximum(np.abs(weight).max(axis=0), 1e-12) / 127
            arrays[f"scale{number}"] = scale.astype(np.float32)
            arrays[f"weight{number}"] = np.round(weight / scale).astype(np.int8)
        else:
            arrays[f"weight{number}"] = weight.astype(np.float16)
    return arrays


def stored_weights(checkpoint: Checkpoint) -> list[np.ndarray]:
    arrays = checkpoint.arrays
    count = sum(name.startswith("weight") for name in arrays)
    return [
        np.multiply(arrays[f"weight{i}"], arrays.get(f"scale{i}", 1), dtype=np.float32) for i in range(count)
    ]


def misfit(path: Path) -> InputError:
    return InputError(f"{path}: its weights do not fit a model of these settings")


def unpack_weights(model: keras.Model, checkpoint: Checkpoint, path: Path) -> None:
    weights = stored_weights(checkpoint)
    if [weight.shape for weight in weights] != [tuple(weight.shape) for weight in model.weights]:
        raise misfit(path)
    model.set_weights(weights)
