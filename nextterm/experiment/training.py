"""The prepro and train stages of the experiments that learn from the sequences themselves."""

import random
import shutil
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from nextterm.checkpoint import Checkpoint
from nextterm.core import Terms
from nextterm.experiment.cached import cached, discard_if_unreadable
from nextterm.experiment.workspace import Experiment
from nextterm.formats.kaggle import read_rows
from nextterm.formats.writing import write_rows
from nextterm.neural.recipe import Encoding, Schedule, Size
from nextterm.pretrained.weight_files import inherited, replacing_weights
from nextterm.progress import note

if TYPE_CHECKING:
    from nextterm.neural.training import Trainer


def require_keras() -> None:
    """Says what to install before any time is spent or any file is moved."""
    import nextterm.neural.backend  # noqa: F401


def will_train(experiment: Experiment, retrain: object) -> bool:
    """Whether a network is to be trained. If so, that is known to be possible."""
    if training := bool(retrain) or not experiment.checkpoint.exists():
        require_keras()
    return training


def prepared_sequences(experiment: Experiment, shortest: int = 2) -> Path:
    """A file of every sequence of at least `shortest` terms that may be learnt from, shuffled."""
    benchmark = experiment.workspace.benchmark

    def write(path: Path) -> None:
        known = [row for row in benchmark.known() if len(row[1]) >= shortest]
        random.Random(0).shuffle(known)
        write_rows(path, dict(known))

    return cached(experiment.folder / f"sequences-{benchmark.fingerprint}.csv", write)


def prepare_sequences(experiment: Experiment, shortest: int, retrain: bool = False) -> None:
    if will_train(experiment, retrain):
        note(
            f"{experiment.name}: the sequences to learn from are in {prepared_sequences(experiment, shortest)}"
        )
    else:
        note(f"{experiment.name}: {experiment.checkpoint} is in place, so there is nothing to prepare")


retrain_flag = click.option("--retrain", is_flag=True, help="Prepare to train although weights are in place.")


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
    if will_train(experiment, retrain):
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
    from nextterm.experiment.seen import record_seen
    from nextterm.neural.training import BEST, STATE
    from nextterm.neural.weights import unpack_weights

    start = Checkpoint.load(experiment.checkpoint, description["kind"]) if retrain == "onward" else None
    if start:
        description = {**description, "earlier": inherited(start.description)}
        # Another seed, or it would begin by reading again what it has just read.
        schedule = schedule.reseeded(start.description["training"]["schedule"]["seed"] + 1)
    record_seen(experiment.workspace, description)
    folder = experiment.folder / "training"
    # A state is of use only together with the best weights so far.
    discard_if_unreadable(folder / STATE, lambda state: [Checkpoint.load(p) for p in (state, folder / BEST)])
    training = new_trainer(schedule, folder, description)
    if start:
        unpack_weights(training.model, start, experiment.checkpoint)
    note(
        f"{experiment.name}: training {training.model.count_params():,} weights, {schedule.minutes:g} minutes"
    )
    best = training.run()
    with replacing_weights(experiment.workspace.trained(experiment.member)) as scratch:
        shutil.copyfile(best, scratch)


def train_language_model(
    experiment: Experiment, encoding: Encoding, size: Size, schedule: Schedule, retrain: str | None
) -> None:
    if skips_training(experiment, encoding.kind, retrain):
        return
    if experiment.workspace.toy:
        size, schedule = Size(16, 32, size.dropout), schedule.toy()

    # Keras takes seconds to import, and a skipped training should not.
    from nextterm.neural.language_model import trainer

    sequences: list[Terms] = list(read_rows(prepared_sequences(experiment)).values())
    data = {"fingerprint": experiment.workspace.benchmark.fingerprint, "sequences": len(sequences)}
    description = {"kind": encoding.kind, "data": data}
    train(experiment, partial(trainer, sequences, encoding, size), schedule, description, retrain)
