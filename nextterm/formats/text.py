"""Text out of plain and packed files, pipes and standard input. Each is read once, from start to end."""

import codecs
import importlib
import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePosixPath
from typing import IO, Any

from nextterm.core import InputError

MAX_LINE = 200_000_000
_BLOCK = 1 << 20
# In order of preference. Statistics alone, on a text of a few numbers, would choose any code page.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252", "utf_16_le"]
_PACKED = {
    ".gz": (b"\x1f\x8b", "gzip"),
    ".zip": (b"PK\3\4", "zipfile"),
    ".bz2": (b"BZh9", "bz2"),
    ".xz": (b"\xfd7zX", "lzma"),
    ".zst": (b"(\xb5/\xfd", "compression.zstd"),
}


def _is_damage(error: Exception) -> bool:
    """By the error's home, so that reading a plain file imports no unpacker."""
    homes = ("gzip", "zipfile", "zlib", "lzma", "tarfile", "zstd")
    is_bz2 = type(error) is OSError and error.errno is None
    return is_bz2 or isinstance(error, EOFError) or type(error).__module__.endswith(homes)


@contextmanager
def naming_damage(path: object) -> Iterator[None]:
    """Turns a failure to unpack or decode `path` into one line that names it."""
    try:
        yield
    except UnicodeDecodeError:
        raise InputError(f"{path}: not text in one encoding; save it as UTF-8") from None
    except Exception as error:
        if not _is_damage(error):
            raise
        raise InputError(f"{path}: the archive is damaged, cut short or not what its name says") from None


def _visible_files(names: list[str]) -> list[str]:
    """Of an archive's names. Archives made on a Mac carry hidden files beside the real ones."""
    return [name for name in names if not name.endswith("/") and not PurePosixPath(name).name.startswith(".")]


@contextmanager
def _unpacked(file: Any, path: Path) -> Iterator[IO[bytes]]:
    """A pipe has no name to tell how it is packed, so its first bytes do."""
    start = file.peek(4) if hasattr(file, "peek") else b""
    by_start = (packing for packing in _PACKED.values() if start.startswith(packing[0]))
    _, module = next(by_start, _PACKED.get(path.suffix.lower(), (b"", "")))
    if not module:
        yield file
    elif module != "zipfile":
        with importlib.import_module(module).open(file) as stream:
            yield stream
    else:
        import zipfile

        with zipfile.ZipFile(file if file.seekable() else io.BytesIO(file.read(MAX_LINE))) as archive:
            names = _visible_files(archive.namelist())
            if "[Content_Types].xml" in names or "mimetype" in names:
                raise InputError(f"{path}: is a spreadsheet or a document; save it as CSV or plain text")
            if len(names) != 1:
                raise InputError(f"{path}: the archive holds {len(names)} files, not one; unpack it first")
            if archive.getinfo(names[0]).flag_bits & 1:
                raise InputError(f"{path}: the archive has a password; unpack it first")
            with archive.open(names[0]) as stream:
                yield stream


def _encoding(data: bytes, name: object) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(
        data, threshold=2.5, cp_isolation=_ENCODINGS, preemptive_behaviour=False, enable_fallback=False
    )
    fitting = [each for each in _ENCODINGS if any(each in match.could_be_from_charset for match in matches)]
    if not fitting:
        raise InputError(f"{name}: not text in UTF-8, UTF-16 or Windows-1252")
    return fitting[0].replace("utf_8", "utf_8_sig")


def _decoded(file: IO[bytes], name: object) -> Iterator[str]:
    """Pieces of the text, with plain newlines. The encoding stays open until there is more than ASCII."""
    decoder, newlines = None, io.IncrementalNewlineDecoder(None, translate=True)
    while block := bytearray(file.read(_BLOCK)):
        if decoder is None and (not block.isascii() or 0 in block):
            # The sample must end on a whole character.
            while not block[-2:].isascii() and len(block) < MAX_LINE and (more := file.read(4096)):
                block += more
            decoder = codecs.getincrementaldecoder(_encoding(bytes(block), name))()
        yield newlines.decode(decoder.decode(block) if decoder else block.decode())
    yield newlines.decode(decoder.decode(b"", True) if decoder else "", True)


def as_text(data: bytes, name: object) -> str:
    with naming_damage(name):
        return "".join(_decoded(io.BytesIO(data), name))


def _pieces(path: Path | None) -> Iterator[str]:
    name = path or Path("standard input")
    with (
        naming_damage(name),
        path.open("rb") if path else nullcontext(sys.stdin.buffer) as file,
        _unpacked(file, name) as stream,
    ):
        yield from _decoded(stream, name)


def read_text(path: Path | None) -> str:
    """All of a file, or of standard input."""
    pieces, length = [], 0
    for piece in _pieces(path):
        pieces.append(piece)
        if (length := length + len(piece)) >= MAX_LINE:
            raise InputError(f"{path or 'standard input'}: larger than the limit of {MAX_LINE:,} characters")
    return "".join(pieces)


def read_lines(path: Path) -> Iterator[str]:
    """The file's lines, each ending in a plain newline except perhaps the last."""
    begun: list[str] = []
    for piece in _pieces(path):
        *ended, rest = piece.split("\n")
        if ended:
            ended[0], begun = "".join(begun) + ended[0], []
            yield from (line + "\n" for line in ended)
        begun.append(rest)
        if sum(map(len, begun)) >= MAX_LINE:
            raise InputError(f"{path}: a line is longer than the limit of {MAX_LINE:,} characters")
    if last := "".join(begun):
        yield last
