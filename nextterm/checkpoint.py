"""The checkpoint format: one `.npz` of plain arrays, with a JSON description inside. Nothing is pickled."""

from __future__ import annotations

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from nextterm.core import InputError
from nextterm.files import atomic_path

FORMAT = 1


@dataclass(frozen=True)
class Checkpoint:
    """`description` holds the `kind` of model, its `settings` and how it was trained."""

    description: dict[str, Any]
    arrays: dict[str, np.ndarray]

    def save(self, path: Path, compress: bool = True) -> None:
        header = np.array(json.dumps({**self.description, "format": FORMAT}))
        contents: dict[str, Any] = {"description": header, **self.arrays}
        with atomic_path(path) as scratch:
            (np.savez_compressed if compress else np.savez)(scratch, **contents)

    @staticmethod
    def load(path: Path, kind: str | None = None) -> Checkpoint:
        try:
            with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as stored:
                arrays = dict(stored)
            description = json.loads(arrays.pop("description").item())
            version, found = description["format"], description["kind"]
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError):
            raise InputError(f"{path}: damaged, or not a nextterm file") from None
        if version != FORMAT:
            raise InputError(f"{path}: has format {version}, and this nextterm reads format {FORMAT}")
        if kind not in (None, found):
            raise InputError(f"{path}: holds {found}, not {kind}")
        return Checkpoint(description, arrays)
