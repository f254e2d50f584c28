"""Predicts the next term of an integer sequence and says why."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from nextterm import grammar
    from nextterm.api import predict, predict_many
    from nextterm.asking.prediction import Prediction
    from nextterm.core import InputError
    from nextterm.formula import find_formula

__all__ = ["InputError", "Prediction", "find_formula", "grammar", "predict", "predict_many"]

_HOMES = {
    "InputError": "core",
    "Prediction": "asking.prediction",
    "find_formula": "formula",
    "predict": "api",
    "predict_many": "api",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, so that no caller pays for another's libraries."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = importlib.import_module(f"{__name__}.{_HOMES.get(name, name)}")
    return getattr(module, name) if name in _HOMES else module


def __dir__() -> list[str]:
    return __all__
