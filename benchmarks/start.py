"""How long a question takes as a whole process, as a multiple of importing SymPy in the same run."""

import os
import random
import subprocess
import sys
import tempfile
import time
from math import comb
from statistics import median

import click
from tabulate import tabulate

from nextterm.cli import run

PEER = ("-c", "import sympy")


def questions(draw: random.Random) -> dict[str, list[int]]:
    weight, step = draw.randint(2, 9), draw.randint(2, 9)
    recurrence = [1, step]
    while len(recurrence) < 10:
        recurrence.append(recurrence[-1] + weight * recurrence[-2])
    return {
        "A recurrence, 10 terms": recurrence,
        "Polynomial coefficients, 14 terms": [comb(2 * n, n) * weight**n for n in range(14)],
        "A polynomial, 5 terms": [n * n + step for n in range(5)],
        "Primes, 8 terms": [p for p in range(step, 99) if all(p % d for d in range(2, p))][:8],
        "No rule, 10 terms": draw.sample(range(100), 10),
        "No rule, 30 terms": draw.sample(range(10_000), 30),
        "No rule, 30 rising terms": [draw.randrange(2**n, 2 ** (n + 1)) for n in range(30)],
    }


def seconds(arguments: tuple[str, ...], folder: str) -> float:
    environment = {**os.environ, "XDG_CACHE_HOME": folder, "NEXTTERM_HOME": folder}
    started = time.perf_counter()
    subprocess.run([sys.executable, *arguments], env=environment, check=True, capture_output=True)
    return time.perf_counter() - started


@click.command(help=__doc__)
@click.option("--seed", type=int, default=lambda: random.randrange(10**6), help="To repeat a run.")
@click.option("--repeats", default=5, help="Each time is the median of this many.")
def main(seed: int, repeats: int) -> None:
    lines = []
    for name, terms in questions(random.Random(seed)).items():
        question, times = ("-m", "nextterm", *map(str, terms)), []
        for _ in range(repeats):
            with tempfile.TemporaryDirectory() as folder:
                times.append([seconds(each, folder) for each in (question, question, PEER)])
        first, later, peer = map(median, zip(*times))
        lines.append((name, later, later / peer, first, first / peer))
    names = ["Question", "Seconds", "Times SymPy", "Seconds, empty cache", "Times SymPy"]
    click.echo(f"With the seed {seed}.\n\n{tabulate(lines, names, 'github', floatfmt='.2f')}")


if __name__ == "__main__":
    run(main)
