"""The polynomial model's recipe."""

import random
from dataclasses import asdict
from functools import partial

from exp7_polynomial.folders import part_path, read_summary, with_own_data
from exp7_polynomial.lines import read_pairs
from exp7_polynomial.splits import reordered
from nextterm.cli import run
from nextterm.experiment.training import skips_training, train, training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.neural.polynomial_encoding import PolynomialEncoding, abstracted
from nextterm.neural.recipe import Schedule, TransformerSize

REORDERED_SHARE = 0.4


@stage(__file__)
@training_options(minutes=45)
def main(experiment: Experiment, minutes: float, retrain: str | None) -> None:
    """Train a Transformer to write the expansion of a factored polynomial."""
    experiment = with_own_data(experiment)
    if skips_training(experiment, PolynomialEncoding.kind, retrain):
        return
    size = TransformerSize(width=128, heads=4, feed_forward=384, encoder_layers=2, decoder_layers=2)
    schedule = Schedule(
        minutes, epochs=30, batch_tokens=3072, learning_rate=4e-3, weight_decay=0.1, optimizer="muon"
    )
    if experiment.workspace.toy:
        size, schedule = TransformerSize(32, 2, 64, 1, 1), schedule.toy()

    data, chance = read_summary(experiment), random.Random(0)
    written, held_out = (read_pairs(part_path(experiment, part)) for part in ("train", "validation"))
    lines = [(abstracted(left), abstracted(right)) for left, right in written]
    lines = [
        (reordered(left, chance) if chance.random() < REORDERED_SHARE else left, right)
        for left, right in lines
    ]
    encoding = PolynomialEncoding.of(written, lines)

    # Keras takes seconds to import, and a skipped training should not.
    from nextterm.neural.translation import trainer

    new_trainer = partial(trainer, encoding.pairs(lines), encoding.pairs(held_out), size, encoding.limits())
    description = {"kind": encoding.kind, "data": data, "encoding": asdict(encoding)}
    train(experiment, new_trainer, schedule, description, retrain)


if __name__ == "__main__":
    run(main)
