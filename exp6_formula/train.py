"""The walker's recipe: find formulas for training rows, and count the steps that they take."""

import time
from itertools import takewhile

import click

from nextterm.cli import run
from nextterm.experiment.training import training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.pretrained.weight_files import describe, inherited, replacing_weights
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
    from nextterm.experiment.seen import record_seen
    from nextterm.formula.sequences.catalogue import read_counts, write_counts
    from nextterm.formula.sequences.fitting import count_steps
    from nextterm.formula.sequences.search import FormulaSearch

    start = None if retrain == "anew" else experiment.checkpoint_or_bundled("formula")
    search = FormulaSearch(read_counts(start) if start else {})
    deadline = time.monotonic() + 60 * minutes
    known = workspace.benchmark.whole_rows()[: 200 if workspace.toy else rows]
    counts, formulas = count_steps(search, takewhile(lambda _: time.monotonic() < deadline, known))
    data = {"fingerprint": workspace.benchmark.fingerprint, "formulas": formulas}
    # Unless asked for, a toy's costs are not put in place: they would take a catalogue of their own.
    path = (workspace.trained(experiment.member) if retrain else experiment.folder / "toy").with_suffix(
        ".json"
    )
    with replacing_weights(path) as scratch:
        write_counts(scratch, counts, data=data, earlier=inherited(describe(start)) if start else None)
    record_seen(workspace, describe(path))
    note(f"{experiment.name}: wrote the steps of {formulas:,} formulas to {path}")


if __name__ == "__main__":
    run(main)
