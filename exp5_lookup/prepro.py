"""The look-up learns nothing from numbers but the sequences themselves, so its preparation is its index."""

from nextterm.cli import run
from nextterm.experiment.indexes import INDEXES, built_index
from nextterm.experiment.training import retrain_flag
from nextterm.experiment.workspace import Experiment, stage


@stage(__file__)
@retrain_flag
def main(experiment: Experiment, retrain: bool) -> None:
    """Index the training rows, the visible terms of the test rows, and the LODA corpus's listed terms."""
    files = experiment.workspace.benchmark.files.keys()
    needed = {"fitting": retrain or "solution" not in files, "kaggle": files >= {"programs", "solution"}}
    for name in INDEXES:
        if needed.get(name, True):
            built_index(experiment, name)


if __name__ == "__main__":
    run(main)
