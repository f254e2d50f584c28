"""Where things are kept, and how they are written so that a kill never leaves half a file."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import platformdirs


def home() -> Path:
    """The folder for what a user has indexed or mined."""
    return Path(os.environ.get("NEXTTERM_HOME") or platformdirs.user_data_dir("nextterm"))


def user_index() -> Path:
    return home() / "index"


def stamp(folder: Path) -> tuple[tuple[str, int, int], ...]:
    """Changes whenever a file in the folder is replaced."""
    files = ((path, path.stat()) for path in sorted(folder.glob("[!.]*")))
    return tuple((str(path), status.st_mtime_ns, status.st_size) for path, status in files)


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block ends well, and vanishes otherwise."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending, from which NumPy and Matplotlib choose a format.
    scratch = path.with_name(f".part-{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def copy(source: Path, target: Path) -> None:
    with atomic_path(target) as scratch:
        shutil.copyfile(source, scratch)


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def library_digest() -> str:
    """Changes with the installed code and the bundled weights, which the manifest stands for."""
    library = Path(__file__).parent
    paths = sorted(path for pattern in ("*.py", "*.json", "weights.npz") for path in library.rglob(pattern))
    return hashlib.sha256("".join(map(sha256, paths)).encode()).hexdigest()[:16]
