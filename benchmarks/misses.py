"""Sorts the validation rows by kind and by the size of the answer, and counts what the ensemble misses in each."""

from collections import Counter
from itertools import pairwise
from pathlib import Path

import click
from tabulate import tabulate

from nextterm.cli import run
from nextterm.core import Terms
from nextterm.experiment.ensembling import Ensemble
from nextterm.experiment.members import Members
from nextterm.experiment.workspace import Workspace, workspace_options
from nextterm.ranking.ranker import first_choice, shipped_ranker


def kind_of(terms: Terms, answer: int) -> tuple[str, str]:
    digits = len(str(abs(answer)))
    size = "1" if digits == 1 else "2 to 3" if digits <= 3 else "4 to 9" if digits <= 9 else "10 or more"
    if len(terms) < 8:
        return "under 8 terms", "any"
    if all(0 <= term <= 9 for term in terms):
        return "single digits", "any"
    late = terms[len(terms) // 3 :]
    if not all(before <= after for before, after in pairwise(late)):
        return "up and down", size
    return "growing fast" if abs(late[-1]) > 1.3 ** len(late) * abs(late[0]) else "growing slowly", size


@click.command(help=__doc__)
@workspace_options
def main(workspace: Workspace) -> None:
    counts: dict[tuple[str, str], Counter[str]] = {}
    finder = Members(workspace, Path(__file__).parents[1])
    members = finder.completed(finder.find(), ["validation"])
    for merged, answers in Ensemble(workspace.benchmark, members).examples("validation"):
        for terms, ranked, answer in zip(merged.rows, shipped_ranker().rank(merged), answers):
            count = counts.setdefault(kind_of(terms, answer or 0), Counter())
            is_missed, is_proposed = first_choice(terms, ranked).value != answer, answer in dict(ranked)
            count.update(rows=1, missed=is_missed, proposed=is_missed and is_proposed)
    lines = [
        (*kind, *(count[name] for name in ("rows", "missed", "proposed")))
        for kind, count in sorted(counts.items())
    ]
    click.echo(tabulate(lines, ["Kind", "Digits", "Rows", "Missed", "Missed, though proposed"], "github"))


if __name__ == "__main__":
    run(main)
