"""`make checkpoints` puts pretrained checkpoints in place; `make ship` makes the local ones the bundled ones."""

import os
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

from nextterm import pretrained
from nextterm.cli import run
from nextterm.core import InputError
from nextterm.experiment.cached import is_readable
from nextterm.experiment.workspace import Workspace, workspace_options
from nextterm.files import copy, sha256
from nextterm.methods import EXPERIMENTS
from nextterm.pretrained import MANIFEST, file_name, listed_fingerprints, read_manifest, verified
from nextterm.pretrained.fingerprints import seen_path
from nextterm.pretrained.weight_files import describe, set_aside, shipped_digests
from nextterm.progress import note


def _seen_files(entries: dict[str, dict[str, Any]]) -> Iterator[tuple[Path, str]]:
    """The place and the SHA-256 of each file of fingerprints that the bundle lacks."""
    lacking = listed_fingerprints(entries).items() - listed_fingerprints(read_manifest()).items()
    return ((seen_path(Path(), name), digest) for name, digest in sorted(lacking))


def _download(url: str, folder: Path) -> None:
    from nextterm.download import fetch

    entries = read_manifest(fetch(f"{url}/{MANIFEST}", folder / MANIFEST, read_manifest))
    weights = ((Path(file_name(member)), entry["sha256"]) for member, entry in entries.items())
    for name, digest in [*weights, *_seen_files(entries)]:
        fetch(f"{url}/{name.as_posix()}", folder / name, partial(verified, digest=digest))


def install(source: Path, workspace: Workspace, only_missing: bool) -> None:
    """Nothing is copied unless every file is what the manifest says."""
    target, is_bundle = workspace.base / "checkpoints", source == pretrained.FOLDER
    entries = {
        member: entry for member, entry in read_manifest(source / MANIFEST).items() if member != "ranker"
    }
    paths = {
        member: verified(source / file_name(member), entry["sha256"]) for member, entry in entries.items()
    }
    seen = {name: verified(source / name, digest) for name, digest in _seen_files(entries)}
    for path in paths.values() if not is_bundle else ():
        describe(path)
    for name, path in seen.items():
        copy(path, target / name)

    earlier = read_manifest(target / MANIFEST) if is_readable(target / MANIFEST, read_manifest) else {}
    for member, path in paths.items():
        placed, digest = target / path.name, entries[member]["sha256"]
        # Weights that were trained on the sample would hide these.
        if not only_missing and (own := workspace.trained(member)) != placed:
            set_aside(own, own.parent)
            own.unlink(missing_ok=True)
        found = sha256(placed) if placed.exists() else None
        # A copy of an earlier bundle gives way to this one, and so does a damaged file.
        is_outdated = found == earlier.get(member, {}).get("sha256")
        if found != digest and (not only_missing or is_outdated or not is_readable(placed, describe)):
            set_aside(placed, target, shipped_digests())
            copy(path, placed)
    if is_bundle:
        copy(source / MANIFEST, target / MANIFEST)


@click.group()
def main() -> None:
    """Pretrained checkpoints."""


@main.command()
@workspace_options
@click.option("--from", "source", help="A URL or a folder with manifest.json.  [default: the bundle]")
@click.option("--missing", is_flag=True, help="Keep the checkpoints that you trained or fetched.")
def place(workspace: Workspace, source: str | None, missing: bool) -> None:
    """Verify pretrained checkpoints and put them in place. Other weights are moved aside."""
    with tempfile.TemporaryDirectory() as downloads:
        if source and source.startswith(("http://", "https://")):
            _download(source.rstrip("/"), Path(downloads))
            source = downloads
        install(Path(os.path.expanduser(source)) if source else pretrained.FOLDER, workspace, missing)
    note(f"The checkpoints are in {workspace.base / 'checkpoints'}.")


@main.command()
@workspace_options
@click.argument("names", nargs=-1)
def ship(workspace: Workspace, names: tuple[str, ...]) -> None:
    """Bundle the local checkpoints NAMES with their scores; by default the members' and the ranker's."""
    from nextterm.experiment.shipping import bundle

    if workspace.is_sample and (not names or {"ranker", *EXPERIMENTS}.intersection(names)):
        raise InputError("there is no real data, so nothing that was fitted here is worth bundling")
    if not (names or workspace.trained("ranker").exists()):
        raise InputError("there is no ranker fitted here; run `python ensemble.py --refit` first")
    bundle(
        workspace, names or [name for name in ("ranker", *EXPERIMENTS) if workspace.trained(name).exists()]
    )


if __name__ == "__main__":
    run(main)
