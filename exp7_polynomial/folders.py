"""Where this experiment keeps its lines and finds its weights."""

import json
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from nextterm import pretrained
from nextterm.core import InputError
from nextterm.experiment.workspace import Experiment, Workspace

SUMMARY = "data.json"  # written last, so it marks a whole set of parts
GENERATOR = "the generator"


class _OwnData(Workspace):
    """The lines owe nothing to `data/`, so an empty `data/` does not make this a run on a sample."""

    @cached_property
    def is_sample(self) -> bool:
        return self.toy

    def checkpoint(self, member: str) -> Path:
        own = self.trained(member)
        shipped = not self.toy and not own.exists() and member in pretrained.read_manifest()
        return pretrained.bundled(member) if shipped else own


def with_own_data(experiment: Experiment) -> Experiment:
    workspace = experiment.workspace
    return Experiment(experiment.name, _OwnData(workspace.data, workspace.base, workspace.toy))


def part_path(experiment: Experiment, part: str) -> Path:
    return experiment.folder / f"{part}.txt"


def read_summary(experiment: Experiment) -> dict[str, Any]:
    if not (experiment.folder / SUMMARY).exists():
        raise InputError(f"{experiment.name}: nothing is prepared; run its prepro.py first")
    with suppress(ValueError, KeyError, TypeError, FileNotFoundError):
        summary = json.loads((experiment.folder / SUMMARY).read_text(encoding="utf-8"))
        found = {part: part_path(experiment, part).read_bytes().count(b"\n") for part in summary["lines"]}
        if found == summary["lines"]:
            return summary
    raise InputError(
        f"{experiment.folder}: its lines are damaged; run prepro.py again, with FILE if you gave one"
    )


def is_from_a_file(experiment: Experiment) -> bool:
    """A user's lines must not give way to generated ones unasked."""
    with suppress(ValueError, KeyError, TypeError, FileNotFoundError):
        return json.loads((experiment.folder / SUMMARY).read_bytes())["source"] != GENERATOR
    return False
