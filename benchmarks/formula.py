"""Runs find_formula and gplearn on the same tasks, and checks the first formula of each at further points."""

import json
import math
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np

from nextterm.formula import find_formula

CASES = Path(__file__).parents[1] / "tests" / "cases" / "formulas.jsonl"

Task = dict[str, Any]
Answer = tuple[str, list[Any]]  # a formula and its values at the check points


def ours(task: Task, seconds: float) -> Answer:
    best = find_formula(task["inputs"], task["outputs"], seconds=seconds)[0]
    return best.formula, [best(*point) for point in task["check_inputs"]]


def gplearn(task: Task, seconds: float) -> Answer:
    """Default settings, one generation at a time. Its values are rounded as the outputs were."""
    from gplearn.genetic import SymbolicRegressor

    model, started = SymbolicRegressor(generations=0, warm_start=True, random_state=0), time.process_time()
    while time.process_time() - started < seconds:
        model.generations += 1
        model.fit(np.array(task["inputs"], float), np.array(task["outputs"], float))
        if model.run_details_["best_fitness"][-1] < 1e-12:
            break
    decimals = max(len(str(output).partition(".")[2]) for output in task["outputs"])
    return str(model), model.predict(np.array(task["check_inputs"], float)).round(decimals).tolist()


def is_right(values: list[Any], task: Task) -> bool:
    return all(
        value is not None
        and (value == due if isinstance(due, int) else math.isclose(value, due, rel_tol=1e-9))
        for value, due in zip(values, task["check_outputs"])
    )


def whole_process(task: Task) -> float:
    """Seconds from the command's start to its end."""
    arguments = ["formula", "-i", json.dumps(task["inputs"]), "-o", json.dumps(task["outputs"])]
    started = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("nextterm"), *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


@click.command(context_settings={"show_default": True})
@click.argument("cases", type=click.Path(exists=True, path_type=Path), default=CASES)
@click.option("--seconds", default=5.0, help="For each task and each finder.")
@click.option("--peer/--no-peer", default=True, help="Run gplearn too.")
def main(cases: Path, seconds: float, peer: bool) -> None:
    tasks = [json.loads(line) for line in cases.read_text().splitlines()]
    finders: list[Callable[[Task, float], Answer]] = [ours, gplearn] if peer else [ours]
    for finder in finders:
        solved, total = 0, 0.0
        for task in tasks:
            started = time.process_time()
            formula, values = finder(task, seconds)
            spent, right = time.process_time() - started, is_right(values, task)
            solved, total = solved + right, total + spent
            print(f"{task['name']:32}{'right' if right else 'wrong':7}{spent:5.2f} s  {formula[:70]}")
        print(f"{finder.__name__}: {solved} of {len(tasks)} in {total:.1f} CPU seconds\n")
    print("Whole process, first five tasks:", ", ".join(f"{whole_process(task):.2f} s" for task in tasks[:5]))


if __name__ == "__main__":
    main()
