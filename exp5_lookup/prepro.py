"""The look-up learns nothing from numbers but the sequences themselves, so its preparation is its index."""

from nextterm.cli import run
from nextterm.experiment.indexes import INDEXES, index_folder, known_to
from nextterm.experiment.workspace import Experiment, stage
from nextterm.lookup import build_index
from nextterm.methods.lookup import installed
from nextterm.progress import note


@stage(__file__)
def main(experiment: Experiment) -> None:
    """Index the training rows, the visible terms of the test rows, and the LODA corpus's listed terms."""
    benchmark = experiment.workspace.benchmark
    for name in INDEXES if "programs" in benchmark.files else INDEXES[:2]:
        if not installed(folder := index_folder(experiment, name)):
            note(f"{experiment.name}: building the {name} index")
            build_index(folder, known_to(name, benchmark))


if __name__ == "__main__":
    run(main)
