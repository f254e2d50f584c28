"""`nextterm predict`, the default command: one sequence in, its continuation and the reason out."""

import json
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

import click

from nextterm.asking import exports
from nextterm.asking.answering import Asker
from nextterm.asking.prediction import Prediction
from nextterm.asking.wording import answer_lines
from nextterm.cli._options import effort_option, methods_option
from nextterm.cli._question import read_question
from nextterm.core import Effort, InputError, Language
from nextterm.files import home, write_text
from nextterm.formats.question import Question
from nextterm.formats.terms import MAX_TERMS
from nextterm.methods import choose_methods
from nextterm.progress import note

_OUTPUT = click.Path(dir_okay=False, path_type=Path)
_PATIENCE = 1.5  # seconds after which each further step is announced
_STEPS = {
    "rules": "Guessing rules",
    "lookup": "Looking among known sequences",
    "typos": "Looking for a typo",
    "formula": "Searching formulas",
    "number": "Asking the number model",
    "digit": "Asking the digit model",
    "program": "Searching programs",
}


def _best_so_far(asker: Asker, question: Question) -> tuple[list[Prediction], bool]:
    """The predictions, and whether Ctrl-C cut the search short."""
    started, predictions = time.monotonic(), list[Prediction]()

    def announce(step: str) -> None:
        if step == "program" or time.monotonic() - started > _PATIENCE:
            note(f"{_STEPS[step]}...{' (Ctrl-C gives the best so far)' * bool(predictions)}")

    try:
        for better in replace(asker, announce=announce).answers(question):
            predictions = better
    except KeyboardInterrupt:
        if not predictions:
            raise
        note("Interrupted; this is the best so far.")
        return predictions, True
    return predictions, False


def _mention_index_once() -> None:
    if not (told := home() / "told-about-index").exists():
        note("No index of known sequences is installed; `nextterm index --download` gets the OEIS's.")
        with suppress(OSError):
            write_text(told, "")


@click.command("predict", context_settings={"ignore_unknown_options": True, "show_default": True})
@click.argument("words", metavar="TERMS|FILE|-", nargs=-1, type=click.UNPROCESSED)
@click.option("--terms", "count", type=click.IntRange(1, MAX_TERMS), default=1, help="Continue by this many.")
@click.option("--top", type=click.IntRange(1), default=3, help="The most predictions to give.")
@click.option("--offset", type=int, help="The index of the first term.  [default: the text's, or 0]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--code", type=click.Choice(get_args(Language), False), help="Print the rule as a program.")
@click.option("--bfile", type=_OUTPUT, help="Write the terms and their continuation as a b-file.")
@click.option("--plot", type=_OUTPUT, help="Draw them to a .png, .svg or .pdf file.")
@methods_option
@effort_option
def command(
    words: tuple[str, ...],
    count: int,
    top: int,
    offset: int | None,
    as_json: bool,
    code: Language | None,
    bfile: Path | None,
    plot: Path | None,
    methods: list[str] | None,
    effort: Effort,
) -> int:
    """Continue a sequence and say why. The word `predict` may be left out."""
    if plot and plot.suffix.lower() not in exports.PICTURE_ENDINGS:
        raise InputError(f"{plot}: a picture's name must end in one of {' '.join(exports.PICTURE_ENDINGS)}")
    asker, question = Asker(choose_methods(methods, effort), effort, count, top), read_question(words)
    for output in (bfile, plot):
        if (
            output
            and output.exists()
            and os.path.exists(words[0] if words else "")
            and output.samefile(words[0])
        ):
            raise InputError(f"{output} is the input; give the output another name")
    if question.falling:
        note("The indices fall. The terms are continued in their order, and a(n) here is the file's a(-n).")
    question = question if offset is None else replace(question, offset=offset)
    predictions, interrupted = _best_so_far(asker, question)
    predictions = asker.continued(predictions)

    best, given = predictions[0], question.given
    if bfile:
        exports.write_b_file(bfile, best, given)
    if plot:
        exports.draw(plot, best, given)
    program = exports.program(best, len(given), code) if code else None
    if as_json:
        answer = {
            "read": question.to_json(),
            "predictions": [each.to_json() for each in predictions],
            **({"code": program} if code else {}),
        }
        click.echo(json.dumps(answer))
    else:
        # With --code, standard output holds the program alone.
        click.echo("\n".join(answer_lines(predictions, given, count)), err=bool(code))
        click.echo(program or "", nl=False)
    if code and not program:
        cause = (
            f"{code} cannot express this rule"
            if best.kind == "rule"
            else f"the answer is a {best.kind}, not a rule"
        )
        note(f"nextterm: there is no code, as {cause}")
        return 1
    if methods is None and "lookup" not in asker.methods:
        _mention_index_once()
    return 130 if interrupted else 0
