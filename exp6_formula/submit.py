"""Predicts with enumerated formulas."""

from functools import partial

from nextterm.cli import run
from nextterm.core import Effort
from nextterm.experiment.submitting import submit, submit_options, usual_parts
from nextterm.experiment.workspace import Experiment, stage
from nextterm.methods import formula
from nextterm.shards import Workers


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, workers: Workers) -> None:
    """Store the formulas' values for the held-out and the test rows, and write a submission."""
    costs = experiment.checkpoint_or_bundled("formula")
    submit(experiment, usual_parts(experiment, partial(formula.load, counts=costs)), effort, workers, costs)


if __name__ == "__main__":
    run(main)
