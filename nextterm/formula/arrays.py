"""A function of numbers, applied to arrays, lists and Series."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from nextterm.core import InputError


def _narrowest(values: np.ndarray, keeps_fractions: bool) -> np.ndarray:
    """Integers or floats where those lose no digit before the point, and else the objects themselves."""
    if all(isinstance(each, int) and abs(each) < 2**63 for each in values.flat):
        return values.astype(np.int64)
    exact = [each for each in values.flat if isinstance(each, int | Fraction)]
    is_large = any(not -(2**52) <= each <= 2**52 for each in exact)
    return values if (exact and keeps_fractions) or is_large else values.astype(float)


def over_arrays(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """None becomes NaN among floats. The first Series lends its index."""
    try:
        arrays = np.broadcast_arrays(*(np.array(each, dtype=object) for each in arguments))
    except ValueError:
        raise InputError("the arguments' shapes do not match") from None
    values = np.frompyfunc(function, len(arrays), 1)(*arrays)
    values = _narrowest(values, any(isinstance(each, Fraction) for array in arrays for each in array.flat))
    series = next((each for each in arguments if hasattr(each, "to_frame") and hasattr(each, "iloc")), None)
    return values if series is None else type(series)(values, index=series.index)
