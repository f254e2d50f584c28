"""The look-up's indexes of a benchmark. Each part of the rows is asked of one that lacks its answers."""

from collections.abc import Iterator
from pathlib import Path

from nextterm.benchmark import Benchmark
from nextterm.experiment.cached import cached
from nextterm.experiment.workspace import Experiment
from nextterm.lookup import Known, build_index
from nextterm.lookup.index import FILE_NAME
from nextterm.progress import note

# "fitting" answers the held-out rows. "final" has them whole, for the test rows. "kaggle" lacks the LODA corpus.
INDEXES = ("fitting", "final", "kaggle")


def index_folder(experiment: Experiment, name: str) -> Path:
    return experiment.folder / f"index-{experiment.workspace.benchmark.fingerprint}" / name


def known_to(name: str, benchmark: Benchmark) -> Iterator[Known]:
    whole = name != "fitting"
    yield from (Known(label, terms) for label, terms in benchmark.known(with_held_out=whole))
    for program in benchmark.programs(with_held_out=whole) if name != "kaggle" else ():
        yield Known(f"A{program.number:06}", program.listed_terms, program.name)


def built_index(experiment: Experiment, name: str) -> Path:
    def build(path: Path) -> None:
        note(f"{experiment.name}: building the {name} index")
        build_index(path.parent, known_to(name, experiment.workspace.benchmark))

    return cached(index_folder(experiment, name) / FILE_NAME, build).parent
