"""Predicts with enumerated formulas."""

from functools import partial

from nextterm.cli import run
from nextterm.core import Effort
from nextterm.experiment.submitting import submit, submit_options, usual_parts
from nextterm.experiment.workspace import Experiment, stage
from nextterm.formula.sequences.catalogue import SHIPPED_COUNTS
from nextterm.methods import formula
from nextterm.shards import Workers


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, workers: Workers) -> None:
    """Store the formulas' values for the held-out and the test rows, and write a submission."""
    trained = experiment.workspace.trained(experiment.member).with_suffix(".json")
    # A toy's weights would cost a catalogue of their own, and make it worse.
    own = trained if trained.exists() and not experiment.workspace.toy else None
    load = partial(formula.load, counts=own or SHIPPED_COUNTS)
    submit(experiment, usual_parts(experiment, load), effort, workers, own)


if __name__ == "__main__":
    run(main)
