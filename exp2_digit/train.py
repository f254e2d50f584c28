"""The digit model's recipe."""

import click

from nextterm.cli import run
from nextterm.experiment.training import train_language_model, training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.neural.digit_encoding import DigitEncoding
from nextterm.neural.recipe import Schedule, Size


@stage(__file__)
@training_options(minutes=180)
@click.option("--units", type=click.IntRange(1), default=384, help="Of each GRU; the original has 1000.")
def main(experiment: Experiment, minutes: float, retrain: str | None, units: int) -> None:
    """Train two GRUs to write each term, a character at a time."""
    encoding = DigitEncoding(window=240, last_digit_first=True, guided=True)
    size = Size(embedding=128, units=units, dropout=0.0)
    schedule = Schedule(minutes, epochs=10, batch_tokens=6144, learning_rate=min(1 / units, 0.005))
    train_language_model(experiment, encoding, size, schedule, retrain)


if __name__ == "__main__":
    run(main)
