"""Keras, imported without its libraries' log lines. Networks use `keras.ops` alone, so JAX works too."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ.setdefault("KERAS_BACKEND", "tensorflow")


@contextmanager
def _without_standard_error() -> Iterator[None]:
    """TensorFlow's C++ writes a few lines as it loads, before it reads any log level."""
    saved = os.dup(2)
    with open(os.devnull, "w") as nowhere:
        os.dup2(nowhere.fileno(), 2)
    try:
        yield
    finally:
        os.dup2(saved, 2)
        os.close(saved)


with _without_standard_error():
    import keras
    from keras import layers, ops

logging.getLogger("tensorflow").setLevel(logging.ERROR)

__all__ = ["keras", "layers", "ops"]
