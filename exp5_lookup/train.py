"""The index is the look-up's model, and prepro.py builds it. How far to trust a match is the ranker's to learn."""

from nextterm.cli import run
from nextterm.experiment.training import training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.progress import note


@stage(__file__)
@training_options(minutes=1)
def main(experiment: Experiment, minutes: float, retrain: str | None) -> None:
    """Nothing depends on the data set but the index. docs/lookup.md says how its scorer of hits is fitted."""
    note(f"{experiment.name}: there is nothing to train")


if __name__ == "__main__":
    run(main)
