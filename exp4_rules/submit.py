"""Predicts with exact rules."""

from nextterm.cli import run
from nextterm.core import Effort
from nextterm.experiment.submitting import submit, submit_options, usual_parts
from nextterm.experiment.workspace import Experiment, stage
from nextterm.methods import rules
from nextterm.shards import Workers


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, workers: Workers) -> None:
    """Store what every family of rules proposes for the held-out and the test rows, and write a submission."""
    submit(experiment, usual_parts(experiment, rules.load), effort, workers)


if __name__ == "__main__":
    run(main)
