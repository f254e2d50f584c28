"""The walker's recipe: find formulas for training rows, and count the steps that they take."""

import time
from itertools import islice, takewhile

import click

from nextterm.cli import run
from nextterm.experiment.training import training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.formula.sequences.catalogue import read_counts, write_counts
from nextterm.formula.sequences.fitting import count_steps
from nextterm.formula.sequences.search import FormulaSearch
from nextterm.progress import note


@stage(__file__)
@training_options(minutes=30)
@click.option("--rows", type=click.IntRange(1), default=20_000, help="Training rows to find formulas for.")
def main(experiment: Experiment, minutes: float, retrain: str | None, rows: int) -> None:
    """Search with the prior weights (anew) or the fitted ones (onward), and fit the walker to what is found."""
    workspace = experiment.workspace
    if not retrain and not workspace.toy:
        note(f"{experiment.name}: fitted weights are in place, so training is skipped")
        return
    held_out = {key for part in workspace.benchmark.held_out.values() for key in part.rows}
    known = (terms for key, terms in workspace.benchmark.train.items() if key not in held_out)
    # The toy run starts from the shipped weights, to share their catalogue.
    search = FormulaSearch({} if retrain == "anew" else read_counts())
    deadline = time.monotonic() + 60 * minutes
    in_time = takewhile(lambda _: time.monotonic() < deadline, islice(known, 200 if workspace.toy else rows))
    counts, formulas = count_steps(search, in_time)
    path = workspace.trained(experiment.member).with_suffix(".json")
    write_counts(path, counts)
    note(f"{experiment.name}: wrote the steps of {formulas:,} formulas to {path}")


if __name__ == "__main__":
    run(main)
