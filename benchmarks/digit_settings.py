"""Compares the digit model's sizes and encodings, each trained for the same CPU time."""

import random
import tempfile
import time
from pathlib import Path

import click

from nextterm.cli import run
from nextterm.experiment.workspace import Workspace, workspace_options
from nextterm.methods import digit
from nextterm.neural.digit_encoding import DigitEncoding
from nextterm.neural.language_model import trainer
from nextterm.neural.recipe import Schedule, Size

# Units, last digit first, guides.
SETTINGS = [
    (256, True, True),
    (256, False, True),
    (256, True, False),
    (256, False, False),
    (384, True, True),
    (1000, True, True),
]


@click.command(help=__doc__)
@workspace_options
@click.option("--minutes", default=2.0, show_default=True, help="CPU minutes for each.")
@click.option("--rows", default=3000, show_default=True, help="How many validation rows to score.")
def main(workspace: Workspace, minutes: float, rows: int) -> None:
    sequences = [terms for _, terms in workspace.benchmark.known() if len(terms) > 1]
    random.Random(0).shuffle(sequences)
    validation = workspace.benchmark.held_out["validation"]
    keys = list(validation.rows)[:rows]
    print("| Units | Last digit first | Guides | Held-out loss | Accuracy |\n|---|---|---|---|---|")
    for units, last_digit_first, guided in SETTINGS:
        encoding, size = DigitEncoding(240, last_digit_first, guided), Size(128, units, 0.0)
        schedule = Schedule(minutes, 1, 4096, learning_rate=1.5 / units, warmup_steps=20, reports=1)
        with tempfile.TemporaryDirectory() as folder:
            training = trainer(sequences[:40_000], encoding, size, schedule, Path(folder), {})
            training.clock = time.process_time
            found = digit.load("normal", training.run()).propose([validation.rows[key] for key in keys])
        right = sum(bool(row) and row[0].value == validation.answers[key] for key, row in zip(keys, found))
        loss = training.log.curve[-1]["held_out_loss"]
        print(
            f"| {units} | {last_digit_first} | {guided} | {loss:.3f} | {right / len(keys):.3f} |", flush=True
        )


if __name__ == "__main__":
    run(main)
