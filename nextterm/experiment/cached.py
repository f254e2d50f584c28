"""Files under `runs/` that can be made again, and are if they are damaged."""

from collections.abc import Callable
from pathlib import Path

from nextterm.core import InputError
from nextterm.files import sha256, write_text
from nextterm.progress import note


def _seal(path: Path) -> Path:
    """Holds the file's SHA-256. A table that is cut short may still read well, so reading it proves nothing."""
    return path.with_name(f".{path.name}.sha256")


def is_damaged(path: Path) -> bool:
    return path.exists() and _seal(path).exists() and _seal(path).read_bytes() != sha256(path).encode()


def cached(path: Path, write: Callable[[Path], object]) -> Path:
    """Has the file written, unless it is as it was last left."""
    if is_damaged(path):
        note(f"{path} is damaged, so it is made again.")
    elif path.exists() and _seal(path).exists():
        return path
    for stale in (_seal(path), path):
        stale.unlink(missing_ok=True)
    write(path)
    write_text(_seal(path), sha256(path))
    return path


def is_readable(path: Path, read: Callable[[Path], object]) -> bool:
    try:
        read(path)
    except InputError, FileNotFoundError:
        return False
    return True


def discard_if_unreadable(path: Path, read: Callable[[Path], object]) -> None:
    """For the state of unfinished work."""
    if path.exists() and not is_readable(path, read):
        note(f"{path} is damaged, so that work starts anew.")
        path.unlink()
