"""Mines programs for the validation rows, and reports the yield of each round against its CPU time."""

import tempfile
from collections import Counter
from pathlib import Path

import click

from nextterm.benchmark import Benchmark
from nextterm.cli import run
from nextterm.experiment.plots import picture
from nextterm.mining.corpus import Corpus
from nextterm.mining.found import CONVINCING
from nextterm.mining.miner import Plan, mine
from nextterm.mining.store import open_store
from nextterm.mining.translating import Writer
from nextterm.pretrained import bundled

_INPUT = click.Path(exists=True, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--data", type=_INPUT, default="data")
@click.option("--public", is_flag=True, help="Report on the scored test rows instead.")
@click.option("--mutants", default=10_000_000)
@click.option("--corpus/--no-corpus", default=True, help="Use the programs that no held-out row owns.")
@click.option("--beam", default=8, help="The translator's width; 0 leaves it out.")
@click.option("--checkpoint", type=_INPUT, help="A translator.  [default: the bundled one]")
@click.option("--plot", type=click.Path(dir_okay=False, path_type=Path), help="Draw the yield to this file.")
def main(
    data: Path,
    public: bool,
    mutants: int,
    corpus: bool,
    beam: int,
    checkpoint: Path | None,
    plot: Path | None,
) -> None:
    benchmark = Benchmark(data)
    known = benchmark.solution() if public else benchmark.held_out["validation"].answers
    asked = benchmark.test if public else benchmark.held_out["validation"].rows
    rows, answers = [asked[key] for key in known], list(known.values())
    writer = Writer(checkpoint or bundled("program"), beam) if beam else None
    plan = Plan(mutants, corpus=Corpus.of(benchmark.programs() if corpus else ()), writer=writer)
    print("Source             Size  A second  CPU s, all  Answered  Right  Convincing  Right of those")
    with tempfile.TemporaryDirectory() as folder, open_store(Path(folder, "store")) as store:
        seconds, curve = 0.0, []
        for done in mine(rows, plan, store):
            right = {at for at, found in done.shortest.items() if found.next == answers[at]}
            sure = {at for at, found in done.shortest.items() if found.score >= CONVINCING}
            seconds += done.cpu_seconds
            curve.append((seconds, len(right) / len(rows)))
            print(
                f"{done.source:12}{done.size:11,}{done.size / done.cpu_seconds:10,.0f}{seconds:12.0f}"
                f"{len(done.shortest):10}{len(right):7}{len(sure):12}{len(sure & right):16}",
                flush=True,
            )
    print("Right, by matcher:", dict(Counter(done.shortest[at].matcher for at in right).most_common()))
    if plot:
        with picture(plot) as axes:
            axes.plot(*zip(*curve), marker="o")
            axes.set(xlabel="CPU seconds", ylabel="Share of rows right", title="Mining yield")
            axes.set(xlim=0, ylim=0)


if __name__ == "__main__":
    run(main)
