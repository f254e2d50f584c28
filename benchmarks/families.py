"""What each family of rules finds and costs, on the first rows of a Kaggle file with their last terms held out.

Times are CPU time, without the building of tables.
"""

import time
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import click

from nextterm.cli import run
from nextterm.core import Candidate, Effort, Terms
from nextterm.formats.kaggle import read_rows
from nextterm.rules.engine import Family, all_families, find_rules

SURE = 10.0  # a score
WARM_UP = (1, 4, 6, 11, 19, 22, 31, 47, 50, 68, 71)
COLUMNS = ("sure", "right", "proposed", "alone")


@click.command(help=__doc__)
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", "count", default=2000, type=click.IntRange(1), help="How many rows.")
def main(file: Path, count: int) -> None:
    rows = list(islice((terms for terms in read_rows(file).values() if len(terms) > 1), count))
    seconds = {family.name: 0.0 for family in all_families()}
    tally: Counter[tuple[str, str]] = Counter()
    found: dict[str, list[Candidate]] = {}

    def watched(family: Family, terms: Terms, effort: Effort) -> list[Candidate]:
        started = time.process_time()
        found[family.name] = list(family.guess(terms, effort))
        seconds[family.name] += time.process_time() - started
        return found[family.name]

    find_rules(WARM_UP)
    families = [replace(family, guess=partial(watched, family)) for family in all_families()]
    for *terms, answer in rows:
        found.clear()
        find_rules(tuple(terms), among=families)
        knowing = [name for name in found if any(each.value == answer for each in found[name])]
        tally.update((name, column) for name in knowing for column in COLUMNS[2 : 3 + (len(knowing) == 1)])
        for name, candidates in found.items():
            if candidates and (best := max(candidates, key=lambda each: each.score)).score >= SURE:
                tally.update([(name, "sure")] + [(name, "right")] * (best.value == answer))
    print(
        f"| Family | Scores {SURE:.0f} or more | and is right | Proposes the answer | and no other does | ms a row |"
    )
    print("|---|---|---|---|---|---|")
    for name, spent in seconds.items():
        counts = " | ".join(str(tally[name, column]) for column in COLUMNS)
        print(f"| `{name}` | {counts} | {1000 * spent / len(rows):.2f} |")


if __name__ == "__main__":
    run(main)
