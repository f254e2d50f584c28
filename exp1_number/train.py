"""The number model's recipe."""

import click

from nextterm.cli import run
from nextterm.experiment.training import train_language_model, training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.neural.number_encoding import NumberEncoding
from nextterm.neural.recipe import Schedule, Size


@stage(__file__)
@training_options(minutes=180)
@click.option("--units", type=click.IntRange(1), default=1000, help="The width of each GRU.")
def main(experiment: Experiment, minutes: float, retrain: str | None, units: int) -> None:
    """Train two GRUs to predict each term from those before it, as a value or as a move from them."""
    encoding = NumberEncoding(window=72)
    size = Size(embedding=256, units=units, dropout=0.05)
    schedule = Schedule(minutes, epochs=6, batch_tokens=2048, learning_rate=1.2e-3)
    train_language_model(experiment, encoding, size, schedule, retrain)


if __name__ == "__main__":
    run(main)
