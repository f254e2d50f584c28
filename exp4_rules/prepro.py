"""Rules need nothing prepared: each is guessed from one row's own terms."""

from nextterm.cli import run
from nextterm.experiment.workspace import Experiment, stage
from nextterm.progress import note


@stage(__file__)
def main(experiment: Experiment) -> None:
    """Check that the rows can be read, before any time is spent on them."""
    benchmark = experiment.workspace.benchmark
    held_out = sum(len(part.rows) for part in benchmark.held_out.values())
    note(f"{experiment.name}: {held_out:,} held-out rows and {len(benchmark.test):,} test rows are readable")


if __name__ == "__main__":
    run(main)
