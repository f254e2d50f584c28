"""Rules have no weights. How far to trust each family is learnt by the ranker, in ensemble.py."""

import time
from collections import Counter

import click

from nextterm.cli import run
from nextterm.experiment.training import training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.progress import note


@stage(__file__)
@training_options(minutes=1)
def main(experiment: Experiment, minutes: float, retrain: str | None) -> None:
    """With --retrain, show how often each family's first choice is right on validation rows."""
    if not retrain:
        note(f"{experiment.name}: there is nothing to train")
        return
    from nextterm.methods import rules

    validation, method = experiment.workspace.benchmark.held_out["validation"], rules.load("normal")
    chosen, right, deadline = Counter[str](), Counter[str](), time.monotonic() + 60 * minutes
    for key, terms in validation.rows.items():
        for best in method.propose([terms])[0][:1]:
            chosen[best.family] += 1
            right[best.family] += best.value == validation.answers[key]
        if time.monotonic() > deadline:
            break
    for family, count in chosen.most_common():
        click.echo(f"{family:20} right on {right[family]:5} of {count:5} rows")


if __name__ == "__main__":
    run(main)
