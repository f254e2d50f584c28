"""The shipped checkpoints. `manifest.json` holds each one's SHA-256, format, settings, data and score."""

import json
from pathlib import Path
from typing import Any

from nextterm.checkpoint import FORMAT
from nextterm.core import InputError
from nextterm.files import sha256

FOLDER = Path(__file__).parent
MANIFEST = "manifest.json"


def read_manifest(path: Path = FOLDER / MANIFEST) -> dict[str, dict[str, Any]]:
    """The entry of each member, whose file is `<member>.npz` beside the manifest."""
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        version, entries = manifest["format"], manifest["checkpoints"]
        complete = all(member.isidentifier() and entry["sha256"] for member, entry in entries.items())
    except ValueError, KeyError, TypeError, AttributeError:
        complete = False
    if not complete:
        raise InputError(f"{path}: not a manifest of checkpoints")
    if version != FORMAT:
        raise InputError(f"{path}: has format {version}, and this nextterm reads format {FORMAT}")
    return entries


def verified(path: Path, entry: dict[str, Any]) -> Path:
    if sha256(path) != entry["sha256"]:
        raise InputError(f"{path}: its SHA-256 is not the manifest's, so it is corrupt or another file")
    return path


def bundled(member: str) -> Path:
    return verified(FOLDER / f"{member}.npz", read_manifest()[member])
