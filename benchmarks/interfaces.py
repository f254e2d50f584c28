"""Times every feature through make, the command line and Python, on inputs that are drawn anew for each run."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from math import comb
from pathlib import Path

import click
from tabulate import tabulate

import nextterm
from exp7_polynomial import generator
from nextterm.cli import run
from nextterm.core import Terms
from nextterm.experiment.sample import generate, write_benchmark
from nextterm.files import write_text
from nextterm.formats.programs import ProgramFile, write_programs
from nextterm.formats.terms import join_terms
from nextterm.formats.writing import write_answers, write_rows
from nextterm.loda.machine import Machine
from nextterm.loda.syntax import parse
from nextterm.progress import note

NEXTTERM = (sys.executable, "-m", "nextterm")
SYMPY = """
import sys, sympy
sys.set_int_max_str_digits(0)
terms = [int(line.split()[-1]) for line in open(sys.argv[1])][:60]
sympy.sequence(tuple(terms), (sympy.Symbol("n"), 0, len(terms) - 1)).find_linear_recurrence(len(terms))
"""
Command = tuple[object, ...]


@dataclass(frozen=True)
class Case:
    feature: str
    size: str
    command: Command = ()
    call: Callable[[], object] | None = None
    make: Command = ()
    peer: Command = ()


def questions(draw: random.Random, folder: Path) -> Iterator[Case]:
    weight, step = draw.randint(2, 9), draw.randint(2, 9)
    recurrence, central = [1, step], [comb(2 * n, n) * weight**n for n in range(16)]
    while len(recurrence) < 10_000:
        recurrence.append(recurrence[-1] + weight * recurrence[-2])
    asked = {
        "A recurrence, 10 terms": recurrence[:10],
        "Polynomial coefficients and a typo, 16 terms": [term + (n == 9) for n, term in enumerate(central)],
        "Primes, 8 terms": [p for p in range(step, 99) if all(p % d for d in range(2, p))][:8],
        "No rule, 30 terms": draw.sample(range(10_000), 30),
        "A recurrence, 10,000 terms": recurrence,
        "A polynomial, 1,000,000 terms": [weight * n * n + step for n in range(1_000_000)],
    }
    for name, terms in asked.items():
        (path := folder / "b.txt").write_text("".join(f"{n} {term}\n" for n, term in enumerate(terms)))
        peer = (sys.executable, "-c", SYMPY, path)
        yield Case("predict", name, (*NEXTTERM, path), partial(nextterm.predict, terms), peer=peer)
    terms = asked["No rule, 30 terms"]
    in_python = partial(nextterm.predict, terms, effort="full")
    yield Case(
        "predict, effort full", "No rule, 30 terms", (*NEXTTERM, *terms, "--effort", "full"), in_python
    )


def numbered(rows: list[Terms]) -> dict[str, Terms]:
    return {str(key): terms for key, terms in enumerate(rows)}


def tables(draw: random.Random, folder: Path) -> Iterator[Case]:
    path, out = folder / "rows.csv", folder / "out.csv"
    for count in (20, 1000):
        write_rows(path, numbered(rows := generate(count, draw.getrandbits(32))))
        yield Case(
            "batch",
            f"{count:,} rows",
            (*NEXTTERM, "batch", path, "-o", out),
            partial(nextterm.predict_many, rows),
        )
        yield Case(
            "loda mine", f"{count:,} rows", (*NEXTTERM, "loda", "mine", path, "--store", folder / f"{count}")
        )
    for count in (100, 50_000):
        rows = [tuple(draw.choices(range(10 ** draw.randint(1, 12)), k=40)) for _ in range(count)]
        write_rows(path, numbered(rows))
        write_answers(out, ((key, terms[-1]) for key, terms in enumerate(rows)))
        yield Case("score", f"{count:,} rows", (*NEXTTERM, "score", out, out))
        yield Case(
            "index",
            f"{count:,} rows",
            ("env", f"NEXTTERM_HOME={folder}/home{count}", *NEXTTERM, "index", path),
        )


def formulas(draw: random.Random, _: Path) -> Iterator[Case]:
    for count in (8, 1000):
        scale, points = draw.randint(2, 9), [[draw.randint(1, 99), draw.randint(1, 99)] for _ in range(count)]
        values = [scale * x * y - y * y for x, y in points]
        command = (*NEXTTERM, "formula", "-i", json.dumps(points), "-o", json.dumps(values))
        yield Case("formula", f"{count:,} points", command, partial(nextterm.find_formula, points, values))


def programs(draw: random.Random, folder: Path) -> Iterator[Case]:
    def text() -> str:
        return f"lpb $0\nadd $1,$0\nmul $1,{draw.randint(2, 99)}\nmod $1,1000003\nsub $0,1\nlpe\nmov $0,$1\n"

    machine, path, archive = Machine(), folder / "program.asm", folder / "programs.tar.gz"
    for count in (10, 5000):
        path.write_text(text())
        in_python = partial(machine.evaluate, parse(path.read_text()), count)
        yield Case("loda eval", f"{count:,} terms", (*NEXTTERM, "loda", "eval", path, "-t", count), in_python)
        listed = (
            f"; {join_terms(machine.evaluate(parse(each), 60).terms)}\n{each}" for each in iter(text, "")
        )
        write_programs(archive, map(ProgramFile, range(1, count + 1), listed))
        yield Case("loda check", f"{count:,} programs", (*NEXTTERM, "loda", "check", archive))


def experiments(draw: random.Random, folder: Path) -> Iterator[Case]:
    for count in (100, 1000):
        rows = list(numbered(generate(2 * count, draw.getrandbits(32))).items())
        write_benchmark(folder / f"data{count}", dict(rows[:count]), dict(rows[count:]))
        where = ("--data", folder / f"data{count}", "--runs", folder / f"runs{count}")
        make, size = ("make", f"WORKSPACE={' '.join(map(str, where))}"), f"{count:,} test rows"
        for target in ("checkpoints", *(f"exp{number}" for number in range(1, 7))):
            yield Case(target, size, make=(*make, target))
        yield Case("ensemble.py", size, (sys.executable, "ensemble.py", *where))
        lines = generator.generate(count, draw.getrandbits(32))
        (path := folder / "polynomials.txt").write_text("".join(f"{factored}\n" for factored, _ in lines))
        yield Case("exp7", f"{count:,} lines", (sys.executable, "-m", "exp7_polynomial.submit", *where, path))


def seconds(work: Command | Callable[[], object] | None) -> float | None:
    started = time.perf_counter()
    if callable(work):
        work()
    elif work:
        subprocess.run(list(map(str, work)), check=True, capture_output=True)
    return time.perf_counter() - started if work else None


@click.command(help=__doc__)
@click.option("--seed", type=int, default=lambda: random.randrange(10**6), help="To repeat a run.")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Also write the table here.")
def main(seed: int, out: Path | None) -> None:
    lines, draw = [], random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NEXTTERM_HOME"] = folder
        # This fills the caches on disk, and loads every method into this process.
        nextterm.predict(draw.sample(range(99), 20), effort="full")
        for cases in (questions, tables, formulas, programs, experiments):
            for case in cases(draw, Path(folder)):
                make, command, call, peer = map(seconds, (case.make, case.command, case.call, case.peer))
                lines.append(
                    (case.feature, case.size, make, command, call, peer and command and peer / command)
                )
                note(f"{case.feature}, {case.size}: {make or command:.2f} s")
    names = ["Feature", "Input", "make, s", "Command, s", "Python, s", "SymPy / command"]
    table = f"Wall-clock times with the seed {seed}.\n\n{tabulate(lines, names, 'github', floatfmt='.2f')}\n"
    click.echo(table)
    if out:
        write_text(out, table)


if __name__ == "__main__":
    run(main)
