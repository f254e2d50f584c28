"""The submit stage: runs a member on the held-out and the test rows, and writes its own submission."""

import hashlib
import inspect
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import get_args

import click

from nextterm.core import Effort, InputError, Method, Terms
from nextterm.experiment.candidates import RECORD, Record, Stored, in_shards, shard_path
from nextterm.experiment.workspace import Experiment
from nextterm.files import sha256
from nextterm.formats.kaggle import write_answers
from nextterm.progress import note
from nextterm.ranking.features import Merged
from nextterm.ranking.ranker import first_choice, mode, shipped_ranker
from nextterm.ranking.table import CandidateTable
from nextterm.shards import default_jobs, map_shards

Load = Callable[[Effort], Method]  # a function of a module, or a partial of one, so that workers can get it
Parts = Mapping[str, tuple[Load, Sequence[Terms]]]

_loaded: dict[tuple[str, str], Method] = {}


def submit_options(function: Callable[..., None]) -> Callable[..., None]:
    efforts = click.Choice(get_args(Effort))
    function = click.option("--effort", type=efforts, default="normal", help="How hard to search.")(function)
    return click.option("--jobs", type=click.IntRange(1), default=default_jobs, help="Processes.")(function)


def usual_parts(experiment: Experiment, load: Load) -> dict[str, tuple[Load, Sequence[Terms]]]:
    """The rows to run on. Leave out `extra` and `short` if the member has learnt from whole training rows."""
    benchmark = experiment.workspace.benchmark
    rows = {**{name: part.rows for name, part in benchmark.held_out.items()}, "test": benchmark.test}
    return {name: (load, list(part.values())) for name, part in rows.items()}


@dataclass(frozen=True)
class _Shard:
    load: Load
    effort: Effort
    rows: Sequence[Terms]
    path: Path
    signature: str

    def cpu_seconds(self) -> float | None:
        """What the shard took, if it is finished."""
        try:
            _, description = CandidateTable.load(self.path)
        except (FileNotFoundError, InputError):
            return None
        return description["cpu_seconds"] if description["signature"] == self.signature else None

    def run(self) -> None:
        key = (self.signature, repr(self.load))
        if key not in _loaded:
            _loaded[key] = self.load(self.effort)
        started = time.process_time()
        table = CandidateTable.of(_loaded[key].propose(self.rows))
        table.save(self.path, {"signature": self.signature, "cpu_seconds": time.process_time() - started})


def _sources(module: Path) -> list[Path]:
    """A module, and every module or whole package of the library that it leads to."""
    library, found = Path(__file__).parents[1], [module]
    for path in found:
        for package, inner in re.findall(r"from nextterm\.(\w+)\.?(\w*)", path.read_text(encoding="utf-8")):
            pattern = f"methods/{inner}.py" if package == "methods" else f"{package}/**/*.py"
            found += sorted({*library.glob(f"{package}.py"), *library.glob(pattern)} - set(found))
    return found


def _signature(experiment: Experiment, effort: Effort, load: Load, weights: Sequence[Path]) -> str:
    method = Path(inspect.getfile(load.func if isinstance(load, partial) else load))
    hashes = [sha256(path) for path in [*weights, *_sources(method)]]
    summary = " ".join([experiment.workspace.benchmark.fingerprint, effort, *hashes])
    return hashlib.sha256(summary.encode()).hexdigest()[:16]


def _own_choices(stored: Stored, numbered: tuple[int, Sequence[Terms]]) -> list[int]:
    """As `nextterm batch` would choose, or in the member's own order if the shipped ranker does not know it."""
    number, rows = numbered
    table = stored.table("test", number)
    if stored.record.shipped:
        ranked = shipped_ranker().rank(Merged(rows, {stored.record.member: table}))
        return [first_choice(terms, each).value for terms, each in zip(rows, ranked)]
    firsts = table.firsts()
    return [table.values[firsts[at]] if at in firsts else mode(terms) for at, terms in enumerate(rows)]


def submit(
    experiment: Experiment, parts: Parts, effort: Effort, jobs: int, weights: Path | None = None
) -> None:
    """Finished shards of the same data, code and weights are kept, so a killed run goes on where it was."""
    benchmark = experiment.workspace.benchmark
    solution = benchmark.solution()
    signature = _signature(experiment, effort, parts["test"][0], [weights] if weights else [])
    shards = {
        part: [
            _Shard(load, effort, some, shard_path(experiment.folder, part, number), signature)
            for number, some in enumerate(in_shards(rows))
        ]
        for part, (load, rows) in parts.items()
    }
    if waiting := [shard for part in shards.values() for shard in part if shard.cpu_seconds() is None]:
        (experiment.folder / RECORD).unlink(missing_ok=True)
        rows = sum(len(shard.rows) for shard in waiting)
        note(f"{experiment.name}: proposing for {rows:,} rows")
        # Starting a worker costs more than a few rows do.
        list(map_shards(_Shard.run, waiting, jobs if rows > 1000 else 1, experiment.name))

    record = Record(
        member=experiment.member,
        data=benchmark.fingerprint,
        signature=signature,
        effort=effort,
        weights=sha256(weights) if weights else None,
        rows={part: len(rows) for part, (_, rows) in parts.items()},
        cpu_seconds={part: sum(shard.cpu_seconds() or 0 for shard in some) for part, some in shards.items()},
    )
    record.save(experiment.folder)

    choose = partial(_own_choices, Stored(experiment.folder, record))
    chosen = map_shards(choose, list(enumerate(in_shards(parts["test"][1]))), jobs, "ranking")
    answers = dict(zip(benchmark.test, [value for shard in chosen for value in shard]))
    write_answers(experiment.folder / "submission.csv", answers.items())
    right = sum(answers[key] == answer for key, answer in solution.items())
    score = f", right on {right / len(solution):.4f} of {len(solution):,} rows" if solution else ""
    note(f"{experiment.name}: wrote {experiment.folder / 'submission.csv'}{score}")


def submit_trained(experiment: Experiment, load: Callable[..., Method], effort: Effort, jobs: int) -> None:
    """`submit`, for a member that is loaded by `load(effort, checkpoint=path)`."""
    path = experiment.checkpoint
    if not path.exists():
        raise InputError(f"{path} is missing; run `make checkpoints`, or {experiment.name}/train.py")
    submit(experiment, usual_parts(experiment, partial(load, checkpoint=path)), effort, jobs, path)
