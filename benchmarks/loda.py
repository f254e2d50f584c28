"""Times the LODA machine on the two speed files, and checks a sample of a corpus against its listed terms.

    python benchmarks/loda.py CORPUS --validate loda-speed-validate.tsv.xz --evaluate loda-speed-evaluate.tsv.xz

A line of a speed file holds a sequence's number, its offset, a count of terms and a one-line program,
between tabs. Times are CPU seconds. They leave out start-up and the parsing of the speed file, and include
the reading of called programs. Each run starts with no remembered `seq` results.
"""

import lzma
import random
import time
from collections import Counter
from pathlib import Path

import click

from nextterm.cli import run
from nextterm.formats.programs import read_programs
from nextterm.loda.check import check_programs
from nextterm.loda.library import Library
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.syntax import parse_line

EXISTING = click.Path(exists=True, path_type=Path)
BATCH = 1000


def time_file(path: Path, steps: int, library: Library) -> None:
    with lzma.open(path, "rt") as file:
        rows = [line.rstrip("\n").split("\t") for line in file]
    programs = [parse_line(f"#offset {offset};{text}") for _, offset, _, text in rows]
    counts = [int(row[2]) for row in rows]
    for exact in (True, False):
        machine = Machine(library, Limits(steps=steps, exact=exact))
        outcomes: Counter[str] = Counter()
        terms = 0
        started = time.process_time()
        for first in range(0, len(rows), BATCH):
            for result in machine.evaluate_many(
                programs[first : first + BATCH], counts[first : first + BATCH]
            ):
                outcomes[result.status.name.lower()] += 1
                terms += len(result.terms)
        seconds = time.process_time() - started
        print(f"{path.name}, {'exact' if exact else '64 bits only'}: {seconds:.2f} s, {terms:,} terms")
        print("   ", ", ".join(f"{name} {count:,}" for name, count in outcomes.most_common()))


@click.command(help=__doc__)
@click.argument("corpus", type=EXISTING)
@click.option("--validate", type=EXISTING, help="Run at 10,000 steps a term.")
@click.option("--evaluate", type=EXISTING, help="Run at 1,000,000 steps a term.")
@click.option("--sample", default=0, help="How many corpus programs to check, chosen with seed 0.")
def main(corpus: Path, validate: Path | None, evaluate: Path | None, sample: int) -> None:
    library = Library.open(corpus)
    Machine().evaluate(parse_line("add $0,1"), 1)  # compiles, or loads the compiled code
    for path, steps in ((validate, 10_000), (evaluate, 1_000_000)):
        if path:
            time_file(path, steps, library)
    if sample:
        files = sorted(read_programs(corpus), key=lambda file: file.number)
        chosen = random.Random(0).sample(files, min(sample, len(files)))
        started = time.process_time()
        verdicts = list(check_programs(chosen, Machine(library)))
        print(f"{len(chosen):,} of {len(files):,} programs: {time.process_time() - started:.1f} s")
        print("   ", dict(Counter(verdict.outcome for verdict in verdicts)))
        for verdict in verdicts:
            if verdict.outcome != "ok":
                print("   ", verdict)


if __name__ == "__main__":
    run(main)
