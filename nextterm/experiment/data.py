"""`make data`: takes a benchmark's files, or downloads the OEIS and cuts one."""

import random
import shutil
import tempfile
from pathlib import Path

import click

from nextterm.benchmark import Benchmark, find_files
from nextterm.cli import run
from nextterm.download import PublicFiles, fetch_public
from nextterm.experiment.sample import write_benchmark
from nextterm.experiment.workspace import DATA
from nextterm.formats.oeis import read_stripped
from nextterm.formats.programs import read_programs, write_programs
from nextterm.progress import note

KAGGLE_ROWS = 113_845  # in each of train and test


def cut(public: PublicFiles, folder: Path) -> None:
    """Splits the OEIS at random as Kaggle did, and keeps the programs that give no answer away."""
    sequences = {
        key: terms for key, terms in sorted(read_stripped(public.stripped).items()) if len(terms) > 1
    }
    draw, rows = random.Random(0), min(KAGGLE_ROWS, len(sequences) // 2)
    keys = draw.sample(list(sequences), 2 * rows)
    # Ids are not A-numbers, which would let anybody look an answer up.
    key_of = dict(zip(map(str, draw.sample(range(1, 2 * rows + 1), 2 * rows)), keys))
    train, test = (sorted(ids, key=int) for ids in (list(key_of)[:rows], list(key_of)[rows:]))
    write_benchmark(folder, *({row: sequences[key_of[row]] for row in ids} for ids in (train, test)))
    held_out = {int(key_of[row][1:]) for row in [*test, *Benchmark(folder).held_out["validation"].rows]}
    kept = (program for program in read_programs(public.programs) if program.number not in held_out)
    write_programs(folder / "loda-programs.tar.gz", kept)


def _check(folder: Path) -> str:
    benchmark = Benchmark(folder)
    return (
        f"{len(benchmark.train):,} training rows, {len(benchmark.test):,} test rows, "
        f"{len(benchmark.solution()):,} known answers and {len(benchmark.corpus):,} LODA programs"
    )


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
@click.option("--from", "source", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--data", type=click.Path(file_okay=False, path_type=Path), default=DATA, show_default=True)
def main(source: Path | None, data: Path) -> None:
    """Take the files of --from or of --data; with none, download the OEIS and cut a benchmark."""
    data.mkdir(parents=True, exist_ok=True)
    if source.samefile(data) if source else find_files(data):
        note(f"{data} holds {_check(data)}.")
        return
    with tempfile.TemporaryDirectory(prefix=".part-", dir=data) as name:
        staged = Path(name)
        if source is None:
            cut(fetch_public(data / "downloads"), staged)
        summary = _check(source or staged)
        for path in find_files(source).values() if source else ():
            if path.is_dir():
                write_programs(staged / "loda-programs.tar.gz", read_programs(path))
            else:
                shutil.copyfile(path, staged / path.name)
        _put_in_place(staged, data)
    note(f"{data} holds {summary}.")


if __name__ == "__main__":
    run(main)
