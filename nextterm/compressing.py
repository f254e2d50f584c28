"""Packs bytes in the format that a file's name asks for. Equal contents give equal files."""

import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePath
from typing import IO, Any

_MODULES = {".bz2": "bz2", ".xz": "lzma", ".zst": "compression.zstd"}
ENDINGS = (".gz", ".zip", *_MODULES)


def inner_name(path: PurePath) -> PurePath:
    """The name of what is packed: `rows.csv` for `rows.csv.gz`."""
    return PurePath(path.stem if path.suffix.lower() in ENDINGS else path.name)


@contextmanager
def packing(file: IO[bytes], path: PurePath) -> Iterator[Any]:
    """A binary stream into `file`."""
    match path.suffix.lower():
        case ".gz":
            import gzip

            with gzip.GzipFile("", "wb", 6, file, mtime=0) as stream:
                yield stream
        case ".zip":
            import zipfile

            entry = zipfile.ZipInfo(os.fsencode(inner_name(path)).decode(errors="replace"))
            entry.compress_type, entry.external_attr = zipfile.ZIP_DEFLATED, 0o100644 << 16
            with zipfile.ZipFile(file, "w") as archive, archive.open(entry, "w", force_zip64=True) as stream:
                yield stream
        case ending if ending in _MODULES:
            with importlib.import_module(_MODULES[ending]).open(file, "wb") as stream:
                yield stream
        case _:
            yield file
