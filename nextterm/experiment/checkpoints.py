"""`make checkpoints` puts pretrained checkpoints in place; `make ship` makes the local ones the bundled ones."""

import json
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import click

from nextterm import pretrained
from nextterm.checkpoint import FORMAT, Checkpoint
from nextterm.cli import run
from nextterm.core import InputError
from nextterm.experiment.workspace import Workspace, workspace_options
from nextterm.files import copy, sha256, write_text
from nextterm.methods import EXPERIMENTS
from nextterm.pretrained import MANIFEST, read_manifest, verified
from nextterm.progress import note


def _download(url: str, folder: Path) -> None:
    from nextterm.download import fetch

    manifest = fetch(f"{url}/{MANIFEST}", folder / MANIFEST, read_manifest)
    for member, entry in read_manifest(manifest).items():
        fetch(f"{url}/{member}.npz", folder / f"{member}.npz", partial(verified, entry=entry))


def install(source: Path, target: Path, only_missing: bool) -> None:
    """Nothing is copied unless every file is what the manifest says."""
    entries = read_manifest(source / MANIFEST)
    paths = [
        verified(source / f"{member}.npz", entry) for member, entry in entries.items() if member != "ranker"
    ]
    for path in paths:
        Checkpoint.load(path)
    # A copy of an earlier bundle gives way to this one; weights that the user trained do not.
    earlier = read_manifest(target / MANIFEST) if (target / MANIFEST).exists() else {}
    for path in paths:
        placed = target / path.name
        if not (only_missing and placed.exists()) or earlier.get(path.stem, {}).get("sha256") == sha256(
            placed
        ):
            copy(path, placed)
    if source == pretrained.FOLDER:
        copy(source / MANIFEST, target / MANIFEST)


@click.group()
def main() -> None:
    """Pretrained checkpoints."""


@main.command()
@workspace_options
@click.option("--from", "source", help="A URL or a folder with manifest.json.  [default: the bundle]")
@click.option("--missing", is_flag=True, help="Keep the checkpoints that you trained or fetched.")
def place(workspace: Workspace, source: str | None, missing: bool) -> None:
    """Verify pretrained checkpoints and put them in place."""
    target = workspace.base / "checkpoints"
    with tempfile.TemporaryDirectory() as downloads:
        if source and source.startswith(("http://", "https://")):
            _download(source.rstrip("/"), Path(downloads))
            source = downloads
        install(Path(source) if source else pretrained.FOLDER, target, missing)
    note(f"The checkpoints are in {target}.")


def _entry(path: Path, result: Path) -> dict[str, Any]:
    description = Checkpoint.load(path).description
    training = {key: value for key, value in description.get("training", {}).items() if key != "curve"}
    scores = json.loads(result.read_text(encoding="utf-8"))
    return {
        "sha256": sha256(path),
        **{key: description.get(key) for key in ("format", "settings", "data")},
        **({"training": training} if training else {}),
        "score": {key: scores[key] for key in ("accuracy", "scored_on")},
    }


@main.command()
@workspace_options
def ship(workspace: Workspace) -> None:
    """Bundle the checkpoints and the ranker of the last `ensemble.py --refit`, with their scores."""
    results = {
        "ranker": "ensemble",
        **{m: e for m, e in EXPERIMENTS.items() if workspace.trained(m).exists()},
    }
    if workspace.is_sample or not workspace.trained("ranker").exists():
        raise InputError("there is no ranker fitted on real data; run `python ensemble.py --refit` first")
    entries = {m: _entry(workspace.trained(m), workspace.results / f"{e}.json") for m, e in results.items()}
    for member in entries:
        copy(workspace.trained(member), pretrained.FOLDER / f"{member}.npz")
    write_text(
        pretrained.FOLDER / MANIFEST, json.dumps({"format": FORMAT, "checkpoints": entries}, indent=1) + "\n"
    )
    note(f"Bundled: {', '.join(entries)}.")


if __name__ == "__main__":
    run(main)
