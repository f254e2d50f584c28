"""The LODA corpus as files: a folder or an archive with `oeis/000/A000045.asm` and so on."""

import io
import re
import tarfile
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nextterm.core import InputError, Terms
from nextterm.files import atomic_path
from nextterm.formats.terms import parse_terms
from nextterm.formats.text import as_text, naming_damage

MAX_PROGRAM_BYTES = 1_000_000
PROGRAM_NAME = re.compile(r"(?:^|/)A([0-9]{6,7})\.asm$", re.IGNORECASE)
_NAME = re.compile(r"^;\s*A[0-9]{6,7}:[ \t]*(.*)$", re.MULTILINE)
_LISTED = re.compile(r"^;[ \t]*(-?[0-9]+(?:,[ \t]*-?[0-9]+)*+),?\s*?$", re.MULTILINE)


@dataclass(frozen=True)
class ProgramFile:
    number: int
    text: str

    @property
    def name(self) -> str:
        found = _NAME.search(self.text)
        return found[1].strip() if found else ""

    @property
    def listed_terms(self) -> Terms:
        """The first terms, as the comment at the top lists them."""
        found = _LISTED.search(self.text)
        return parse_terms(found[1]) if found else ()


def named_files(path: Path, wanted: re.Pattern[str], limit: int) -> Iterator[tuple[str, bytes]]:
    """The name and the first `limit` bytes of each wanted file of a folder or an archive, which stays packed."""
    with naming_damage(path):
        if path.is_dir():
            for file in sorted(path.rglob("*")):
                if wanted.search(file.name) and file.is_file():
                    with file.open("rb") as opened:
                        yield file.relative_to(path).as_posix(), opened.read(min(limit, file.stat().st_size))
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                for name in filter(wanted.search, zipped.namelist()):
                    yield name, zipped.open(name).read(limit)
        else:
            with tarfile.open(path) as archive:
                for entry in archive:
                    if entry.isfile() and wanted.search(entry.name) and (data := archive.extractfile(entry)):
                        yield entry.name, data.read(min(limit, entry.size))


def program_file(path: Path, name: str, data: bytes) -> ProgramFile:
    if len(data) > MAX_PROGRAM_BYTES:
        raise InputError(f"{path}: {name} is larger than the limit of {MAX_PROGRAM_BYTES:,} bytes")
    return ProgramFile(int(PROGRAM_NAME.findall(name)[0]), as_text(data, f"{path}: {name}"))


def read_programs(path: Path) -> Iterator[ProgramFile]:
    found = False
    for name, data in named_files(path, PROGRAM_NAME, MAX_PROGRAM_BYTES + 1):
        found = True
        yield program_file(path, name, data)
    if not found:
        raise InputError(f"{path}: holds no LODA programs (files named like A000045.asm)")


def write_programs(path: Path, programs: Iterable[ProgramFile]) -> None:
    """Writes a `.tar.gz` in the layout of the corpus."""
    with atomic_path(path) as scratch, tarfile.open(scratch, "w:gz", compresslevel=6) as archive:
        for program in programs:
            data = program.text.encode()
            entry = tarfile.TarInfo(
                f"loda-programs/oeis/{program.number // 1000:03}/A{program.number:06}.asm"
            )
            entry.size = len(data)
            archive.addfile(entry, io.BytesIO(data))
