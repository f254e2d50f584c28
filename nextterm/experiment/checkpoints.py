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
        name = pretrained.file_name(member)
        fetch(f"{url}/{name}", folder / name, partial(verified, digest=entry["sha256"]))


def install(source: Path, target: Path, only_missing: bool) -> None:
    """Nothing is copied unless every file is what the manifest says."""
    entries = read_manifest(source / MANIFEST)
    paths = [
        verified(source / f"{member}.npz", entry["sha256"])
        for member, entry in entries.items()
        if member not in ("ranker", "lookup", "formula")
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
@click.argument("names", nargs=-1)
def ship(workspace: Workspace, names: tuple[str, ...]) -> None:
    """Bundle the local checkpoints NAMES with their scores; by default the members' and the ranker's."""
    results = {"ranker": "ensemble", **EXPERIMENTS}
    if workspace.is_sample and not names:
        raise InputError("there is no real data, so nothing that was fitted here is worth bundling")
    if not (names or workspace.trained("ranker").exists()):
        raise InputError("there is no ranker fitted here; run `python ensemble.py --refit` first")
    folder = workspace.base / "checkpoints"
    paths = [
        folder / f"{name}.npz" for name in names or results if names or (folder / f"{name}.npz").exists()
    ]
    entries = {
        path.stem: _entry(path, Path("results", f"{results.get(path.stem, path.stem)}.json"))
        for path in paths
    }
    for path in paths:
        copy(path, pretrained.FOLDER / path.name)
    manifest = {"format": FORMAT, "checkpoints": read_manifest() | entries}
    write_text(pretrained.FOLDER / MANIFEST, json.dumps(manifest, indent=1) + "\n")
    note(f"Bundled: {', '.join(entries)}.")


if __name__ == "__main__":
    run(main)
