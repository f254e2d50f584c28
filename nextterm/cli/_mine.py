"""`nextterm loda mine`: finds programs for a table of rows."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from nextterm.cli._options import workers_options
from nextterm.cli._paths import INPUT_FILE, INPUT_FILE_OR_FOLDER, OUTPUT_FILE, OUTPUT_FOLDER
from nextterm.core import InputError, Terms
from nextterm.files import home, is_stream, refuse_overwriting, user_index
from nextterm.formats.kaggle import read_rows
from nextterm.formats.programs import read_programs
from nextterm.formats.writing import write_answers
from nextterm.pretrained import bundled
from nextterm.progress import note
from nextterm.shards import Workers

if TYPE_CHECKING:
    from nextterm.mining.corpus import Corpus
    from nextterm.mining.found import Found
    from nextterm.mining.store import Overwrite

MUTANTS_A_ROW, FEWEST_MUTANTS = 1000, 1_000_000


def _protect_programs(programs: Path | None, asm: Path | None, outputs: list[Path | None]) -> None:
    """Of a folder of programs only the programs are read, so other outputs may lie in it."""
    if programs and programs.is_dir():
        if asm and asm.is_dir() and asm.samefile(programs):
            raise InputError(f"{asm} is an input; give the output another name")
        refuse_overwriting(outputs, programs.rglob("*.[aA][sS][mM]"))
    else:
        refuse_overwriting(outputs, [programs])


def _portable(kept: dict[str, dict[str, Found]], rows: dict[str, Terms], corpus: Corpus) -> dict[Found, str]:
    """The line that loda-cpp can run, for each program that has one."""
    from nextterm.loda.syntax import parse_line, to_line
    from nextterm.mining.portable import Porter

    porter, lines = Porter(corpus), {}
    for key, by_role in kept.items():
        for found in dict.fromkeys(by_role.values()):
            if (program := porter.portable(parse_line(found.line), len(rows[key]) + 1)) is not None:
                lines[found] = to_line(program)
            else:
                note(f"Row {key}: loda-cpp could not run `{found.line}`, so --asm and --export leave it out.")
    return lines


@click.command(context_settings={"show_default": True})
@click.argument("table", metavar="ROWS", type=INPUT_FILE)
@click.option("--programs", type=INPUT_FILE_OR_FOLDER, help="[default: the indexed corpus]")
@click.option("--batch", type=INPUT_FILE, help="Validate the programs of this file, one on each line.")
@click.option(
    "--mutants",
    type=click.IntRange(0),
    help=f"[default: {MUTANTS_A_ROW} a row and at least {FEWEST_MUTANTS:,}; with --batch none]",
)
@click.option(
    "--beam", type=click.IntRange(0, 240), default=0, help="Translate each row into so many programs."
)
@click.option("--seconds", type=click.FloatRange(1e-5, 1e4), default=0.02, help="For a program on a row.")
@click.option("--seed", type=click.IntRange(0, 2**32), default=0, help="Another seed gives other mutants.")
@click.option(
    "--store",
    "store_path",
    type=click.Path(dir_okay=False, path_type=Path),
    help="[default: programs.sqlite under NEXTTERM_HOME]",
)
@click.option("--overwrite", type=click.Choice(["none", "auto", "all"], False), default="auto")
@click.option("-o", "--out", type=OUTPUT_FILE, help="Write Id,Last,Score,Program for the rows that have one.")
@click.option("--asm", type=OUTPUT_FOLDER, help="Write each row's shortest program here.")
@click.option("--export", type=OUTPUT_FOLDER, help="Write batch files and a miners.json here.")
@click.option("--chunks", type=click.IntRange(1, 10_000), default=1, help="How many batch files.")
@workers_options
def mine(
    table: Path,
    programs: Path | None,
    batch: Path | None,
    mutants: int | None,
    beam: int,
    seconds: float,
    seed: int,
    store_path: Path | None,
    overwrite: Overwrite,
    out: Path | None,
    asm: Path | None,
    export: Path | None,
    chunks: int,
    workers: Workers,
) -> None:
    """Finds programs for ROWS, a table with the columns Id and Sequence. A killed run resumes.

    With none of -o, --asm and --export, it prints each Id, next term and program.
    """
    from nextterm.loda.syntax import read_batch
    from nextterm.mining import exports

    store_path = store_path or home() / "programs.sqlite"
    if is_stream(store_path):
        raise InputError(f"{store_path}: a store must be a file")
    rows, given = read_rows(table), list(read_batch(batch)) if batch else []
    if batch and not given:
        raise InputError(f"{batch}: no line is a program in the one-line form")
    if mutants is None:
        mutants = 0 if batch else max(MUTANTS_A_ROW * len(rows), FEWEST_MUTANTS)
    outputs = [out, store_path, *exports.paths(asm, rows, export, chunks)]
    refuse_overwriting(outputs, [table, batch, user_index()])
    _protect_programs(programs, asm, outputs)

    # Bad input is refused by now, without the wait for Numba.
    from nextterm.mining import miner
    from nextterm.mining.corpus import FILE_NAME, Corpus, Packed
    from nextterm.mining.store import open_store
    from nextterm.mining.translating import Writer

    with open_store(store_path, overwrite) as store:
        corpus = Corpus.of(read_programs(programs)) if programs else Corpus.load(user_index() / FILE_NAME)
        writer = Writer(bundled("program"), beam) if beam else None
        plan = miner.Plan(mutants, seconds, seed, corpus, Packed.of(given), writer, keeps_corpus=True)
        for done in miner.mine(list(rows.values()), plan, store, workers):
            note(done.summary(len(rows)))
        store.end()
        kept = {key: found for key, terms in rows.items() if (found := store.programs(terms))}
    shortest = {key: found["shortest"] for key, found in kept.items()}
    portable = _portable(kept, rows, corpus)
    shown = [
        (key, each.next, round(each.score), portable.get(each, each.line)) for key, each in shortest.items()
    ]
    if out:
        write_answers(out, shown, ["Score", "Program"])
    if asm:
        exports.write_programs(
            asm, {key: portable[each] for key, each in shortest.items() if each in portable}, rows
        )
    if export:
        exports.write_batches(export, list(dict.fromkeys(portable.values())), chunks, overwrite)
    for key, next_term, _, line in () if out or asm or export else shown:
        click.echo(f"{key}\t{next_term}\t{line}")
    note(f"{store_path} has programs for {len(kept):,} of these {len(rows):,} rows.")
