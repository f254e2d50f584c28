"""`nextterm loda mine`: finds programs for a table of rows."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from nextterm.cli._options import workers_options
from nextterm.core import InputError
from nextterm.files import home, user_index
from nextterm.formats.kaggle import read_rows
from nextterm.formats.programs import read_programs
from nextterm.formats.writing import write_answers
from nextterm.pretrained import bundled
from nextterm.progress import note
from nextterm.shards import Workers

if TYPE_CHECKING:
    from nextterm.mining.store import Overwrite

MUTANTS_A_ROW, FEWEST_MUTANTS = 1000, 1_000_000
_INPUT = click.Path(exists=True, dir_okay=False, path_type=Path)
_FILE, _FOLDER = click.Path(dir_okay=False, path_type=Path), click.Path(file_okay=False, path_type=Path)


@click.command(context_settings={"show_default": True})
@click.argument("table", metavar="ROWS", type=_INPUT)
@click.option(
    "--programs", type=click.Path(exists=True, path_type=Path), help="[default: the indexed corpus]"
)
@click.option("--batch", type=_INPUT, help="Validate the programs of this file, one on each line.")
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
@click.option("--store", "store_path", type=_FILE, help="[default: programs.sqlite under NEXTTERM_HOME]")
@click.option("--overwrite", type=click.Choice(["none", "auto", "all"], False), default="auto")
@click.option("-o", "--out", type=_FILE, help="Write Id,Last,Score,Program for the rows that have one.")
@click.option("--asm", type=_FOLDER, help="Write each row's shortest program here.")
@click.option("--export", type=_FOLDER, help="Write batch files and a miners.json here.")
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

    store_path = store_path or home() / "programs.sqlite"
    if out and out.resolve() in [path.resolve() for path in (table, batch, store_path) if path]:
        raise InputError(f"{out} is an input; give the output another name")
    rows, given = read_rows(table), list(read_batch(batch)) if batch else []
    if batch and not given:
        raise InputError(f"{batch}: no line is a program in the one-line form")
    if mutants is None:
        mutants = 0 if batch else max(MUTANTS_A_ROW * len(rows), FEWEST_MUTANTS)

    # Bad input is refused by now, without the wait for Numba.
    from nextterm.mining import exports, miner
    from nextterm.mining.corpus import FILE_NAME, Corpus, Packed
    from nextterm.mining.store import open_store
    from nextterm.mining.translating import Writer

    with open_store(store_path, overwrite) as store:
        corpus = Corpus.of(read_programs(programs)) if programs else Corpus.load(user_index() / FILE_NAME)
        writer = Writer(bundled("program"), beam) if beam else None
        plan = miner.Plan(mutants, seconds, seed, corpus, Packed.of(given), writer)
        for done in miner.mine(list(rows.values()), plan, store, workers):
            note(done.summary(len(rows)))
        store.end()
        kept = {key: found for key, terms in rows.items() if (found := store.programs(terms))}
    shortest = {key: found["shortest"] for key, found in kept.items()}
    if out:
        lines = ((key, each.next, round(each.score), each.line) for key, each in shortest.items())
        write_answers(out, lines, ["Score", "Program"])
    if asm:
        exports.write_programs(asm, {key: each.line for key, each in shortest.items()}, rows)
    if export:
        distinct = dict.fromkeys(each.line for found in kept.values() for each in found.values())
        exports.write_batches(export, list(distinct), chunks, overwrite)
    for key, each in () if out or asm or export else shortest.items():
        click.echo(f"{key}\t{each.next}\t{each.line}")
    note(f"{store_path} has programs for {len(kept):,} of these {len(rows):,} rows.")
