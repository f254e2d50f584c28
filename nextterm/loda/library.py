"""The programs that `seq` and `prg` can call."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path

from nextterm.core import InputError
from nextterm.formats.programs import read_programs
from nextterm.loda.program import Program, label
from nextterm.loda.syntax import parse, read_program

# Gives the program with a number, or None. Raises InputError for one that cannot be read.
Source = Callable[[int], Program | None]


class _Folder:
    """Opens only the files that are asked for."""

    def __init__(self, root: Path) -> None:
        self._root = root

    @cached_property
    def _all_files(self) -> dict[str, Path]:
        return {path.stem.upper(): path for path in sorted(self._root.rglob("*.[aA][sS][mM]"))}

    def __call__(self, number: int) -> Program | None:
        name = label(number)
        # Listing a whole corpus takes about a second, so the usual places come first.
        places = (f"oeis/{name[1:-3]}", name[1:-3], f"loda-programs/oeis/{name[1:-3]}", "prg", ".")
        usual = (self._root / place / f"{name}.asm" for place in places)
        path = next(filter(Path.is_file, usual), None) or self._all_files.get(name)
        return read_program(path) if path else None


def from_texts(texts: Mapping[int, str]) -> Source:
    return lambda number: parse(texts[number]) if number in texts else None


def from_path(path: Path) -> Source:
    """A folder, which is read as its programs are called, or an archive, which is read now."""
    if path.is_dir():
        return _Folder(path)
    return from_texts({file.number: file.text for file in read_programs(path)})


class Library:
    """Looks through its sources in order. With `classics`, `seq` falls back on `nextterm.classics`."""

    def __init__(self, *sources: Source, classics: bool = False) -> None:
        self._sources = sources
        self.classics = classics

    @classmethod
    def open(cls, path: Path | None) -> Library:
        """The corpus at `path`; or, without one, the classics."""
        return cls(from_path(path)) if path else cls(classics=True)

    def find(self, number: int) -> Program | None:
        for source in self._sources:
            try:
                program = source(number)
            except InputError as error:
                raise InputError(f"{label(number)}: {error}") from None
            if program is not None:
                return program
        return None
