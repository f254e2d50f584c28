"""Every shipped weight. `manifest.json` holds each one's SHA-256, format, settings, data and score."""

import json
import re
from pathlib import Path
from typing import Any

from nextterm.core import InputError
from nextterm.files import sha256

FOLDER = Path(__file__).parent
MANIFEST = "manifest.json"
MANIFEST_FORMAT = 2  # format 1 has neither the look-up's scorer, the formula costs nor the key `seen`


def file_name(member: str) -> str:
    """The formula costs are a few counts, and stay readable."""
    return f"{member}.json" if member == "formula" else f"{member}.npz"


def _is_entry(member: str, entry: dict[str, Any]) -> bool:
    is_seen_named = all(re.fullmatch(r"[\w-]+", name) for name, _ in entry.get("seen", {}).items())
    return member.isidentifier() and bool(entry["sha256"]) and is_seen_named


def read_manifest(path: Path | None = None) -> dict[str, dict[str, Any]]:
    """The entry of each member, whose file lies beside the manifest."""
    path = path or FOLDER / MANIFEST
    try:
        manifest = json.loads(path.read_text(encoding="utf-8-sig"))
        version, entries = manifest["format"], manifest["checkpoints"]
        complete = all(_is_entry(member, entry) for member, entry in entries.items())
    except ValueError, KeyError, TypeError, AttributeError:
        complete = False
    if not complete:
        raise InputError(f"{path}: not a manifest of checkpoints")
    if version not in (1, MANIFEST_FORMAT):
        raise InputError(f"{path}: has format {version}, and this nextterm reads up to {MANIFEST_FORMAT}")
    return entries


def listed_fingerprints(entries: dict[str, dict[str, Any]]) -> dict[str, str]:
    """The SHA-256 of each file of seen rows, by name."""
    return {name: digest for entry in entries.values() for name, digest in entry.get("seen", {}).items()}


def verified(path: Path, digest: str) -> Path:
    if sha256(path) != digest:
        raise InputError(f"{path}: its SHA-256 is not the manifest's, so it is corrupt or another file")
    return path


def bundled(member: str) -> Path:
    return verified(FOLDER / file_name(member), read_manifest()[member]["sha256"])
