"""Mines programs for the validation rows, and reports the yield of each round against its CPU time."""

import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from nextterm.benchmark import Benchmark
from nextterm.experiment.plots import picture
from nextterm.mining.found import CONVINCING
from nextterm.mining.miner import Plan, mine
from nextterm.mining.pools import Corpus
from nextterm.mining.store import open_store


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--data", type=click.Path(exists=True, path_type=Path), default="data")
@click.option("--mutants", default=10_000_000)
@click.option("--corpus/--no-corpus", default=True, help="Use the programs that no held-out row owns.")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the yield to this file.")
def main(data: Path, mutants: int, corpus: bool, plot: Path | None) -> None:
    benchmark = Benchmark(data)
    part = benchmark.held_out["validation"]
    rows, answers = list(part.rows.values()), list(part.answers.values())
    plan = Plan(mutants, 0.02, corpus=Corpus.of(benchmark.programs() if corpus else ()))
    print("Source    Candidates  A second  CPU s, all  Answered  Right  Convincing  Right of those")
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder, "store")) as store:
        started, curve = time.process_time(), []
        for done in mine(rows, plan, store):
            right = {at for at, found in done.shortest.items() if found.next == answers[at]}
            sure = {at for at, found in done.shortest.items() if found.score >= CONVINCING}
            curve.append((time.process_time() - started, len(right) / len(rows)))
            print(
                f"{done.source:9}{done.candidates:11,}{done.candidates / done.cpu_seconds:10,.0f}"
                f"{time.process_time() - started:12.0f}{len(done.shortest):10}{len(right):7}"
                f"{len(sure):12}{len(sure & right):16}"
            )
    print("Right, by matcher:", dict(Counter(done.shortest[at].matcher for at in right).most_common()))
    if plot:
        with picture(plot) as axes:
            axes.plot(*zip(*curve), marker="o")
            axes.set(xlabel="CPU seconds", ylabel="Share of validation rows right", title="Mining yield")
            axes.set(xlim=0, ylim=0)


if __name__ == "__main__":
    main()
