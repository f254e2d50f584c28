"""Expands polynomials with the trained model."""

import time
from pathlib import Path

import click

from exp7_polynomial.folders import part_path, read_summary, with_own_data
from exp7_polynomial.lines import numbered_lines, read_pairs
from nextterm.checkpoint import Checkpoint
from nextterm.cli import run
from nextterm.core import InputError
from nextterm.experiment.submitting import submit_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.neural.beam import Beam
from nextterm.neural.polynomial_encoding import PolynomialEncoding
from nextterm.neural.translation import Translator
from nextterm.progress import note

BEAM = Beam(width=3, margin=4)


class Expander:
    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(f"{path} is missing; run this experiment's train.py")
        self.path, self.checkpoint = path, Checkpoint.load(path, PolynomialEncoding.kind)
        self.encoding = PolynomialEncoding(**self.checkpoint.description["encoding"])

    def expand(self, lines: list[str]) -> list[str]:
        # A test line may be longer than any training line. It counts, as a wrong one.
        sources = [self.encoding.source(line[: self.encoding.longest]) for line in lines]
        found = Translator.load(self.checkpoint, self.path).translate(sources, BEAM)
        return [
            self.encoding.expansion(line, best[0].tokens if best else []) for line, best in zip(lines, found)
        ]


def expand_file(expander: Expander, file: Path) -> None:
    lines = list(numbered_lines(file))
    for place, factored, _ in lines:
        if refusal := expander.encoding.refusal(factored):
            raise InputError(f"{place}: {refusal}")
    for place, factored, _ in lines:
        if novelty := expander.encoding.novelty(factored):
            note(
                f"{place}: outside the trained ranges, so expect a wrong expansion; the model never saw {novelty}"
            )
    expansions = expander.expand([factored for _, factored, _ in lines])
    click.echo("\n".join(expansions))
    if marks := [expansion == answer for expansion, (_, _, answer) in zip(expansions, lines) if answer]:
        note(f"{sum(marks):,} of the {len(marks):,} lines with an answer match it.")


def evaluate(expander: Expander, experiment: Experiment) -> None:
    from exp7_polynomial.report import TEST_SETS, write_report

    data = read_summary(experiment)
    tests = {name: read_pairs(part_path(experiment, name)) for name in TEST_SETS}
    lines, started = [factored for pairs in tests.values() for factored, _ in pairs], time.process_time()
    expansions = dict(zip(lines, expander.expand(lines)))
    note(
        f"{experiment.name}: expanded {len(lines):,} lines in {time.process_time() - started:.0f} CPU seconds"
    )
    click.echo(write_report(experiment, tests, expansions, data, expander.checkpoint.description))


@stage(__file__)
@submit_options
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
def main(experiment: Experiment, file: Path | None, **_: object) -> None:
    """Print the expansion of each line of FILE. Without FILE, score the model on the two test sets.

    --effort, --jobs and --scheduler change nothing here.
    """
    experiment = with_own_data(experiment)
    expander = Expander(experiment.checkpoint)
    if file:
        expand_file(expander, file)
    else:
        evaluate(expander, experiment)


if __name__ == "__main__":
    run(main)
