"""The one training loop: seeded, bounded in time, and resumable at the batch where it was killed."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.neural.backend import keras
from nextterm.neural.batching import Batch, by_length
from nextterm.neural.engine import Engine
from nextterm.neural.recipe import Schedule
from nextterm.neural.trainable import Network, Trainable
from nextterm.neural.weights import pack_weights
from nextterm.progress import note, progress_bar

STATE, BEST = "state.npz", "best.npz"


@dataclass(frozen=True)
class Task[Example]:
    examples: Sequence[Example]
    held_out: Sequence[Example]  # their loss picks the best weights
    length: Callable[[Example], int]
    encode: Callable[[list[Example], int], tuple[Any, Any]]  # to inputs and targets of that many steps


@dataclass
class Log:
    steps: int = 0
    tokens: int = 0
    seconds: float = 0
    cpu_seconds: float = 0
    curve: list[dict[str, float]] = field(default_factory=list)


def new_model(build: Callable[[Engine], Network], dropout: float, seed: int) -> Trainable:
    """It multiplies in bfloat16 if the CPU can, which trains 1.6 times as fast."""
    keras.utils.set_random_seed(seed)
    native = np._core._multiarray_umath.__cpu_features__.get("AVX512BF16")  # type: ignore[attr-defined]
    return Trainable(build, dropout, dtype="mixed_bfloat16" if native else "float32")


def _optimizer(schedule: Schedule) -> keras.Optimizer:
    """Muon leaves vectors, and weights with `embedding` or `head` in their path, to AdamW at the same rate."""
    decay, clipped = schedule.weight_decay, {"global_clipnorm": schedule.gradient_norm}
    if schedule.optimizer == "muon":
        return keras.optimizers.Muon(
            weight_decay=decay, adam_weight_decay=decay, adam_beta_2=0.98, exclude_layers=["head"], **clipped
        )
    return keras.optimizers.AdamW(weight_decay=decay, beta_2=0.98, **clipped)


class Trainer[Example]:
    """Trains `model`, whose `compute_loss` is the objective. `folder` keeps the state and the best weights.

    `description` goes into the checkpoint. A saved state is resumed only if it has the same description.
    """

    def __init__(
        self,
        model: keras.Model,
        task: Task[Example],
        schedule: Schedule,
        folder: Path,
        description: dict[str, Any],
    ) -> None:
        self.model, self.task, self.schedule = model, task, schedule
        self.folder, self.description = folder, description
        self.clock: Callable[[], float] = time.monotonic
        optimizer = _optimizer(schedule)
        model.compile(optimizer, jit_compile="auto")
        optimizer.build(model.trainable_variables)
        self.variables = [*model.weights, *optimizer.variables]
        for layer in model._flatten_layers():
            self.variables += [generator.state for generator in layer._seed_generators]
        self.lengths = [task.length(example) for example in task.examples]
        self.log = Log()

    def run(self) -> Path:
        """Trains until the schedule ends, and returns the checkpoint of the best weights."""
        self._resume()
        log, schedule, losses = self.log, self.schedule, []
        all_steps = schedule.epochs * len(by_length(self.lengths, schedule.batch_tokens))
        started, cpu_started = self.clock() - log.seconds, time.process_time() - log.cpu_seconds
        reported = done = max(log.seconds / 60 / schedule.minutes, log.steps / all_steps)
        with progress_bar() as bar:
            shown = bar.add_task("training", total=1)
            for batch in itertools.islice(self._batches(), log.steps, None):
                if done >= 1:
                    break
                self.model.optimizer.learning_rate = schedule.rate(log.steps, done)
                losses.append(self._loss(self.model.train_on_batch, self.task.examples, batch))
                log.steps += 1
                log.tokens += sum(self.lengths[member] for member in batch.members)
                log.seconds, log.cpu_seconds = self.clock() - started, time.process_time() - cpu_started
                done = max(log.seconds / 60 / schedule.minutes, log.steps / all_steps)
                bar.update(shown, completed=done)
                if int(done * schedule.reports) > int(reported * schedule.reports):
                    self._report(float(np.mean(losses)))
                    reported, losses = done, []
        best = Checkpoint.load(self.folder / BEST)
        Checkpoint({**best.description, "training": self._summary()}, best.arrays).save(self.folder / BEST)
        (self.folder / STATE).unlink()
        return self.folder / BEST

    def _batches(self) -> Iterator[Batch]:
        for epoch in itertools.count():
            random = np.random.default_rng([self.schedule.seed, epoch])
            yield from by_length(self.lengths, self.schedule.batch_tokens, random)

    def _loss(self, step: Callable[..., Any], examples: Sequence[Example], batch: Batch) -> float:
        self.model.reset_metrics()
        return float(step(*self.task.encode([examples[member] for member in batch.members], batch.steps)))

    def _held_out_loss(self) -> float:
        lengths = [self.task.length(example) for example in self.task.held_out]
        batches = by_length(lengths, self.schedule.batch_tokens)
        losses = [self._loss(self.model.test_on_batch, self.task.held_out, batch) for batch in batches]
        return float(np.average(losses, weights=[sum(lengths[m] for m in each.members) for each in batches]))

    def _summary(self) -> dict[str, Any]:
        return {
            **asdict(self.log),
            "schedule": asdict(self.schedule),
            "parameters": self.model.count_params(),
        }

    def _report(self, loss: float) -> None:
        log, held_out = self.log, self._held_out_loss()
        if all(held_out < point["held_out_loss"] for point in log.curve):
            Checkpoint(self.description, pack_weights(self.model)).save(self.folder / BEST)
        log.curve.append(
            {
                "step": log.steps,
                "cpu_seconds": round(log.cpu_seconds),
                "loss": loss,
                "held_out_loss": held_out,
            }
        )
        arrays = {str(number): variable.numpy() for number, variable in enumerate(self.variables)}
        state = {"kind": "training state", "of": self.description, "log": asdict(log)}
        Checkpoint(state, arrays).save(self.folder / STATE, compress=False)
        note(f"{log.seconds / 60:6.1f} min, step {log.steps}: loss {loss:.4f}, held out {held_out:.4f}")

    def _resume(self) -> None:
        if not (self.folder / STATE).exists():
            return
        state = Checkpoint.load(self.folder / STATE, "training state")
        if state.description["of"] != self.description:
            note("The unfinished training had other data or settings, so this one starts anew.")
            return
        for number, variable in enumerate(self.variables):
            variable.assign(state.arrays[str(number)])
        self.log = Log(**state.description["log"])
        note(f"Resuming at step {self.log.steps}.")
