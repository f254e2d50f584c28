"""Trains each architecture on each kind of tokens for the same time. Run exp3's prepro.py --retrain first."""

import random
import tempfile
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import click

from exp3_nmt_program.train import SIZES, encoding_for, read_all_lessons, schedule_for
from nextterm.checkpoint import Checkpoint
from nextterm.cli import run
from nextterm.experiment.workspace import Experiment, Workspace, workspace_options
from nextterm.mining.miner import Plan, mine
from nextterm.mining.store import open_store
from nextterm.mining.translating import Writer
from nextterm.neural.translation import trainer

LESSONS_A_MINUTE = 25_000  # more than any of them reads


@click.command(help=__doc__, context_settings={"show_default": True})
@workspace_options
@click.option("--minutes", default=2.0)
@click.option("--rows", default=1000, help="Validation rows to translate.")
def main(workspace: Workspace, minutes: float, rows: int) -> None:
    lessons, held_out = read_all_lessons(Experiment("exp3_nmt_program", workspace))
    lessons = random.Random(0).sample(lessons, min(len(lessons), int(minutes * LESSONS_A_MINUTE)))
    held_out = [each for each in held_out if encoding_for("original", []).pairs([each])][:300]
    part = workspace.benchmark.held_out["validation"]
    asked, answers = list(part.rows.values())[:rows], list(part.answers.values())
    print("| Architecture | Tokens | Weights | Lessons read | Nats a program | Rows right | CPU ms a row |")
    for (name, size), tokens in product(SIZES.items(), ("compact", "original")):
        encoding, schedule = encoding_for(tokens, lessons), replace(schedule_for(size, minutes), reports=1)
        pairs, unseen = encoding.pairs(lessons), encoding.pairs(held_out)
        description = {"kind": encoding.kind, "encoding": asdict(encoding)}
        with tempfile.TemporaryDirectory() as folder, open_store(Path(folder, "store")) as store:
            schedule = replace(schedule, warmup_steps=20)
            path = trainer(pairs, unseen, size, encoding.limits(), schedule, Path(folder), description).run()
            log = Checkpoint.load(path).description["training"]
            (done,) = mine(asked, Plan(0, writer=Writer(path, 4)), store)
        length, unseen_length = (
            sum(len(target) for _, target in some) / len(some) for some in (pairs, unseen)
        )
        right = sum(found.next == answers[at] for at, found in done.shortest.items())
        print(
            f"| {name} | {tokens} | {log['parameters']:,} | {log['tokens'] / length:,.0f} "
            f"| {log['curve'][-1]['held_out_loss'] * unseen_length:.1f} | {right} "
            f"| {1000 * done.cpu_seconds / len(asked):.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    run(main)
