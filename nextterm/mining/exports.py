"""Found programs as files for LODA's own tools. Nothing is sent anywhere."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from nextterm.core import Terms
from nextterm.files import write_text
from nextterm.formats.terms import join_terms
from nextterm.loda.syntax import parse_line, to_text
from nextterm.mining.store import Overwrite

_LODA_MATCHERS = ["direct", "linear1", "linear2", "delta", "binary", "decimal"]


def write_programs(folder: Path, lines: Mapping[str, str], rows: Mapping[str, Terms]) -> None:
    """A file for each Id, with the row's terms in a comment, as the corpus has them."""
    for key, line in lines.items():
        name = quote(key, safe="")
        write_text(
            folder / f"{name}.asm", f"; Row {name}\n; {join_terms(rows[key])}\n\n{to_text(parse_line(line))}"
        )


def write_batches(folder: Path, lines: Sequence[str], chunks: int, overwrite: Overwrite) -> None:
    """One-line batch files, and a miners.json in which `loda mine -i batch1` and so on finds each."""
    generators, miners = [], []
    for number in range(chunks):
        name = f"batch{number + 1}"
        path = folder.resolve() / f"{name}.txt"
        write_text(path, "".join(f"{line}\n" for line in lines[number::chunks]))
        generators.append({"name": name, "version": 8, "batchFile": str(path)})
        settings = {"overwrite": overwrite, "enabled": True, "backoff": False}
        miners.append({"name": name, **settings, "generators": [name], "matchers": _LODA_MATCHERS})
    write_text(
        folder / "miners.json", json.dumps({"generators": generators, "miners": miners}, indent=2) + "\n"
    )
