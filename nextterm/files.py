"""Where things are kept, and how they are written so that a kill never leaves half a file."""

import errno
import hashlib
import io
import os
import shutil
import stat
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import IO

import platformdirs

from nextterm.compressing import packing
from nextterm.core import InputError
from nextterm.progress import note

STANDARD_STREAM = Path("-")
_SCRATCH = ".part-"
_IN_USE = (5, 32, 1224)  # Windows: access denied, sharing violation, mapped file


def home() -> Path:
    """The folder for what a user has indexed or mined."""
    return Path(os.environ.get("NEXTTERM_HOME") or platformdirs.user_data_dir("nextterm"))


def user_index() -> Path:
    return home() / "index"


def stamp(folder: Path) -> tuple[tuple[str, int, int], ...]:
    """Changes whenever a file in the folder is replaced."""
    files = ((path, path.stat()) for path in sorted(folder.glob("[!.]*")))
    return tuple((str(path), status.st_mtime_ns, status.st_size) for path, status in files)


def beside(path: Path, ending: str) -> Path:
    """A hidden neighbour of the file that `path` leads to."""
    target = path.resolve()
    # A name has at most 255 bytes.
    return target.with_name(f".{os.fsdecode(os.fsencode(target.name)[-200:])}.{ending}")


def _identity(file: Path | IO[str] | None) -> tuple[int, int] | None:
    """The same for every name of a file or a folder. Pipes and devices have none, as they hold nothing to lose."""
    try:
        status = os.stat(file if isinstance(file, Path) else file.fileno()) if file else None
    except (OSError, ValueError):
        return None
    is_kept = status and (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode))
    return (status.st_dev, status.st_ino) if status and is_kept else None


def is_standard_output(path: Path) -> bool:
    is_named = path in (STANDARD_STREAM, Path("/dev/stdout"))
    return is_named or _identity(path) == (_identity(sys.stdout) or ())


def is_stream(path: Path) -> bool:
    """Whether it can only be written through: `-`, a pipe, a device, or a descriptor such as /dev/fd/3."""
    names_descriptor = path == Path("/dev/stderr") or path.parent.resolve() == Path("/dev/fd").resolve()
    return is_standard_output(path) or names_descriptor or (path.exists() and not _identity(path))


def refuse_overwriting(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Refuses an output that is, by any name or link, an input, a file in an input folder or another output.

    A file on standard input always counts as an input. None stands for an option that was not given.
    """
    written: dict[object, Path] = {}
    for output in filter(None, outputs):
        identity = _identity(sys.stdout if output == STANDARD_STREAM else output)
        if key := identity or (not is_stream(output) and output.resolve()):
            if key in written:
                raise InputError(f"{output} is named for two outputs; give each its own name")
            written[key] = output
    if not any(isinstance(key, tuple) for key in written):
        return
    files = (file for path in filter(None, inputs) for file in (path, *path.rglob("*")))
    for file in chain([sys.stdin], files):
        if clash := written.get(_identity(file)):
            name = "standard output" if clash == STANDARD_STREAM else clash
            raise InputError(f"{name} is an input; give the output another name")


def refuse_unwritable(path: Path) -> None:
    """Says before a long run what would otherwise show only at its end."""
    if path == STANDARD_STREAM:
        return
    target = path.resolve()
    folder = next(
        each for each in (target, *target.parents) if each.exists() and (each != target or each.is_dir())
    )
    if not (is_stream(path) or folder.is_dir()):
        raise NotADirectoryError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), str(path))
    needed = [path] * path.exists() + [folder] * (not is_stream(path))
    if not all(os.access(each, os.W_OK) for each in needed):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def _replace_when_closed(scratch: Path, target: Path) -> None:
    """Windows refuses to replace a file that any process has open or mapped."""
    for attempt in count():
        try:
            scratch.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        if not attempt:
            note(f"Waiting for other programs to close {target}")
        time.sleep(0.2)


@contextmanager
def _replacing(path: Path, wait: bool) -> Iterator[Path]:
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # The name keeps its ending, from which NumPy and Matplotlib choose a format.
    scratch = target.with_name(f"{_SCRATCH}{os.urandom(4).hex()}-{path.name[-50:]}")
    try:
        yield scratch
        with suppress(FileNotFoundError), scratch.open("r+b") as file:
            old = target.stat()
            os.fsync(file.fileno())  # some disks say only now that they are full
            with suppress(OSError, AttributeError):  # few users may, and Windows cannot
                os.chown(scratch, old.st_uid, old.st_gid)
            with suppress(OSError):  # some file systems have no modes
                scratch.chmod(stat.S_IMODE(old.st_mode))
        (_replace_when_closed if wait else Path.replace)(scratch, target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def _passing_on(path: Path) -> Iterator[Path]:
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        yield (scratch := Path(folder, f"{_SCRATCH}{path.name}"))
        sys.stdout.flush()
        with (
            scratch.open("rb") as whole,
            nullcontext(sys.stdout.buffer) if is_standard_output(path) else path.open("ab") as stream,
        ):
            shutil.copyfileobj(whole, stream)
            stream.flush()


@contextmanager
def atomic_path(path: Path, wait: bool = False) -> Iterator[Path]:
    """A scratch path whose contents go to `path` when the block ends well, and vanish otherwise.

    A link is followed, a file is replaced in one step and keeps its mode, and a stream is written through.
    With `wait`, a file that Windows keeps for its readers is replaced once they have closed it.
    """
    refuse_unwritable(path)
    try:
        with _passing_on(path) if is_stream(path) else _replacing(path, wait) as scratch:
            yield scratch
    except OSError as error:
        # The scratch name means nothing to the user, and a failed write has no name at all.
        if error.errno and (error.filename is None or _SCRATCH in str(error.filename)):
            error.filename = "standard output" if path == STANDARD_STREAM else str(path)
        raise


@contextmanager
def atomic_text(path: Path) -> Iterator[IO[str]]:
    """UTF-8 text for `atomic_path`, packed if the name ends in .gz, .zip, .bz2, .xz or .zst."""
    with (
        atomic_path(path) as scratch,
        scratch.open("wb") as file,
        packing(file, path) as stream,
        io.TextIOWrapper(stream, encoding="utf-8", errors="surrogateescape", newline="") as text,
    ):
        yield text


def remove_leftovers(path: Path) -> None:
    """Removes the scratch files of killed writers of `path`. The caller must be its only writer."""
    for leftover in path.resolve().parent.glob(f"{_SCRATCH}*-{path.name}"):
        leftover.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic_text(path) as file:
        file.write(text)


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
    paths = sorted(path for pattern in ("*.py", "*.json") for path in library.rglob(pattern))
    return hashlib.sha256("".join(map(sha256, paths)).encode()).hexdigest()[:16]
