"""`nextterm loda`: runs, checks and mines LODA programs."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any, get_args

import click

from nextterm.cli._mine import mine
from nextterm.cli._paths import INPUT_FILE, INPUT_FILE_OR_FOLDER

# Terms are printed, and an interrupt is noticed, after each group of this many.
TERMS_AT_ONCE = 16


def _machine_options(function: Callable[..., Any]) -> Callable[..., Any]:
    programs = click.option(
        "--programs",
        type=INPUT_FILE_OR_FOLDER,
        help="A folder or archive of the programs that seq and prg call.",
    )
    steps = click.option(
        "--steps", type=click.IntRange(min=1), help="The limit on steps for each term.  [default: 10^8]"
    )
    work = click.option(
        "--work",
        type=click.IntRange(min=1),
        help="The limit on other work for each term, in about nanoseconds.  [default: 2 * 10^9]",
    )
    return programs(steps(work(function)))


def _given(limits: dict[str, int | None]) -> dict[str, Any]:
    return {name: value for name, value in limits.items() if value is not None}


def _show_cells(cells: list[int]) -> None:
    click.echo(" ".join(f"${address}={value}" for address, value in enumerate(cells) if value), err=True)


@click.group()
def command() -> None:
    """Runs, checks and mines LODA programs."""


command.add_command(mine)


@command.command("eval")
@click.argument("file", type=INPUT_FILE)
@click.option("-t", "--terms", type=click.IntRange(min=0), default=10, show_default=True, help="How many.")
@_machine_options
def evaluate(file: Path, terms: int, programs: Path | None, **limits: int | None) -> None:
    """Prints the terms of the program in FILE. Without --programs, seq knows the built-in classics."""
    from nextterm.formats.terms import join_terms
    from nextterm.loda.library import Library
    from nextterm.loda.syntax import read_program

    program, library = read_program(file), Library.open(programs)

    # Bad input is refused by now, without the wait for Numba.
    from nextterm.loda.machine import Limits, Machine

    machine = Machine(library, Limits(**_given(limits)), debug=_show_cells)
    message = ""
    for done in range(0, terms, TERMS_AT_ONCE):
        result = machine.evaluate(program, min(TERMS_AT_ONCE, terms - done), program.offset + done)
        click.echo(("," if done and result.terms else "") + join_terms(result.terms), nl=False)
        if message := result.message:
            break
    click.echo()
    if message:
        click.echo(f"nextterm: {file}: {message}", err=True)
        click.get_current_context().exit(1)


@command.command()
@click.argument("folder", metavar="DIR", type=INPUT_FILE_OR_FOLDER)
@_machine_options
@click.option("--json", "as_json", is_flag=True, help="Print the counts as JSON.")
def check(folder: Path, programs: Path | None, as_json: bool, **limits: int | None) -> None:
    """Compares the programs in DIR, a folder or an archive, with the terms that their comments list.

    Calls are looked up in --programs and then in DIR; without --programs, in DIR and then in the classics.
    """
    from nextterm.formats.programs import read_programs
    from nextterm.loda.check import Outcome, check_programs
    from nextterm.loda.library import Library, from_path, from_texts
    from nextterm.loda.machine import Limits, Machine
    from nextterm.progress import note, progress_bar

    files = list(read_programs(folder))
    own = from_path(folder) if folder.is_dir() else from_texts({file.number: file.text for file in files})
    library = Library(from_path(programs), own) if programs else Library(own, classics=True)
    counts = dict.fromkeys(get_args(Outcome), 0)
    with progress_bar() as bar:
        verdicts = check_programs(files, Machine(library, Limits(**_given(limits))))
        for verdict in bar.track(verdicts, total=len(files), description="Checking"):
            counts[verdict.outcome] += 1
            if verdict.outcome != "ok":
                note(str(verdict))
    click.echo(json.dumps(counts) if as_json else ", ".join(f"{n:,} {name}" for name, n in counts.items()))
