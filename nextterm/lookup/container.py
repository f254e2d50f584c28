"""Named arrays in one file that is replaced atomically and opened by mapping it into memory."""

import json
import mmap
import zlib
from pathlib import Path

import numpy as np

from nextterm.core import InputError
from nextterm.files import atomic_path, remove_leftovers

_MAGIC = "nextterm index"
_HEADER_BYTES = 4096
_ALIGNMENT = 64
# Reading all of a larger file would delay every question, so there `verify` is left to the caller.
_VERIFIED_ON_OPENING = 1 << 25
_REMEDY = "delete it and run `nextterm index` again"


def _checksum(arrays: dict[str, np.ndarray]) -> int:
    checksum = 0
    for name, array in arrays.items():
        checksum = zlib.crc32(array.data, zlib.crc32(f"{name}{array.dtype.str}".encode(), checksum))
    return checksum


def write_arrays(path: Path, version: int, arrays: dict[str, np.ndarray]) -> None:
    layout, offset = {}, _HEADER_BYTES
    for name, array in arrays.items():
        layout[name] = {"type": array.dtype.str, "count": len(array), "offset": offset}
        offset += array.nbytes + -array.nbytes % _ALIGNMENT
    header = {"format": _MAGIC, "version": version, "bytes": offset, "crc32": _checksum(arrays)}
    remove_leftovers(path)  # each is as large as the file itself
    with atomic_path(path, wait=True) as scratch, scratch.open("wb") as file:
        file.write(json.dumps({**header, "arrays": layout}).encode().ljust(_HEADER_BYTES))
        for array in arrays.values():
            file.write(array.data)
            file.write(bytes(-array.nbytes % _ALIGNMENT))


class MappedFile:
    def __init__(self, path: Path, version: int) -> None:
        self.path = path
        try:
            self._map(version)
        except InputError:
            raise
        except ValueError, KeyError, TypeError, AttributeError:
            raise self.damaged() from None
        if self.size <= _VERIFIED_ON_OPENING:
            self.verify()

    def _map(self, version: int) -> None:
        with self.path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        header = json.loads(data[:_HEADER_BYTES])
        if header["format"] == _MAGIC and (found := header["version"]) != version:
            remedy = f"upgrade nextterm, or {_REMEDY}" if found > version else _REMEDY
            raise InputError(f"{self.path}: has format version {found}, not {version}; {remedy}")
        if header["format"] != _MAGIC or header["bytes"] != len(data):
            raise self.damaged()
        self.size, self._checksum = len(data), header["crc32"]
        self.arrays: dict[str, np.ndarray] = {
            name: np.frombuffer(data, entry["type"], entry["count"], entry["offset"])
            for name, entry in header["arrays"].items()
        }

    def damaged(self) -> InputError:
        return InputError(f"{self.path}: is damaged or is no index; {_REMEDY}")

    def verify(self) -> None:
        if _checksum(self.arrays) != self._checksum:
            raise self.damaged()
