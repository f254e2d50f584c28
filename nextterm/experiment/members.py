"""Finds the members that have run, and has their scripts make the candidates that are missing or damaged."""

import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from nextterm import pretrained
from nextterm.core import InputError
from nextterm.experiment.cached import is_readable
from nextterm.experiment.candidates import RECORD, Stored, shard_path
from nextterm.experiment.workspace import Workspace
from nextterm.files import sha256
from nextterm.methods import EXPERIMENTS
from nextterm.pretrained.weight_files import Description, describe
from nextterm.progress import note
from nextterm.ranking.table import CandidateTable


def weights_in_use(workspace: Workspace, members: Mapping[str, Stored]) -> dict[str, Description]:
    """The description of each member's weights. It is bare if their file is gone or of the member's own format."""
    manifest, found = pretrained.read_manifest(), {}
    for member, stored in members.items():
        if digest := stored.record.weights or manifest.get(member, {}).get("sha256"):
            local = (workspace.checkpoint(member), workspace.trained(member).with_suffix(".json"))
            paths = [
                pretrained.bundled(name) for name, entry in manifest.items() if entry["sha256"] == digest
            ]
            paths += [path for path in local if is_readable(path, describe) and sha256(path) == digest]
            found[member] = describe(paths[0]) if paths else {"kind": "unknown"}
    return found


def open_member(workspace: Workspace, folder: Path) -> Stored:
    """Refuses candidates that other data or weights have made."""
    stored, again = Stored.open(folder), f"run {folder.name}/submit.py again, or delete {folder}"
    if stored.record.data != workspace.benchmark.fingerprint:
        raise InputError(f"the candidates of {folder.name} were made from other data; {again}")
    weights = workspace.checkpoint(stored.record.member)
    if stored.record.weights and weights.exists() and sha256(weights) != stored.record.weights:
        raise InputError(f"the candidates of {folder.name} are not from {weights}; {again}")
    return stored


def _effort_of_shards(folder: Path) -> str:
    paths = sorted(shard_path(folder, "test", 0).parent.glob("test-[0-9]*.npz"))
    whole = (CandidateTable.load(path)[1] for path in paths if is_readable(path, CandidateTable.load))
    return next(whole, {}).get("effort", "normal")


@dataclass(frozen=True)
class Members:
    workspace: Workspace
    scripts: Path  # the folder of the experiments' folders
    options: Sequence[str] = ()  # for each submit.py

    def _submit(self, folder: Path, effort: str, rows: str) -> None:
        if not (script := self.scripts / folder.name / "submit.py").exists():
            raise InputError(f"{folder} lacks candidates; run its submit.py --predict {rows}, or delete it")
        options = [*self.workspace.options, *self.options, "--effort", effort, "--predict", rows]
        # In a process of its own, which gives back the memory of its networks and indexes.
        if status := subprocess.run([sys.executable, script, *options]).returncode:
            raise click.exceptions.Exit(max(status, 1))

    def find(self) -> dict[str, Stored]:
        folders = [record.parent for record in sorted(self.workspace.runs.glob(f"*/{RECORD}"))]
        if not folders:
            raise InputError(
                f"no experiment has written candidates under {self.workspace.runs}; run `make` first"
            )
        for folder in folders:
            if not is_readable(folder, Stored.open):
                note(f"{folder / RECORD} is damaged, so it is made again.")
                self._submit(folder, _effort_of_shards(folder), "needed")
        found = (open_member(self.workspace, folder) for folder in folders)
        members = {stored.record.member: stored for stored in found}
        if missing := [folder for member, folder in EXPERIMENTS.items() if member not in members]:
            note(f"Missing members, left out of the ensemble: {', '.join(missing)}.")
        return members

    def completed(self, members: Mapping[str, Stored], held_out: Collection[str]) -> dict[str, Stored]:
        """With sound candidates for the test rows and for these parts of the held-out rows."""
        is_usual = set(held_out) <= set(self.workspace.benchmark.held_out_to_score)
        for stored in members.values():
            if not stored.is_whole() or {"test", *held_out}.intersection(stored.record.skipped):
                self._submit(stored.folder, stored.record.effort, "needed" if is_usual else "all")
        return {member: open_member(self.workspace, stored.folder) for member, stored in members.items()}
