"""`make data`: takes a benchmark's files, or downloads the OEIS and cuts one."""

import os
import random
import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePosixPath

import click

from nextterm.benchmark import FILE_NAMES, Benchmark, find_files, find_kaggle_download
from nextterm.cli import run
from nextterm.core import InputError
from nextterm.download import PublicFiles, fetch_public
from nextterm.experiment.sample import write_benchmark
from nextterm.experiment.seen import Exposure, seen_by_shipped
from nextterm.experiment.workspace import DATA, Workspace
from nextterm.formats.oeis import read_stripped
from nextterm.formats.programs import read_programs, write_programs
from nextterm.formats.text import naming_damage
from nextterm.pretrained import bundled, read_manifest
from nextterm.pretrained.weight_files import describe
from nextterm.progress import note

KAGGLE_ROWS = 113_845  # in each of train and test
TABLES = {"train", "test"}
MAX_UNPACKED = 4_000_000_000  # bytes of one file


def cut(public: PublicFiles, folder: Path) -> None:
    """Splits the OEIS at random as Kaggle did, and keeps the programs that give no answer away.

    The test rows are drawn from those that no shipped weight has seen.
    """
    sequences = {
        key: terms for key, terms in sorted(read_stripped(public.stripped).items()) if len(terms) > 1
    }
    draw, rows, seen = random.Random(0), min(KAGGLE_ROWS, len(sequences) // 2), seen_by_shipped()
    shuffled = draw.sample(list(sequences), len(sequences))
    test_keys = dict.fromkeys(
        islice((key for key in shuffled if not seen.saw_next(sequences[key][:-1])), rows)
    )
    if not test_keys:
        raise InputError(f"{public.stripped}: holds no sequence that the shipped weights have not seen")
    # Drawn anew, as the first of `shuffled` are now all seen ones.
    keys = [*draw.sample([key for key in sequences if key not in test_keys], rows), *test_keys]
    # Ids are not A-numbers, which would let anybody look an answer up.
    key_of = dict(zip(map(str, draw.sample(range(1, len(keys) + 1), len(keys))), keys))
    train, test = (sorted(ids, key=int) for ids in (list(key_of)[:rows], list(key_of)[rows:]))
    write_benchmark(folder, *({row: sequences[key_of[row]] for row in ids} for ids in (train, test)))
    held_out = {int(key_of[row][1:]) for row in [*test, *Benchmark(folder).held_out["validation"].rows]}
    kept = (program for program in read_programs(public.programs) if program.number not in held_out)
    write_programs(folder / "loda-programs.tar.gz", kept)


def _check(workspace: Workspace) -> str:
    benchmark = workspace.benchmark if find_files(workspace.data) else Benchmark(workspace.data)
    shipped = {member: describe(bundled(member)) for member in read_manifest()}
    return (
        f"{len(benchmark.train):,} training rows, {len(benchmark.test):,} test rows, "
        f"{len(benchmark.solution()):,} known answers and {len(benchmark.corpus):,} LODA programs.\n"
        + Exposure(workspace, shipped).summary("shipped weights")
    )


def _unpack(download: Path, folder: Path) -> None:
    """Takes a benchmark's files out of a zip, wherever they lie in it, and nothing else."""
    wanted = set().union(*FILE_NAMES.values())
    with naming_damage(download), zipfile.ZipFile(download) as archive:
        for entry in archive.infolist():
            if (name := PurePosixPath(entry.filename).name).lower() in wanted and not entry.is_dir():
                if entry.file_size > MAX_UNPACKED:
                    raise InputError(f"{download}: {name} is larger than the limit of {MAX_UNPACKED:,} bytes")
                if (folder / name).exists():
                    raise InputError(f"{download}: holds two files named {name}; unpack it and keep one")
                with archive.open(entry) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)


def _copy(files: Iterable[Path], folder: Path) -> None:
    for path in files:
        if path.is_dir():
            write_programs(folder / "loda-programs.tar.gz", read_programs(path))
        else:
            shutil.copyfile(path, folder / path.name)


def _gather(source: Path, folder: Path) -> str:
    """Copies the files of a folder or a zip, and says what they hold. A fault is named by the user's path."""
    loose = find_files(source)
    download = (
        source if source.is_file() else None if loose.keys() >= TABLES else find_kaggle_download(source)
    )
    if download and download.is_file():
        _unpack(download, folder)
    elif download:
        _copy(find_files(download).values(), folder)
    taken = find_files(folder).keys()
    _copy((path for role, path in loose.items() if role not in taken), folder)
    try:
        return _check(Workspace(folder))
    except InputError as error:
        raise InputError(str(error).replace(str(folder), str(download or source))) from None


def _put_in_place(staged: Path, data: Path) -> None:
    """Files of another benchmark must not mix with these, and are the user's, so they are moved aside."""
    new, old = find_files(staged), find_files(data)
    if old and not _same(old, new):
        aside = Path(tempfile.mkdtemp(prefix="replaced-", dir=data))
        for path in old.values():
            path.rename(aside / path.name)
        note(f"The files that were in {data} are now in {aside}.")
    # The training file comes last: without it nothing takes the folder for complete.
    for path in reversed(new.values()):
        path.replace(data / path.name)


def _same(old: dict[str, Path], new: dict[str, Path]) -> bool:
    return old.keys() == new.keys() and all(
        old[role].name == path.name and old[role].is_file() and old[role].read_bytes() == path.read_bytes()
        for role, path in new.items()
    )


@click.command()
@click.option("--from", "given", help="A folder of Kaggle-format files, or Kaggle's single download.")
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), default=DATA, show_default=True)
def main(given: str | None, data: Path) -> None:
    """Take the files of --from or of --data; with none, download the OEIS and cut a benchmark."""
    # Most shells leave the tilde in `make data FROM=~/Downloads` as it is.
    source = Path(os.path.expanduser(given)) if given else data
    data.mkdir(parents=True, exist_ok=True)
    in_place, files, download = source.samefile(data), find_files(data), find_kaggle_download(data)
    if in_place and (files.keys() >= TABLES or ((given or files) and not download)):
        note(f"{data} holds {_check(Workspace(data))}")
        return
    with tempfile.TemporaryDirectory(prefix=".part-", dir=data) as name:
        staged = Path(name)
        if in_place and not download:
            cut(fetch_public(data / "downloads"), staged)
            summary = _check(Workspace(staged))
        else:
            summary = _gather(source, staged)
        _put_in_place(staged, data)
    note(f"{data} holds {summary}")


if __name__ == "__main__":
    run(main)
