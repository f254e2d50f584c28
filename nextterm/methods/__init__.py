"""The members of the ensemble. Each is a module here with `load(effort) -> Method`."""

import importlib
from collections.abc import Iterable
from pathlib import Path

from nextterm.core import Effort, InputError, Method
from nextterm.files import user_index

# Each method, and the experiment that trains and scores it.
EXPERIMENTS = {
    "number": "exp1_number",
    "digit": "exp2_digit",
    "program": "exp3_nmt_program",
    "rules": "exp4_rules",
    "lookup": "exp5_lookup",
    "formula": "exp6_formula",
}
NEURAL = frozenset({"number", "digit"})
INDEXED = frozenset({"lookup", "program"})  # their `load` also takes the folder of an index
ALIKE_AT_ANY_EFFORT = NEURAL | {"lookup", "formula"}
# Methods in the order in which they run, those that start soonest first.
STAGES = (("rules", "lookup"), ("formula",), ("number", "digit"), ("program",))
# For fewer rows the miner takes longer to start than it gains, so below full effort it must be asked for.
WORTH_MINING = 1000


def choose_methods(names: Iterable[str] | None, effort: Effort, rows: int = 1) -> tuple[str, ...]:
    """The methods to run, in a fixed order: those named, or else all that suit the effort, rows and index."""
    if names is None:
        suits = dict.fromkeys(NEURAL, effort != "quick")
        suits["lookup"] = importlib.import_module(f"{__name__}.lookup").installed()
        suits["program"] = effort == "full" or (effort == "normal" and rows >= WORTH_MINING)
        return tuple(name for name in EXPERIMENTS if suits.get(name, True))
    asked = {name.strip().lower() for name in names} - {""}
    if not asked or asked - EXPERIMENTS.keys():
        unknown = ", ".join(sorted(asked - EXPERIMENTS.keys()))
        raise InputError(f"there is no method {unknown!r}; choose among {', '.join(EXPERIMENTS)}")
    if effort == "quick" and asked & NEURAL:
        raise InputError(f"effort quick loads no network, so it cannot run {min(asked & NEURAL)}")
    return tuple(name for name in EXPERIMENTS if name in asked)


def load_method(name: str, effort: Effort, index: Path | None = None) -> Method:
    """`index` is the user's by default."""
    load = importlib.import_module(f"{__name__}.{name}").load
    return load(effort, index or user_index()) if name in INDEXED else load(effort)
