"""Keras, which only training needs, without its libraries' log lines. It may run on TensorFlow or JAX."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager

from nextterm.core import InputError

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


try:
    with _without_standard_error():
        import keras
        from keras import ops
except ModuleNotFoundError as error:
    raise InputError(
        f"training needs {error.name}: install Python 3.14, the newest that TensorFlow has a build for, "
        "then remove .venv and run make again, or pip install '.[train]' with it"
    ) from None

logging.getLogger("tensorflow").setLevel(logging.ERROR)

__all__ = ["keras", "ops"]
