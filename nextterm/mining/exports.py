"""Found programs as files for LODA's own tools. Nothing is sent anywhere."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from nextterm.core import Terms
from nextterm.files import write_text
from nextterm.formats.terms import join_terms
from nextterm.loda.syntax import parse_line, to_text
from nextterm.mining.store import Overwrite
from nextterm.progress import note

_MINERS = "miners.json"
_LODA_MATCHERS = ["direct", "linear1", "linear2", "delta", "binary", "decimal"]


def _program_path(folder: Path, key: str) -> Path:
    return folder / f"{quote(key, safe='')}.asm"


def _batch_paths(folder: Path, chunks: int) -> list[Path]:
    return [folder / f"batch{number + 1}.txt" for number in range(chunks)]


def paths(asm: Path | None, keys: Iterable[str], export: Path | None, chunks: int) -> Iterator[Path]:
    """The files that `write_programs` and `write_batches` may replace."""
    if asm and asm.is_dir():
        yield from filter(os.path.exists, (_program_path(asm, key) for key in keys))
    if export:
        yield from [*_batch_paths(export, chunks), export / _MINERS]


def write_programs(folder: Path, lines: Mapping[str, str], rows: Mapping[str, Terms]) -> None:
    """A file for each Id, with the row's terms in a comment, as the corpus has them."""
    for key, line in lines.items():
        path = _program_path(folder, key)
        write_text(path, f"; Row {path.stem}\n; {join_terms(rows[key])}\n\n{to_text(parse_line(line))}")


def _keep_local(setup: Path) -> None:
    """Unless told otherwise, loda-cpp submits what it finds. A set-up that is there is the user's own."""
    if not setup.exists():
        write_text(setup, "LODA_MINING_MODE=local\n")
    elif not re.search(rb"^\s*(?i:LODA_MINING_MODE)\s*=\s*local\s*$", setup.read_bytes(), re.MULTILINE):
        note(
            f"{setup} is left as it is. It lacks LODA_MINING_MODE=local, so loda-cpp may submit what it finds."
        )


def write_batches(folder: Path, lines: Sequence[str], chunks: int, overwrite: Overwrite) -> None:
    """One-line batch files, and a miners.json in which `loda mine -i batch1` and so on finds each."""
    generators, miners = [], []
    for number, path in enumerate(_batch_paths(folder.resolve(), chunks)):
        name = path.stem
        write_text(path, "".join(f"{line}\n" for line in lines[number::chunks]))
        generators.append({"name": name, "version": 8, "batchFile": str(path)})
        settings = {"overwrite": overwrite, "enabled": True, "backoff": False}
        miners.append({"name": name, **settings, "generators": [name], "matchers": _LODA_MATCHERS})
    _keep_local(folder / "setup.txt")
    # loda-cpp reads the escape of a letter outside ASCII as one byte.
    config = json.dumps({"generators": generators, "miners": miners}, indent=2, ensure_ascii=False)
    write_text(folder / _MINERS, config + "\n")
