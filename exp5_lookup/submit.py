"""Predicts by looking rows up among known sequences."""

from functools import partial

from nextterm.cli import run
from nextterm.core import Effort
from nextterm.experiment.candidates import SHARD_ROWS, WITHOUT_PROGRAMS
from nextterm.experiment.indexes import built_index, index_folder
from nextterm.experiment.submitting import Load, shards_to_score, submit, submit_options, usual_parts
from nextterm.experiment.workspace import Experiment, stage
from nextterm.methods import lookup
from nextterm.shards import Workers


def _index_for(part: str) -> str:
    return {"test": "final", WITHOUT_PROGRAMS: "kaggle"}.get(part, "fitting")


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, workers: Workers) -> None:
    """Store the matches of the held-out and the test rows, and write a submission."""
    benchmark, scorer = experiment.workspace.benchmark, experiment.checkpoint_or_bundled("lookup")

    def loader(part: str) -> Load:
        return partial(lookup.load, folder=index_folder(experiment, _index_for(part)), checkpoint=scorer)

    parts, rows = usual_parts(experiment, loader("validation")), list(benchmark.test.values())
    parts["test"] = (loader("test"), rows)
    if "programs" in benchmark.files and (scored := shards_to_score(benchmark)):
        # For the table's line on Kaggle's files alone.
        parts[WITHOUT_PROGRAMS] = (loader(WITHOUT_PROGRAMS), rows[: scored * SHARD_ROWS])
    submit(
        experiment,
        parts,
        effort,
        workers,
        scorer,
        prepare=lambda part: built_index(experiment, _index_for(part)),
    )


if __name__ == "__main__":
    run(main)
