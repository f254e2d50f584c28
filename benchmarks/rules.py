"""Scores and times the rules beside SymPy and, if it is installed, FriCAS, on the first rows of a Kaggle file.

Each system's first choice counts, and the mode stands in where it has none. Times are CPU time, after a warm-up.
"""

import os
import re
import select
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from operator import mul
from pathlib import Path
from statistics import mode

import click
import sympy

from nextterm.cli import run
from nextterm.core import Effort, Terms
from nextterm.formats.kaggle import read_answers, read_rows
from nextterm.rules.engine import find_rules

SYMPY_CAP, FRICAS_CAP = 0.3, 1.5  # CPU seconds a row
GUESSERS = ("Pade", "PRec", "Rat", "Holo", "Alg", "Rec", "ADE", "FE")
# One with a rule, and some without, so that every table and library is loaded before the clock starts
WARM_UP = [
    (1, 1, 2, 5, 14, 42, 132, 429, 1430),
    (1, 2, 3, 5, 8, 13, 21),
    (1, 4, 6, 11, 19, 22, 31, 47, 50, 68, 71),
]

Answer = tuple[int | None, float]  # the next term, and the CPU seconds spent on it


def by_rules(terms: Terms, effort: Effort = "normal") -> Answer:
    started = time.process_time()
    candidates = find_rules(terms, effort)
    return candidates[0].value if candidates else None, time.process_time() - started


def _time_out(*_: object) -> None:
    raise TimeoutError


def by_sympy(terms: Terms) -> Answer:
    started, value = time.process_time(), None
    signal.signal(signal.SIGPROF, _time_out)
    try:
        signal.setitimer(signal.ITIMER_PROF, SYMPY_CAP)
        sequence = sympy.sequence(terms, (sympy.Symbol("n"), 0, len(terms) - 1))
        weights = sequence.find_linear_recurrence(len(terms))
        signal.setitimer(signal.ITIMER_PROF, 0)
    except TimeoutError:
        weights = []
    if weights and (total := sympy.Add(*map(mul, weights, terms[::-1]))).is_Integer:
        value = int(total)
    return value, time.process_time() - started


class Fricas:
    """One process that serves all rows, and is started again, off the clock, after a row passes the cap."""

    def __init__(self) -> None:
        self.asked = 0
        self._start()

    def _start(self) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(
            ["fricas", "-nosman"], stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT
        )
        self._ask(
            ")set messages type off\n)set messages prompt none\n)set history off\n)set break resume",
            float("inf"),
        )
        for terms in WARM_UP:
            self._guess(terms, float("inf"))

    def _cpu(self) -> float:
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def _ask(self, command: str, deadline: float) -> str:
        """What the command prints. Raises TimeoutError once the process's CPU time passes the deadline."""
        assert self.process.stdin and self.process.stdout
        self.asked += 1
        marker = f')lisp (progn (format t "~%done-~a.~%" {self.asked}) (force-output))\n'.encode()
        os.write(self.process.stdin.fileno(), f"{command}\n".encode() + marker)
        output, quiet = b"", 0
        while f"done-{self.asked}.".encode() not in output:
            if self._cpu() > deadline or self.process.poll() is not None:
                raise TimeoutError
            if select.select([self.process.stdout], [], [], 0.02)[0]:
                output += os.read(self.process.stdout.fileno(), 1 << 16)
            elif (quiet := quiet + 1) % 50 == 0:
                os.write(self.process.stdin.fileno(), marker)  # after an error it discards its input
        return output.decode()

    def _guess(self, terms: Terms, deadline: float) -> int | None:
        self._ask(f"terms: List FRAC INT := {list(terms)};", deadline)
        for guesser in GUESSERS:
            shown = f'PRINC(concat(["<", string(eval(first(found), n = {len(terms)})::INT), ">"]))$Lisp'
            command = f"found := guess{guesser}(terms);\nif not empty?(found) then {shown};"
            printed = self._ask(command, deadline)
            if found := re.search(r"<(-?\d+)>", printed):
                return int(found[1])
        return None

    def __call__(self, terms: Terms) -> Answer:
        started = self._cpu()
        try:
            return self._guess(terms, started + FRICAS_CAP), self._cpu() - started
        except TimeoutError:
            self.close()
            self._start()
            return None, FRICAS_CAP

    def close(self) -> None:
        self.process.kill()
        self.process.wait()


def measure(system: Callable[[Terms], Answer], rows: list[tuple[Terms, int]]) -> tuple[float, float]:
    """Accuracy, and CPU seconds a row."""
    for terms in WARM_UP:
        system(terms)
    right, seconds = 0, 0.0
    for terms, answer in rows:
        value, spent = system(terms)
        right += (mode(terms) if value is None else value) == answer
        seconds += spent
    return right / len(rows), seconds / len(rows)


@click.command(help=__doc__)
@click.argument("test", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("solution", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", "count", default=500, type=click.IntRange(1), help="How many rows with an answer.")
def main(test: Path, solution: Path, count: int) -> None:
    answers = read_answers(solution)
    rows = list(
        islice(((terms, answers[key]) for key, terms in read_rows(test).items() if key in answers), count)
    )
    if not rows:
        raise click.UsageError("the solution answers none of the rows")
    results = {"nextterm's rules": measure(by_rules, rows)}
    results["The same at effort quick"] = measure(partial(by_rules, effort="quick"), rows)
    results[f"SymPy {sympy.__version__}, cap {SYMPY_CAP} s"] = measure(by_sympy, rows)
    if shutil.which("fricas"):
        fricas = Fricas()
        results[f"FriCAS, {len(GUESSERS)} guessers, cap {FRICAS_CAP} s"] = measure(fricas, rows)
        fricas.close()
    ours = results["nextterm's rules"][1]
    print(
        f"| System, on {len(rows)} rows | Accuracy | CPU s a row | Time against the rules |\n|---|---|---|---|"
    )
    for name, (accuracy, seconds) in results.items():
        print(f"| {name} | {accuracy:.3f} | {seconds:.4f} | {seconds / ours:.1f} |")


if __name__ == "__main__":
    run(main)
