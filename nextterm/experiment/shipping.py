"""`make ship`: makes local weights the bundled ones, each with its score and the rows that it has seen."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nextterm import pretrained
from nextterm.core import InputError
from nextterm.experiment.candidates import RECORD
from nextterm.experiment.members import open_member
from nextterm.experiment.seen import record_seen
from nextterm.experiment.solo import solo_score
from nextterm.experiment.workspace import Workspace
from nextterm.files import copy, sha256, write_text
from nextterm.methods import EXPERIMENTS
from nextterm.neural.polynomial_encoding import PolynomialEncoding
from nextterm.pretrained.fingerprints import seen_path
from nextterm.pretrained.weight_files import Description, describe, set_aside, total_training
from nextterm.progress import note
from nextterm.ranking.ranker import Ranker, shipped_ranker


def _reported(path: Path) -> dict[str, Any]:
    try:
        record = json.loads(path.read_text(encoding="utf-8"))
        return {
            "accuracy": record["accuracy"],
            "scored_on": record["scored_on"],
            "ranker": record.get("ranker"),
        }
    except ValueError, KeyError, TypeError, FileNotFoundError:
        raise InputError(f"{path}: holds no score; run the experiment again") from None


def _score(workspace: Workspace, path: Path, description: Description, ranker: Ranker) -> dict[str, Any]:
    """That of these very weights, never of the ones that they replace."""
    if path.stem == "ranker":
        score = _reported(workspace.results / "ensemble.json")
        if score.pop("ranker") != sha256(path):
            raise InputError(f"the results are not those of {path}; run `python ensemble.py --refit`")
        return score
    if description["kind"] == PolynomialEncoding.kind:
        score = _reported(Path("results", f"{path.stem}.json"))
        return {key: score[key] for key in ("accuracy", "scored_on")}
    folder = workspace.runs / EXPERIMENTS.get(path.stem, path.stem)
    stored = open_member(workspace, folder) if (folder / RECORD).exists() else None
    if not stored or stored.record.weights != sha256(path):
        raise InputError(f"{path} has no score yet; run `make {folder.name} PREDICT=scored`")
    solo = solo_score(workspace, stored, "test", ranker) or solo_score(workspace, stored, "validation")
    if not solo:
        raise InputError(f"{path} has no score, as it has seen every row whose answer is known")
    return {"accuracy": round(solo.accuracy, 5), "scored_on": solo.scored_on}


def _entry(path: Path, description: Description, seen: Mapping[str, Path]) -> dict[str, Any]:
    training = {key: value for key, value in total_training(description).items() if key != "curve"}
    return {
        "sha256": sha256(path),
        **{
            key: description[key]
            for key in ("format", "settings", "data", "fitted_with")
            if key in description
        },
        **({"training": training} if training else {}),
        "seen": {name: sha256(file) for name, file in seen.items()},
    }


def bundle(workspace: Workspace, names: Sequence[str]) -> None:
    """Nothing is copied unless every one of them has a score and fingerprints."""
    folder = workspace.base / "checkpoints"
    paths = {name: folder / pretrained.file_name(name) for name in names}
    ranker = Ranker.load(paths["ranker"]) if "ranker" in paths else shipped_ranker()
    manifest, seen_files = pretrained.read_manifest(), dict[str, Path]()
    for name, path in paths.items():
        description = describe(path)
        score, recorded = _score(workspace, path, description, ranker), record_seen(workspace, description)
        seen = {each: file for each, file in recorded.items() if file}
        if seen != recorded:
            raise InputError(
                f"{path}: nothing tells which rows it has seen; ship it with its own data in place"
            )
        manifest[name] = {**_entry(path, description, seen), "score": score}
        seen_files |= seen

    for name, file in seen_files.items():
        copy(file, seen_path(pretrained.FOLDER, name))
    for name, path in paths.items():
        set_aside(pretrained.FOLDER / path.name, folder, {manifest[name]["sha256"]})
        copy(path, pretrained.FOLDER / path.name)
    _write_manifest(manifest, folder)
    note(f"Bundled: {', '.join(paths)}.")
    fitted_with = manifest["ranker"].get("fitted_with", {})
    if newer := [
        name for name, entry in manifest.items() if fitted_with.get(name) not in (None, entry["sha256"])
    ]:
        note(
            f"The bundled ranker and its score stem from other weights of {', '.join(newer)}. "
            "To renew both, run `make`, `python ensemble.py --refit` and `make ship`."
        )


def _write_manifest(entries: dict[str, dict[str, Any]], local: Path) -> None:
    """Fingerprints that no entry needs any more go to `local`, where the replaced weights are."""
    manifest = {"format": pretrained.MANIFEST_FORMAT, "checkpoints": entries}
    write_text(pretrained.FOLDER / pretrained.MANIFEST, json.dumps(manifest, indent=1) + "\n")
    for file in seen_path(pretrained.FOLDER, "any").parent.glob("*.npz"):
        if file.stem not in pretrained.listed_fingerprints(entries):
            copy(file, seen_path(local, file.stem))
            file.unlink()
