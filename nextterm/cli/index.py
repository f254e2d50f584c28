"""`nextterm index`: adds files to the known sequences, and says what is known."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import click

from nextterm.cli._known import origin, read_known
from nextterm.cli._paths import INPUT_FILE_OR_FOLDER, given_name
from nextterm.files import home, user_index
from nextterm.formats.programs import ProgramFile
from nextterm.locking import locked
from nextterm.lookup import Index, Known, build_index
from nextterm.lookup.catalogue import Catalogue
from nextterm.lookup.index import MAX_BITS, MAX_TERMS, stored_terms
from nextterm.methods.lookup import installed
from nextterm.mining.corpus import FILE_NAME, Corpus
from nextterm.progress import note


def _read(paths: Iterable[Path], programs: list[ProgramFile]) -> Iterator[Known]:
    for path in paths:
        note(f"Reading {given_name(path)}")
        cut, file = 0, str(path.resolve())
        for known in read_known(path, programs):
            cut += len(stored_terms(known.terms)) < len(known.terms)
            yield Known(known.label, known.terms, known.name, file)
        if cut:
            note(
                f"{given_name(path)}: {cut:,} cut short, to the limit of {MAX_TERMS:,} terms and {MAX_BITS:,} bits each"
            )
    note("Indexing")


def _downloads(fetched: list[Path]) -> Iterator[Path]:
    """Lazy, so that a fault in the index or in another file shows before the wait."""
    from nextterm.download import fetch_public

    fetched += fetch_public(home() / "downloads")
    yield from fetched


def _add(folder: Path, files: tuple[Path, ...], download: bool) -> None:
    fetched: list[Path] = []
    programs: list[ProgramFile] = []
    build_index(folder, _read(chain(files, _downloads(fetched) if download else ()), programs))
    if programs:
        Corpus.load(folder / FILE_NAME).extended(programs).save(folder / FILE_NAME)
    # Until now they let an interrupted run resume. From now on they would keep the next run stale.
    for path in fetched:
        if not any(map(path.samefile, files)):
            path.unlink()


def _summary(index: Index, corpus: Corpus) -> str:
    catalogue = Catalogue.of(index)
    origins = Counter(origin(label) for label, _ in catalogue.entries)
    return "\n".join(
        [
            f"{index.file.path} ({index.file.size / 1e6:,.1f} MB)",
            *(f"{count:>11,} from {name}" for name, count in sorted(origins.items())),
            f"{len(index):>11,} different sequences",
            f"{len(catalogue.names):>11,} names",
            *([f"{len(corpus.programs):>11,} LODA programs"] if corpus.places else []),
        ]
    )


@click.command("index")
@click.argument("files", metavar="[FILE]...", nargs=-1, type=INPUT_FILE_OR_FOLDER)
@click.option("--download", is_flag=True, help="Also fetch the OEIS's terms and names and the LODA programs.")
def command(files: tuple[Path, ...], download: bool) -> None:
    """Add Kaggle tables, OEIS dumps and LODA programs (folder or archive) to the known sequences.

    With no FILE, say what is known. The index is kept under NEXTTERM_HOME, or in the user's data folder.
    """
    folder = user_index()
    if files or download:
        with locked(folder):
            _add(folder, files, download)
    if installed():
        click.echo(_summary(Index(folder), Corpus.load(folder / FILE_NAME)))
    else:
        click.echo(f"Nothing is indexed in {folder}. Name files to add, or use --download.")
