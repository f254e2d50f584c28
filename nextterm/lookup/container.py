"""Named arrays in one file that is replaced atomically and opened by mapping it into memory."""

import json
import mmap
from pathlib import Path

import numpy as np

from nextterm.core import InputError
from nextterm.files import atomic_path

_MAGIC = "nextterm index"
_HEADER_BYTES = 4096
_ALIGNMENT = 64


def write_arrays(path: Path, version: int, arrays: dict[str, np.ndarray]) -> None:
    layout, offset = {}, _HEADER_BYTES
    for name, array in arrays.items():
        layout[name] = {"type": array.dtype.str, "count": len(array), "offset": offset}
        offset += array.nbytes + -array.nbytes % _ALIGNMENT
    header = json.dumps({"format": _MAGIC, "version": version, "bytes": offset, "arrays": layout})
    with atomic_path(path) as scratch, scratch.open("wb") as file:
        file.write(header.encode().ljust(_HEADER_BYTES))
        for array in arrays.values():
            file.write(array.data)
            file.write(bytes(-array.nbytes % _ALIGNMENT))


def map_arrays(path: Path, version: int) -> dict[str, np.ndarray]:
    remedy = "delete it and run `nextterm index` again"
    try:
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        header = json.loads(data[:_HEADER_BYTES])
        if header["format"] != _MAGIC or header["bytes"] != len(data):
            raise ValueError
        arrays = {
            name: np.frombuffer(data, entry["type"], entry["count"], entry["offset"])
            for name, entry in header["arrays"].items()
        }
        found = header["version"]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: is damaged or is no index; {remedy}") from error
    if found != version:
        raise InputError(f"{path}: has format version {found}, not {version}; {remedy}")
    return arrays
