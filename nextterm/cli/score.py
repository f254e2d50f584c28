"""`nextterm score`: a submission's accuracy."""

from pathlib import Path

import click

from nextterm.cli._paths import INPUT_FILE
from nextterm.core import InputError
from nextterm.formats.kaggle import read_answers
from nextterm.formats.terms import quoted
from nextterm.scoring import interval


@click.command("score")
@click.argument("out", type=INPUT_FILE)
@click.argument("solution", type=INPUT_FILE)
def command(out: Path, solution: Path) -> None:
    """Print the accuracy of the submission OUT on the rows of SOLUTION, with its 95% interval."""
    given, answers = read_answers(out), read_answers(solution)
    if missing := [key for key in answers if key not in given]:
        raise InputError(
            f"{out}: lacks {len(missing):,} of the solution's rows, first the Id {quoted(missing[0])}"
        )
    right = sum(given[key] == answer for key, answer in answers.items())
    low, high = interval(right, len(answers))
    click.echo(f"accuracy {right / len(answers):.4f} (95% interval {low:.4f} to {high:.4f}), ", nl=False)
    click.echo(f"{right:,} of {len(answers):,} rows")
