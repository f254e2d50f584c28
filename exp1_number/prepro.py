"""Collects the sequences that the model may learn from."""

from nextterm.cli import run
from nextterm.experiment.training import prepare_sequences, retrain_flag
from nextterm.experiment.workspace import Experiment, stage


@stage(__file__)
@retrain_flag
def main(experiment: Experiment, retrain: bool) -> None:
    """Write the training rows, less every held-out answer, and the visible terms of the test rows."""
    prepare_sequences(experiment, shortest=2, retrain=retrain)


if __name__ == "__main__":
    run(main)
