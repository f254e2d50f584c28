"""What any file of weights says about itself, and how one is replaced without loss."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError
from nextterm.files import atomic_path, copy, sha256
from nextterm.pretrained import read_manifest
from nextterm.progress import note

COSTS_KIND = "formula costs"
Description = dict[str, Any]
_SUMMED = ("steps", "tokens", "seconds", "cpu_seconds")


def describe(path: Path) -> Description:
    if path.suffix != ".json":
        return Checkpoint.load(path).description
    with suppress(ValueError, KeyError, TypeError):
        stored = dict(json.loads(path.read_text(encoding="utf-8")))
        del stored["counts"]
        return {"kind": COSTS_KIND, "format": stored.pop("version"), **stored}
    raise InputError(f"{path}: damaged, or not a nextterm file")


def inherited(start: Description) -> Description:
    """What weights that are trained onward keep of their start, under the key `earlier`."""
    return {key: start.get(key) for key in ("data", "training", "earlier")}


def trainings(description: Description | None) -> Iterator[Description]:
    """The latest training, and each one that it went on from."""
    while description:
        yield description
        description = description.get("earlier")


def total_training(description: Description) -> dict[str, Any]:
    """Steps, tokens and times of all trainings together. The schedule and the curve are the latest one's."""
    logs = [each["training"] for each in trainings(description) if each.get("training")]
    totals = {key: sum(log[key] for log in logs) for key in _SUMMED}
    return {**logs[0], **totals, "trainings": len(logs)} if logs else {}


def set_aside(path: Path, folder: Path, expendable: Collection[str] = ()) -> None:
    """Keeps a copy under `folder` of a file that is about to go, unless its SHA-256 is among the `expendable`."""
    if path.exists() and (digest := sha256(path)) not in expendable:
        # Named by content, so that no copy replaces another.
        copy(path, aside := folder / "replaced" / f"{path.stem}-{digest[:12]}{path.suffix}")
        note(f"The weights that were in {path} are now in {aside}.")


def shipped_digests() -> set[str]:
    return {entry["sha256"] for entry in read_manifest().values()}


@contextmanager
def replacing_weights(path: Path) -> Iterator[Path]:
    """A scratch path for new weights. The old ones are set aside, unless they are the same or shipped."""
    with atomic_path(path) as scratch:
        yield scratch
        if path.is_file():
            set_aside(path, path.parent, {*shipped_digests(), sha256(scratch)})
