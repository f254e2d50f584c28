"""The recipe of the look-up's scorer, which orders what the index finds."""

from nextterm.cli import run
from nextterm.experiment.training import training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.progress import note


@stage(__file__)
@training_options(minutes=3)
def main(experiment: Experiment, minutes: float, retrain: str | None) -> None:
    """Ask test rows for their last visible term, and fit the scorer to the hits. It always starts anew and runs to
    its end.
    """
    workspace = experiment.workspace
    if not retrain and not workspace.toy:
        note(f"{experiment.name}: a fitted scorer is in place, so training is skipped")
        return
    from nextterm.experiment.indexes import built_index
    from nextterm.experiment.seen import record_seen
    from nextterm.lookup import Index, fitting

    rows = list(workspace.benchmark.test.values())[-fitting.ROWS :]
    networks, path = (
        fitting.fit(Index(built_index(experiment, "fitting")), rows),
        workspace.trained(experiment.member),
    )
    description = fitting.save(
        networks, {"fingerprint": workspace.benchmark.fingerprint, "rows": len(rows)}, path
    )
    record_seen(workspace, description)
    note(f"{experiment.name}: fitted the scorer on {len(rows):,} rows, and wrote {path}")


if __name__ == "__main__":
    run(main)
