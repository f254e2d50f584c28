"""The families' tables, each built when a question first needs it and then kept in the cache."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path

import numpy as np

from nextterm import cache, classics
from nextterm.rules import evidence


@functools.cache
def arithmetic_sources() -> bytes:
    return cache.sources(Path(__file__).parent, Path(classics.__file__).parent, Path(evidence.__file__))


def stored[**Numbers](build: Callable[Numbers, np.ndarray]) -> Callable[Numbers, np.ndarray]:
    """Keeps a table for each value of the arguments, which are small whole numbers."""

    @functools.cache
    @functools.wraps(build)
    def load(*numbers: Numbers.args, **none: Numbers.kwargs) -> np.ndarray:
        folder = cache.entry(
            build.__name__, arithmetic_sources(), cache.sources(Path(inspect.getfile(build)))
        )
        stem = folder / "-".join(["table", *map(str, numbers)])
        return cache.arrays(stem, lambda: [build(*numbers, **none)], "tables of functions and constants")[0]

    return load  # type: ignore[return-value]
