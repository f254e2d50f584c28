"""Predicts with exact rules."""

from nextterm.cli import run
from nextterm.core import Effort
from nextterm.experiment.submitting import submit, submit_options, usual_parts
from nextterm.experiment.workspace import Experiment, stage
from nextterm.methods import rules


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, jobs: int) -> None:
    """Store what every family of rules proposes for the held-out and the test rows, and write a submission."""
    submit(experiment, usual_parts(experiment, rules.load), effort, jobs)


if __name__ == "__main__":
    run(main)
