"""A network's weights as checkpoint arrays. Large matrices are int8, with a scale for each column."""

from pathlib import Path

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError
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


def unpack_weights(model: keras.Model, checkpoint: Checkpoint, path: Path) -> None:
    arrays = checkpoint.arrays
    count = sum(name.startswith("weight") for name in arrays)
    weights = [arrays[f"weight{i}"].astype(np.float32) * arrays.get(f"scale{i}", 1) for i in range(count)]
    if [weight.shape for weight in weights] != [tuple(weight.shape) for weight in model.weights]:
        raise InputError(f"{path}: its weights do not fit a model of these settings")
    model.set_weights(weights)
