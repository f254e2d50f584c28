"""Predicts by looking rows up among known sequences."""

from functools import partial

from nextterm.cli import run
from nextterm.core import Effort, InputError
from nextterm.experiment.candidates import SHARD_ROWS, WITHOUT_PROGRAMS
from nextterm.experiment.indexes import index_folder
from nextterm.experiment.submitting import Load, submit, submit_options, usual_parts
from nextterm.experiment.workspace import Experiment, stage
from nextterm.methods import lookup
from nextterm.shards import Workers


def _using(experiment: Experiment, index: str) -> Load:
    if not lookup.installed(folder := index_folder(experiment, index)):
        raise InputError(f"{experiment.name}: there is no index of this data; run its prepro.py first")
    return partial(lookup.load, folder=folder)


@stage(__file__)
@submit_options
def main(experiment: Experiment, effort: Effort, workers: Workers) -> None:
    """Store the matches of the held-out and the test rows, and write a submission."""
    benchmark = experiment.workspace.benchmark
    parts, rows = usual_parts(experiment, _using(experiment, "fitting")), list(benchmark.test.values())
    parts["test"] = (_using(experiment, "final"), rows)
    if "programs" in benchmark.files and (scored := benchmark.solution().keys()):
        # For the table's line on Kaggle's files alone: the shards up to the last row that is scored.
        last = max(at for at, key in enumerate(benchmark.test) if key in scored)
        parts[WITHOUT_PROGRAMS] = (
            _using(experiment, "kaggle"),
            rows[: (last // SHARD_ROWS + 1) * SHARD_ROWS],
        )
    submit(experiment, parts, effort, workers)


if __name__ == "__main__":
    run(main)
