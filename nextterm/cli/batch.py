"""`nextterm batch`: predicts every row of a Kaggle file."""

import math
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from nextterm.cli._options import effort_option, methods_option
from nextterm.core import Effort, InputError, Terms
from nextterm.formats.kaggle import read_rows, write_answers
from nextterm.methods import choose_methods
from nextterm.predictor import predict_rows
from nextterm.shards import default_jobs, map_shards

DETAILS = ("Probability", "Method", "Explanation")
# A smaller shard does not repay starting a worker, and a larger one leaves a core idle at the end.
_SHARD_ROWS = (200, 2000)


def _answer(
    methods: Sequence[str], effort: Effort, details: bool, rows: Sequence[Terms]
) -> list[list[object]]:
    firsts = [choices[0] for choices in predict_rows(rows, methods, effort)]
    if not details:
        return [[first.value] for first in firsts]
    return [
        [first.value, f"{first.probability:.4f}", first.reasons[0].method, first.reasons[0].explanation()]
        for first in firsts
    ]


@click.command("batch")
@click.argument("rows", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("-o", "--out", required=True, type=click.Path(dir_okay=False, path_type=Path), help="Id,Last.")
@click.option("--details", is_flag=True, help=f"Add the columns {','.join(DETAILS)}.")
@methods_option
@effort_option
@click.option("--jobs", type=click.IntRange(1), default=default_jobs, help="Processes.  [default: up to 4]")
def command(
    rows: Path, out: Path, details: bool, methods: list[str] | None, effort: Effort, jobs: int
) -> None:
    """Predict the next term of each row of ROWS, a table with the columns Id and Sequence."""
    if out.exists() and out.samefile(rows):
        raise InputError(f"{out} is the input; give the output another name")
    answer = partial(_answer, choose_methods(methods, effort), effort, details)
    sequences = read_rows(rows)
    terms = list(sequences.values())
    size = min(max(math.ceil(len(terms) / (4 * jobs)), _SHARD_ROWS[0]), _SHARD_ROWS[1])
    shards = [terms[start : start + size] for start in range(0, len(terms), size)]
    answers = (cells for shard in map_shards(answer, shards, jobs, "predicting") for cells in shard)
    write_answers(out, ([key, *cells] for cells, key in zip(answers, sequences)), DETAILS if details else ())
