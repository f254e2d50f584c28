"""`nextterm predict`, the default command: one sequence in, its continuation and the reason out."""

import json
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import get_args

import click

from nextterm.asking import exports
from nextterm.asking.answering import Asker
from nextterm.asking.continuing import SECONDS, Budget
from nextterm.asking.prediction import Prediction
from nextterm.asking.wording import answer_lines, why_fewer
from nextterm.cli._options import effort_option, methods_option
from nextterm.cli._paths import OUTPUT_FILE
from nextterm.cli._question import read_question
from nextterm.core import Effort, InputError, Language
from nextterm.files import (
    STANDARD_STREAM,
    home,
    is_standard_output,
    refuse_overwriting,
    user_index,
    write_text,
)
from nextterm.formats.question import Question
from nextterm.formats.terms import MAX_TERMS
from nextterm.methods import choose_methods
from nextterm.progress import note

_PATIENCE = 1.5  # seconds after which each further step is announced
_ONE_PRESS = 1.0  # seconds; a wrapper such as `timeout` may pass a signal on twice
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


def _check_outputs(files: list[Path], words: tuple[str, ...], prints_data: bool) -> bool:
    """Whether standard output is taken by one of the files."""
    taken = sum(map(is_standard_output, files))
    if taken and taken + prints_data > 1:
        raise InputError("standard output holds one thing: JSON, code, the b-file or the picture")
    inputs = [user_index(), Path(words[0]) if len(words) == 1 else None]
    refuse_overwriting([*files, None if taken else STANDARD_STREAM], inputs)
    return bool(taken)


@contextmanager
def _ctrl_c_ends_only(budget: Budget) -> Iterator[None]:
    """Ctrl-C ends the continuation, and what was found still gets written. A later one ends the command."""
    pressed: list[float] = []

    def on_ctrl_c(*_: object) -> None:
        budget.interrupted = True
        pressed.append(time.monotonic())
        if pressed[-1] - pressed[0] > _ONE_PRESS:
            raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    if is_ours := is_main and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, on_ctrl_c)
    try:
        yield
    finally:
        if is_ours:
            signal.signal(signal.SIGINT, signal.default_int_handler)


@click.command("predict", context_settings={"ignore_unknown_options": True, "show_default": True})
@click.argument("words", metavar="TERMS|FILE|-", nargs=-1, type=click.UNPROCESSED)
@click.option("--terms", "count", type=click.IntRange(1, MAX_TERMS), default=1, help="Continue by this many.")
@click.option("--seconds", type=float, default=SECONDS, help="The longest that continuing may take.")
@click.option("--top", type=click.IntRange(1), default=3, help="The most predictions to give.")
@click.option("--offset", type=int, help="The index of the first term.  [default: the text's, or 0]")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--code", type=click.Choice(get_args(Language), False), help="Print the rule as a program.")
@click.option("--bfile", type=OUTPUT_FILE, help="Write the terms and their continuation as a b-file.")
@click.option("--plot", type=OUTPUT_FILE, help="Draw them to a .png, .svg or .pdf file.")
@methods_option
@effort_option
def command(
    words: tuple[str, ...],
    count: int,
    seconds: float,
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
    if plot:
        exports.picture_format(plot)
    is_output_taken = _check_outputs(list(filter(None, (bfile, plot))), words, as_json or bool(code))
    asker, budget = (
        Asker(choose_methods(methods, effort), effort, count, top),
        Budget(seconds, for_print=True),
    )
    question = read_question(words)
    if question.falling:
        note("The indices fall. The terms are continued in their order, and a(n) here is the file's a(-n).")
    step = -1 if question.falling and offset is None else 1
    question = question if offset is None else replace(question, offset=offset)
    given = question.given
    exports.refuse_fractions(given if bfile else ())
    predictions, budget.interrupted = _best_so_far(asker, question)
    with ExitStack() as patience:
        patience.enter_context(_ctrl_c_ends_only(budget))
        best, *_ = predictions = asker.continued(predictions, budget)
        if bfile:
            exports.write_b_file(bfile, best, given, count, step)
        if plot:
            exports.draw(plot, best, given)
        program = exports.program(best, len(given), code) if code else None
        if sys.stdout.isatty():
            patience.close()  # a flood of digits on the screen must stop at once
        if as_json:
            answer = {
                "read": question.to_json(),
                "predictions": [each.to_json() for each in predictions],
                **({"code": program} if code else {}),
            }
            json.dump(answer, sys.stdout)
            print(flush=True)
            if best.stopped:
                note(why_fewer(best, count))
        else:
            # A program, a b-file or a picture has standard output to itself.
            for line in answer_lines(predictions, given, count):
                click.echo(line, err=is_output_taken or bool(code))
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
    return 130 if budget.interrupted else 0
