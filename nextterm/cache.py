"""The one cache of what takes a while to make: tables, enumerated formulas and compiled code.

An entry is a folder, named by a hash of all that it follows from, so none is ever stale. Each installation marks
the entries that it uses, and an entry that no installation has marked is removed. Where the cache cannot be
written, each process makes what it needs in memory.
"""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
import platformdirs

from nextterm.files import atomic_path, remove_leftovers
from nextterm.progress import note

INSTALLATION = Path(__file__).parent
UNUSED_SECONDS = 90 * 24 * 3600  # after which a mark lapses
_MARK = "used-by-"
_WITHOUT_MARKS = ("formulas", "numba", "tables")  # the folders of version 0.1.0

_told: set[str] = set()
before_building: list[Callable[[], object]] = []  # called once, when there is next something to build


def tell_once(message: str) -> None:
    if message not in _told:
        _told.add(message)
        note(message)


def sources(*paths: Path) -> bytes:
    """The text of these modules and packages, as something that an entry follows from."""
    files = (file for path in paths for file in (sorted(path.rglob("*.py")) if path.is_dir() else [path]))
    return b"".join(map(Path.read_bytes, files))


def _digest(text: bytes) -> str:
    return hashlib.sha256(text).hexdigest()[:16]


def entry(name: str, *origins: bytes) -> Path:
    """The folder for what follows from `origins`. It takes the place of this installation's last `name`."""
    folder = platformdirs.user_cache_path("nextterm") / f"{name}-{_digest(b''.join(origins))}"
    mark = folder / f"{_MARK}{_digest(bytes(INSTALLATION))}"
    with suppress(OSError):
        if mark.exists():
            mark.touch()
        else:
            folder.mkdir(parents=True, exist_ok=True)
            mark.write_bytes(bytes(INSTALLATION))
            for outdated in set(folder.parent.glob(f"{name}-*/{mark.name}")) - {mark}:
                outdated.unlink(missing_ok=True)
            _remove_unused(folder.parent)
    return folder


def _remove_unused(root: Path) -> None:
    def is_live(mark: Path) -> bool:
        return time.time() - mark.stat().st_mtime < UNUSED_SECONDS and os.path.exists(
            mark.read_bytes() or "."
        )

    for folder in root.iterdir():
        # An empty folder may be one that another process is about to mark.
        is_entry = folder.name in _WITHOUT_MARKS or (
            folder.match("*-" + "[0-9a-f]" * 16) and any(folder.glob("*"))
        )
        if is_entry and not any(map(is_live, folder.glob(f"{_MARK}*"))):
            shutil.rmtree(folder, ignore_errors=True)


def _checksum(array: np.ndarray) -> str:
    """A plain sum, which takes a tenth of the time of a CRC."""
    flat = array.reshape(-1).view(np.uint8)
    words, rest = np.split(flat, [len(flat) // 8 * 8])
    return f"{array.dtype.str}{array.shape}{array.strides}{words.view(np.uint64).sum()}{rest.tolist()}"


def _read(stem: Path) -> tuple[np.ndarray, ...] | None:
    # NumPy reports a damaged header with many kinds of error.
    with suppress(Exception):
        sums = Path(f"{stem}.sums").read_text().splitlines()
        # Copy on write, since Numba would compile each loop again for read-only arrays.
        found = tuple(np.asarray(np.load(f"{stem}.{at}.npy", "c")) for at in range(int(sums[0])))
        if sums[1:] == list(map(_checksum, found)):
            return found
    return None


def _write(stem: Path, built: Sequence[np.ndarray]) -> None:
    for at, array in enumerate(built):
        remove_leftovers(path := Path(f"{stem}.{at}.npy"))
        with atomic_path(path) as scratch:
            np.save(scratch, array)
    Path(f"{stem}.sums").write_text("\n".join([str(len(built)), *map(_checksum, built)]))


def arrays(stem: Path, build: Callable[[], Iterable[np.ndarray]], what: str) -> tuple[np.ndarray, ...]:
    """Mapped into memory from files whose names begin with `stem`, or built if one is missing or damaged."""
    if found := _read(stem):
        return found
    from filelock import FileLock

    tell_once(f"Building {what}, to keep for later runs.")
    while before_building:
        before_building.pop()()
    with ExitStack() as stack:
        with suppress(OSError, NotImplementedError):
            stack.enter_context(FileLock(f"{stem}.lock"))
        if found := _read(stem):
            return found
        built = tuple(map(np.ascontiguousarray, build()))
        with suppress(OSError):
            _write(stem, built)
    return built


def share_building(module: str, arguments: Iterable[object]) -> None:
    """If this process comes to build anything, `module` builds on a second core for as long as this one lasts."""

    def start() -> None:
        import atexit
        import subprocess

        # If it fails, this process does the same work and reports the cause.
        nowhere, command = subprocess.DEVNULL, [sys.executable, "-m", module, *map(str, arguments)]
        with suppress(OSError):
            helper = subprocess.Popen(
                command, cwd=INSTALLATION.parent, stdin=nowhere, stdout=nowhere, stderr=nowhere
            )
            atexit.register(helper.wait)
            atexit.register(helper.kill)

    if (os.process_cpu_count() or 1) > 1:
        before_building[:] = [start]
