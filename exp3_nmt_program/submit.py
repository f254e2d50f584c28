"""Predicts with the programs that the translator, the corpus and mutation find."""

from functools import partial

from exp3_nmt_program.folders import corpus_folder, packed_corpus
from nextterm.cli import run
from nextterm.core import Effort
from nextterm.experiment.submitting import (
    Load,
    checkpoint_of,
    part_by_part,
    submit,
    submit_options,
    usual_parts,
)
from nextterm.experiment.workspace import Experiment, stage
from nextterm.methods import program
from nextterm.shards import Workers


def _loader(experiment: Experiment, for_test: bool) -> Load:
    folder = corpus_folder(experiment, for_test)
    return partial(program.load, folder=folder, checkpoint=checkpoint_of(experiment))


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, workers: Workers) -> None:
    """Store the shortest program's next term for the held-out and the test rows, and write a submission."""
    parts = usual_parts(experiment, _loader(experiment, for_test=False))
    parts["test"] = (_loader(experiment, for_test=True), parts["test"][1])
    submit(
        experiment,
        parts,
        effort,
        workers,
        experiment.checkpoint,
        part_by_part,
        prepare=lambda part: packed_corpus(experiment, for_test=part == "test"),
    )


if __name__ == "__main__":
    run(main)
