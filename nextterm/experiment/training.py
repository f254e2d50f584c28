"""The prepro and train stages of the experiments that learn from the sequences themselves."""

import random
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError, Terms
from nextterm.experiment.workspace import Experiment
from nextterm.files import copy
from nextterm.formats.kaggle import read_rows
from nextterm.formats.writing import write_rows
from nextterm.neural.recipe import Encoding, Schedule, Size
from nextterm.progress import note

if TYPE_CHECKING:
    from nextterm.neural.training import Trainer


def _prepared(experiment: Experiment) -> Path:
    return experiment.folder / f"sequences-{experiment.workspace.benchmark.fingerprint}.csv"


def prepare_sequences(experiment: Experiment, shortest: int) -> None:
    """Writes, shuffled, every sequence of at least `shortest` terms that may be learnt from."""
    if not _prepared(experiment).exists():
        known = [row for row in experiment.workspace.benchmark.known() if len(row[1]) >= shortest]
        random.Random(0).shuffle(known)
        write_rows(_prepared(experiment), dict(known))
    note(f"{experiment.name}: the sequences to learn from are in {_prepared(experiment)}")


def training_options(minutes: float) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        budget = click.FloatRange(0, min_open=True)
        function = click.option("--minutes", type=budget, default=minutes, help="The time budget.")(function)
        return click.option(
            "--retrain",
            type=click.Choice(["anew", "onward"]),
            is_flag=False,
            flag_value="anew",
            help="Train although a checkpoint is in place: anew, or onward from its weights.",
        )(function)

    return decorate


def skips_training(experiment: Experiment, kind: str, retrain: str | None) -> bool:
    if retrain or not experiment.checkpoint.exists():
        return False
    Checkpoint.load(experiment.checkpoint, kind)
    note(f"{experiment.name}: {experiment.checkpoint} is in place, so training is skipped")
    return True


def train(
    experiment: Experiment,
    new_trainer: Callable[[Schedule, Path, dict[str, Any]], Trainer],
    schedule: Schedule,
    description: dict[str, Any],
    retrain: str | None,
) -> None:
    """Trains, or goes on with a killed training, and puts the best weights in place.

    `description` holds the checkpoint's `kind` and says what `data` it learns from.
    """
    from nextterm.neural.weights import unpack_weights

    start = Checkpoint.load(experiment.checkpoint, description["kind"]) if retrain == "onward" else None
    if start:
        earlier = {key: start.description.get(key) for key in ("data", "training", "earlier")}
        description = {**description, "earlier": earlier}
        # Another seed, or it would begin by reading again what it has just read.
        schedule = schedule.reseeded(start.description["training"]["schedule"]["seed"] + 1)
    training = new_trainer(schedule, experiment.folder / "training", description)
    if start:
        unpack_weights(training.model, start, experiment.checkpoint)
    note(
        f"{experiment.name}: training {training.model.count_params():,} weights, {schedule.minutes:g} minutes"
    )
    copy(training.run(), experiment.workspace.trained(experiment.member))


def train_language_model(
    experiment: Experiment, encoding: Encoding, size: Size, schedule: Schedule, retrain: str | None
) -> None:
    if skips_training(experiment, encoding.kind, retrain):
        return
    if not _prepared(experiment).exists():
        raise InputError(f"{experiment.name}: nothing is prepared for this data; run its prepro.py first")
    if experiment.workspace.toy:
        size, schedule = Size(16, 32, size.dropout), schedule.toy()

    # Keras takes seconds to import, and a skipped training should not.
    from nextterm.neural.language_model import trainer

    sequences: list[Terms] = list(read_rows(_prepared(experiment)).values())
    data = {"fingerprint": experiment.workspace.benchmark.fingerprint, "sequences": len(sequences)}
    description = {"kind": encoding.kind, "data": data}
    train(experiment, partial(trainer, sequences, encoding, size), schedule, description, retrain)
