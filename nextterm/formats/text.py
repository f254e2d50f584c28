"""Lines of text out of plain, gzipped and zipped files."""

import gzip
import io
import lzma
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePosixPath
from typing import IO

from nextterm.core import InputError

MAX_LINE = 200_000_000


@contextmanager
def naming_damage(path: Path) -> Iterator[None]:
    """Turns a failure to unpack or decode `path` into one line that names it."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except EOFError, gzip.BadGzipFile, zipfile.BadZipFile, zlib.error, lzma.LZMAError, tarfile.TarError:
        raise InputError(f"{path}: the archive is damaged, cut short or not what its name says") from None


@contextmanager
def _open_bytes(path: Path) -> Iterator[IO[bytes] | gzip.GzipFile]:
    if path.suffix.lower() != ".zip":
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
        return
    with zipfile.ZipFile(path) as archive:
        # Archives made on a Mac carry hidden files beside the real one.
        files = [entry.filename for entry in archive.infolist() if not entry.is_dir()]
        names = [name for name in files if not PurePosixPath(name).name.startswith(".")]
        if len(names) != 1:
            raise InputError(f"{path}: the archive holds {len(names)} files, not one; unpack it first")
        with archive.open(names[0]) as file:
            yield file


def read_text(path: Path | None) -> str:
    """All of a file, or of standard input."""
    name = path or Path("standard input")
    with naming_damage(name), _open_bytes(path) if path else nullcontext(sys.stdin.buffer) as file:
        data = file.read(MAX_LINE)
        if len(data) == MAX_LINE:
            raise InputError(f"{name}: larger than the limit of {MAX_LINE:,} bytes")
        return data.decode("utf-8-sig")


def read_lines(path: Path) -> Iterator[str]:
    """The file's lines, each ending in a plain newline except perhaps the last."""
    with naming_damage(path), _open_bytes(path) as file:
        text = io.TextIOWrapper(file, encoding="utf-8-sig")
        while line := text.readline(MAX_LINE):
            if len(line) == MAX_LINE:
                raise InputError(f"{path}: a line is longer than the limit of {MAX_LINE:,} characters")
            yield line
