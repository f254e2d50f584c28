"""Self-learning: the translator proposes, the machine validates, and what holds is trained on."""

import random
from functools import partial
from pathlib import Path

import click

from exp3_nmt_program.folders import lessons_path
from exp3_nmt_program.train import train_translator
from nextterm.checkpoint import Checkpoint
from nextterm.cli import run
from nextterm.cli._options import workers_options
from nextterm.experiment.cached import cached, discard_if_unreadable
from nextterm.experiment.submitting import check_store, checkpoint_of
from nextterm.experiment.training import require_keras
from nextterm.experiment.workspace import Experiment, stage
from nextterm.formats.lessons import write_lessons
from nextterm.loda.syntax import parse_line
from nextterm.mining.found import CONVINCING
from nextterm.mining.miner import Plan, mine
from nextterm.mining.store import open_store
from nextterm.mining.teaching import lessons_of
from nextterm.mining.translating import Writer
from nextterm.progress import note
from nextterm.shards import Workers

WIDTH, MUTANTS_A_ROW = 6, 300


def find_lessons(experiment: Experiment, number: int, count: int, workers: Workers, path: Path) -> None:
    """The shortest and the fastest program of training rows. Held-out and test rows have no part in it."""
    rows = experiment.workspace.benchmark.whole_rows()
    random.Random(0).shuffle(rows)
    rows = [rows[at % len(rows)] for at in range((number - 1) * count, number * count)][: len(rows)]
    plan = Plan(MUTANTS_A_ROW * len(rows), seed=number, writer=Writer(checkpoint_of(experiment), WIDTH))
    discard_if_unreadable(state := lessons_path(experiment, "store").with_suffix(".sqlite"), check_store)
    with open_store(state) as store:
        for done in mine(rows, plan, store, workers):
            note(done.summary(len(rows)))
        kept = ((found, terms) for terms in rows for found in store.programs(terms).values())
        examples = [(parse_line(found.line), terms) for found, terms in kept if found.score >= CONVINCING]
        write_lessons(path, dict.fromkeys(lessons_of(examples)))
        store.end()


def _rounds_done(experiment: Experiment) -> int:
    return Checkpoint.load(checkpoint_of(experiment)).description["data"]["rounds"]


@stage(__file__)
@click.option("--rounds", type=click.IntRange(1), default=2, help="How many more rounds.")
@click.option("--rows", type=click.IntRange(1), default=30_000, help="Training rows in a round.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), default=30, help="Of training a round.")
@workers_options
def main(experiment: Experiment, rounds: int, rows: int, minutes: float, workers: Workers) -> None:
    """Improve the checkpoint that is in place. A killed round resumes."""
    require_keras()
    for _ in range(rounds):
        number = _rounds_done(experiment) + 1
        cached(
            lessons_path(experiment, f"found{number}"),
            partial(find_lessons, experiment, number, rows, workers),
        )
        train_translator(experiment, minutes, "onward", rounds=number)


if __name__ == "__main__":
    run(main)
