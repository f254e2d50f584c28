"""Formulas need nothing prepared from the data: they are enumerated when they are first needed."""

from nextterm.cli import run
from nextterm.experiment.workspace import Experiment, stage
from nextterm.progress import note


@stage(__file__)
def main(experiment: Experiment) -> None:
    """Check that the rows can be read, before any time is spent on them."""
    note(f"{experiment.name}: {len(experiment.workspace.benchmark.train):,} training rows are readable")


if __name__ == "__main__":
    run(main)
