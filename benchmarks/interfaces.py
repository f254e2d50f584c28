"""Times single questions through the command line, as whole processes, and through Python.

The peer is a process that imports SymPy and calls `find_linear_recurrence` on the same terms.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from math import comb
from pathlib import Path

import click

import nextterm
from nextterm.cli import run

PEER = """
import sys, sympy
sys.set_int_max_str_digits(0)
terms = [int(line.split()[-1]) for line in open(sys.argv[1])][:60]
sympy.sequence(tuple(terms), (sympy.Symbol("n"), 0, len(terms) - 1)).find_linear_recurrence(len(terms))
"""


def questions(draw: random.Random) -> dict[str, list[int]]:
    weight, step = draw.randint(2, 9), draw.randint(2, 9)
    recurrence = [1, step]
    while len(recurrence) < 10_000:
        recurrence.append(recurrence[-1] + weight * recurrence[-2])
    return {
        "Linear recurrence, 10 terms": recurrence[:10],
        "Polynomial coefficients, 16 terms": [comb(2 * n, n) * weight**n for n in range(16)],
        "The same with a typo": [comb(2 * n, n) * weight**n + (n == 9) for n in range(16)],
        "Primes, 8 terms": [p for p in range(step, 99) if all(p % d for d in range(2, p))][:8],
        "No rule, 30 terms": draw.sample(range(10_000), 30),
        "Linear recurrence, 10,000 terms": recurrence,
        "Polynomial, 1,000,000 terms": [weight * n * n + step for n in range(1_000_000)],
    }


def seconds(command: list[str], environment: dict[str, str], repeats: int) -> float:
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run(command, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


@click.command(help=__doc__)
@click.option("--seed", default=0)
@click.option("--repeats", default=3)
def main(seed: int, repeats: int) -> None:
    print(
        "| Question, as a b-file | First run, s | Command, s | Python, s | SymPy / command |\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NEXTTERM_HOME"], path = folder, Path(folder, "b.txt")
        # The cache starts empty, so each first run pays for what no earlier question built.
        environment = {**os.environ, "XDG_CACHE_HOME": folder}
        for name, terms in questions(random.Random(seed)).items():
            path.write_text("".join(f"{n} {term}\n" for n, term in enumerate(terms)))
            command = [sys.executable, "-m", "nextterm", str(path)]
            first, ours = seconds(command, environment, 1), seconds(command, environment, repeats)
            peer = seconds([sys.executable, "-c", PEER, str(path)], environment, 1)
            nextterm.predict(terms[:40])
            started = time.perf_counter()
            nextterm.predict(terms)
            in_python = time.perf_counter() - started
            print(f"| {name} | {first:.2f} | {ours:.2f} | {in_python:.3f} | {peer / ours:.1f} |", flush=True)


if __name__ == "__main__":
    run(main)
