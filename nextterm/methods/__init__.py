"""The members of the ensemble. Each is a module here with `load(effort) -> Method`."""

import importlib
from collections.abc import Iterable

from nextterm.core import Effort, InputError, Method
from nextterm.files import home

# Each method, and the experiment that trains and scores it.
EXPERIMENTS = {
    "number": "exp1_number",
    "digit": "exp2_digit",
    "rules": "exp4_rules",
    "lookup": "exp5_lookup",
    "formula": "exp6_formula",
}
NEURAL = frozenset({"number", "digit"})
# Methods in the order in which they run, those that start soonest first.
STAGES = (("rules", "lookup"), ("formula",), ("number", "digit"))


def stamp(name: str) -> object:
    """Changes when a loaded method is out of date, as the look-up is once the user's index has changed."""
    index = home() / "index"
    return (index, index.stat().st_mtime_ns) if name == "lookup" and index.exists() else None


def choose_methods(names: Iterable[str] | None, effort: Effort) -> tuple[str, ...]:
    """The methods to run, in a fixed order: those named, or else all that the effort and the index allow."""
    if names is None:
        indexed = importlib.import_module(f"{__name__}.lookup").installed()
        left_out = (NEURAL if effort == "quick" else set()) | (set() if indexed else {"lookup"})
        return tuple(name for name in EXPERIMENTS if name not in left_out)
    asked = {name.strip().lower() for name in names} - {""}
    if not asked or asked - EXPERIMENTS.keys():
        unknown = ", ".join(sorted(asked - EXPERIMENTS.keys()))
        raise InputError(f"there is no method {unknown!r}; choose among {', '.join(EXPERIMENTS)}")
    if effort == "quick" and asked & NEURAL:
        raise InputError(f"effort quick loads no network, so it cannot run {min(asked & NEURAL)}")
    return tuple(name for name in EXPERIMENTS if name in asked)


def load_method(name: str, effort: Effort) -> Method:
    return importlib.import_module(f"{__name__}.{name}").load(effort)
