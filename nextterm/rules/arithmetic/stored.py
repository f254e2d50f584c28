"""Tables that take a while to build, kept in the user's cache folder and mapped into memory.

A file's name holds a hash of the source that the table follows from, and a checksum of the file itself.
"""

import hashlib
import inspect
import io
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path

import numpy as np
import platformdirs

from nextterm import classics
from nextterm.files import atomic_path
from nextterm.progress import note
from nextterm.rules import evidence

Builder = Callable[[], np.ndarray]
_BUILDERS: list[Builder] = []


@cache
def _shared_sources() -> bytes:
    files = [*Path(__file__).parent.rglob("*.py"), *Path(classics.__file__).parent.glob("*.py")]
    return b"".join(path.read_bytes() for path in sorted([*files, Path(evidence.__file__)]))


def _stem(build: Builder) -> Path:
    version = hashlib.sha256(_shared_sources() + Path(inspect.getfile(build)).read_bytes()).hexdigest()[:16]
    return platformdirs.user_cache_path("nextterm") / "tables" / f"{build.__name__}-{version}"


def _checksum(content: memoryview) -> str:
    return f"{zlib.crc32(content):08x}"


def _read(build: Builder) -> np.ndarray | None:
    stem = _stem(build)
    with suppress(OSError, ValueError):
        for path in stem.parent.glob(f"{stem.name}-*.npy"):
            if path.stem.endswith(_checksum(np.memmap(path, mode="r").data)):
                return np.asarray(np.load(path, mmap_mode="r"))
    return None


def _save(build: Builder, table: np.ndarray) -> None:
    np.save(content := io.BytesIO(), table)
    path = Path(f"{_stem(build)}-{_checksum(content.getbuffer())}.npy")
    with atomic_path(path) as scratch:
        scratch.write_bytes(content.getbuffer())
    for outdated in set(path.parent.glob(f"{build.__name__}-*.npy")) - {path}:
        outdated.unlink(missing_ok=True)


@cache
def _announce() -> None:
    note("Building tables of arithmetic functions and constants, to keep for later runs.")


def stored(build: Builder) -> Builder:
    """Builds the table once, or once a process where the cache folder cannot be written."""
    _BUILDERS.append(build)

    @cache
    @wraps(build)
    def load() -> np.ndarray:
        if (table := _read(build)) is None:
            _announce()
            table = build()
            with suppress(OSError):
                _save(build, table)
                # The first run pays for all, so that no later question is slow.
                for other in _BUILDERS:
                    if _read(other) is None:
                        _save(other, other())
        return table

    return load
