"""Builds the look-up's index from a tenth of a benchmark and from all of it, and asks the validation rows.

    python benchmarks/lookup.py data

Neither index holds a validation row's answer. Times are CPU seconds, and leave out the reading of the data.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from nextterm.benchmark import Benchmark, Part
from nextterm.cli import run
from nextterm.experiment.indexes import known_to
from nextterm.lookup import Known, build_index
from nextterm.lookup.index import FILE_NAME
from nextterm.methods.lookup import load

BATCH = 500
# NumPy is loaded before the clock starts, since every method needs it.
ONE_QUESTION = """
import pathlib, sys, time, numpy
started = time.process_time()
from nextterm.methods.lookup import load
load("quick", pathlib.Path(sys.argv[1])).propose([(1, 2, 5, 14, 42, 132, 429, 1430)])
print(time.process_time() - started)
"""


def measure(known: list[Known], asked: Part, folder: Path) -> dict[str, str]:
    started = time.process_time()
    count = build_index(folder, known)
    built = time.process_time()
    method = load("full", folder)
    opened = time.process_time()
    rows, values = list(asked.rows.values()), []
    for first in range(0, len(rows), BATCH):
        values += [[each.value for each in found] for found in method.propose(rows[first : first + BATCH])]
    answered = time.process_time()
    pairs = list(zip(asked.answers.values(), values))
    alone = float(subprocess.check_output([sys.executable, "-c", ONE_QUESTION, folder]))
    return {
        "Different sequences": f"{count:,}",
        "Build, s": f"{built - started:.1f}",
        "Size, MB": f"{(folder / FILE_NAME).stat().st_size / 1e6:.0f}",
        "Open, ms": f"{1000 * (opened - built):.1f}",
        "A row in a batch, ms": f"{1000 * (answered - opened) / len(rows):.2f}",
        "One question in a new process, s": f"{alone:.2f}",
        "First candidate right": f"{sum(found[:1] == [answer] for answer, found in pairs) / len(rows):.3f}",
        "Any candidate right": f"{sum(answer in found for answer, found in pairs) / len(rows):.3f}",
    }


@click.command(help=__doc__)
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(data: Path) -> None:
    benchmark = Benchmark(data)
    known, asked = list(known_to("fitting", benchmark)), benchmark.held_out["validation"]
    with tempfile.TemporaryDirectory() as scratch:
        tenth, whole = (measure(known[::step], asked, Path(scratch, str(step))) for step in (10, 1))
    print("| | A tenth | All |\n|---|---|---|")
    for name in whole:
        print(f"| {name} | {tenth[name]} | {whole[name]} |")


if __name__ == "__main__":
    run(main)
