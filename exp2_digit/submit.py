"""Predicts with the digit model."""

from nextterm.cli import run
from nextterm.core import Effort
from nextterm.experiment.submitting import submit_options, submit_trained
from nextterm.experiment.workspace import Experiment, stage
from nextterm.methods import digit
from nextterm.shards import Workers


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, workers: Workers) -> None:
    """Store what the beam search writes for the held-out and the test rows, and write a submission."""
    submit_trained(experiment, digit.load, effort, workers)


if __name__ == "__main__":
    run(main)
