"""`nextterm batch`: predicts every row of a Kaggle file."""

import pickle
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path

import click

from nextterm.choices import Choice
from nextterm.cli._options import effort_option, methods_option, workers_options
from nextterm.cli._paths import INPUT_FILE, OUTPUT_FILE
from nextterm.core import Effort
from nextterm.files import beside, copy, is_stream, library_digest, refuse_overwriting, stamp, user_index
from nextterm.formats.kaggle import read_rows_into
from nextterm.formats.writing import write_answers
from nextterm.journal import Journal
from nextterm.locking import locked
from nextterm.methods import choose_methods
from nextterm.shards import Workers
from nextterm.tables import Row, TablePredictor

DETAILS = ("Probability", "Method", "Explanation")
_ROWS_IN_MEMORY = 120_000


def _cells(details: bool, choices: list[Choice], _: None) -> list[str]:
    first = choices[0]
    if not details:
        return [str(first.value)]
    reason = first.reasons[0]
    return [str(first.value), f"{first.probability:.4f}", reason.method, reason.explanation()]


def _answers(
    rows: Iterator[Row], predictor: TablePredictor, workers: Workers, journal: Journal
) -> Iterator[list[str]]:
    while some := list(islice(rows, _ROWS_IN_MEMORY)):
        yield from predictor.answers(some, workers, partial(journal.map, workers), journal.folder / "mining")


@contextmanager
def _unfinished(out: Path) -> Iterator[Path]:
    """The folder for the finished shards. It outlasts a failure, unless the output is a stream."""
    if is_stream(out):
        with tempfile.TemporaryDirectory() as temporary:
            yield Path(temporary)
        return
    with locked(out):
        yield (folder := beside(out, "unfinished"))
        shutil.rmtree(folder)


@click.command("batch")
@click.argument("rows", type=INPUT_FILE)
@click.option("-o", "--out", required=True, type=OUTPUT_FILE, help="Id,Last; - is standard output.")
@click.option("--details", is_flag=True, help=f"Add the columns {','.join(DETAILS)}.")
@methods_option
@effort_option
@workers_options
def command(
    rows: Path, out: Path, details: bool, methods: list[str] | None, effort: Effort, workers: Workers
) -> None:
    """Predict the next term of each row of ROWS, a table with the columns Id and Sequence.

    A killed run resumes from a hidden folder beside OUT, which is removed when OUT is written.
    """
    refuse_overwriting([out], [rows, index := user_index()])
    with tempfile.TemporaryFile() as spool:
        # The whole file is read first, so that a fault in its last line shows at once.
        keys = read_rows_into(rows, lambda terms: pickle.dump(terms, spool))
        spool.seek(0)
        chosen = choose_methods(methods, effort, len(keys))
        predictor = TablePredictor(chosen, effort, index, partial(_cells, details))
        settings = repr((library_digest(), stamp(index), chosen, effort, details))
        with _unfinished(out) as folder:
            spooled = ((pickle.load(spool), None) for _ in keys)
            answers = _answers(spooled, predictor, workers, Journal(folder, settings))
            lines = ([key, *cells] for key, cells in zip(keys, answers))
            # Half an output lies in the folder, where a kill leaves it out of sight.
            write_answers(whole := folder / "output" / out.name, lines, DETAILS if details else ())
            copy(whole, out)
