"""The submit stage: runs a member on the held-out and the test rows, and writes its own submission."""

import hashlib
import inspect
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial, wraps
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, get_args

import click

from nextterm.benchmark import Benchmark
from nextterm.cli._options import workers_options
from nextterm.core import Effort, InputError, Method, Terms
from nextterm.experiment.cached import discard_if_unreadable
from nextterm.experiment.candidates import (
    RECORD,
    SHARD_ROWS,
    Record,
    Stored,
    in_shards,
    is_shipped,
    shard_path,
)
from nextterm.experiment.solo import choices, solo_score
from nextterm.experiment.workspace import Experiment, Predict
from nextterm.files import sha256
from nextterm.formats.writing import write_answers
from nextterm.methods import ALIKE_AT_ANY_EFFORT
from nextterm.progress import note
from nextterm.ranking.ranker import shipped_ranker
from nextterm.ranking.table import CandidateTable
from nextterm.shards import Workers

if TYPE_CHECKING:
    from nextterm.methods.program import Programs

Load = Callable[[Effort], Method]  # a function of a module, or a partial of one, so that workers can get it
Parts = Mapping[str, tuple[Load, Sequence[Terms]]]

_loaded: dict[tuple[str, str, str], Method] = {}


def submit_options(function: Callable[..., None]) -> Callable[..., None]:
    @click.option(
        "--effort", type=click.Choice(get_args(Effort)), default="normal", help="How hard to search."
    )
    @click.option(
        "--predict",
        type=click.Choice(get_args(Predict)),
        default="needed",
        help="The rows that the ensemble needs, only those that can be scored, or every held-out row too.",
    )
    @wraps(function)
    def with_rows(experiment: Experiment, predict: Predict, **options: Any) -> None:
        function(replace(experiment, predict=predict), **options)

    return workers_options(with_rows)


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
    signature: str

    def cpu_seconds(self, path: Path) -> float | None:
        """What the shard took, if it is finished."""
        try:
            _, stored = CandidateTable.load(path)
        except FileNotFoundError, InputError:
            return None
        is_own = (stored["signature"], stored.get("effort")) == (self.signature, self.effort)
        return stored["cpu_seconds"] if is_own else None

    def run(self) -> tuple[CandidateTable, float]:
        key = (self.signature, self.effort, repr(self.load))
        if key not in _loaded:
            _loaded[key] = self.load(self.effort)
        started = time.process_time()
        return CandidateTable.of(_loaded[key].propose(self.rows)), time.process_time() - started

    def save(self, path: Path, table: CandidateTable, cpu_seconds: float) -> None:
        table.save(path, {"signature": self.signature, "effort": self.effort, "cpu_seconds": cpu_seconds})


Shards = Mapping[str, Mapping[Path, _Shard]]  # by part and by their files


def _waiting(*parts: Mapping[Path, _Shard]) -> list[tuple[Path, _Shard]]:
    return [
        (path, shard) for part in parts for path, shard in part.items() if shard.cpu_seconds(path) is None
    ]


def one_by_one(shards: Shards, workers: Workers, label: str) -> None:
    waiting = _waiting(*shards.values())
    for at, (table, cpu_seconds) in workers.each(_Shard.run, [shard for _, shard in waiting], label):
        path, shard = waiting[at]
        shard.save(path, table, cpu_seconds)


def check_store(path: Path) -> None:
    from nextterm.mining.store import open_store

    with open_store(path):
        pass


def part_by_part(shards: Shards, workers: Workers, _label: str) -> None:
    """For the method `program`, which searches for all of a part's rows at once."""
    for part in filter(_waiting, shards.values()):
        path, first = next(iter(part.items()))
        rows, state = [terms for shard in part.values() for terms in shard.rows], path.with_suffix(".sqlite")
        discard_if_unreadable(state, check_store)
        candidates, cpu_seconds = cast("Programs", first.load(first.effort)).search(rows, workers, state)
        for (path, shard), some in zip(part.items(), in_shards(candidates)):
            shard.save(path, CandidateTable.of(some), cpu_seconds * len(some) / len(rows))
        state.unlink()


def _sources(module: Path) -> list[Path]:
    """A module, and every module or whole package of the library that it leads to."""
    library, found = Path(__file__).parents[1], [module]
    for path in found:
        for package, inner in re.findall(r"from nextterm\.(\w+)\.?(\w*)", path.read_text(encoding="utf-8")):
            pattern = f"methods/{inner}.py" if package == "methods" else f"{package}/**/*.py"
            found += sorted({*library.glob(f"{package}.py"), *library.glob(pattern)} - set(found))
    return found


def _signature(experiment: Experiment, load: Load, weights: Sequence[Path]) -> str:
    method = Path(inspect.getfile(load.func if isinstance(load, partial) else load))
    hashes = [sha256(path) for path in [*weights, *_sources(method)]]
    summary = " ".join([experiment.workspace.benchmark.fingerprint, *hashes])
    return hashlib.sha256(summary.encode()).hexdigest()[:16]


def _effort_on(part: str, member: str, asked: Effort) -> Effort:
    """Rows that serve only to fit the ranker are always searched at the default effort."""
    return "normal" if member in ALIKE_AT_ANY_EFFORT or part in ("extra", "short") else asked


def shards_to_score(benchmark: Benchmark) -> int:
    """How many shards of the test rows reach to the last one with a known answer."""
    scored = benchmark.solution()
    return max((at // SHARD_ROWS + 1 for at, key in enumerate(benchmark.test) if key in scored), default=0)


def _wanted(experiment: Experiment, shards: Shards, weights: str | None) -> Shards:
    """Most held-out rows serve only to fit a ranker, and a member that runs as shipped calls for no fit."""
    benchmark = experiment.workspace.benchmark
    if experiment.predict == "scored":
        scored = dict(islice(shards["test"].items(), shards_to_score(benchmark)))
        return {"validation": shards.get("validation", {}), "test": scored}
    if experiment.predict == "all" or not is_shipped(experiment.member, weights):
        return shards
    needless = benchmark.held_out.keys() - benchmark.held_out_to_score
    return {part: some for part, some in shards.items() if part not in needless}


def _with_finished(record: Record, shards: Shards) -> Record:
    """Lists each part as far as its shards are finished, by this run or an earlier one."""
    rows, cpu_seconds, skipped = {}, dict[str, float](), []
    for part, some in shards.items():
        timed = ((len(shard.rows), shard.cpu_seconds(path)) for path, shard in some.items())
        finished = list(takewhile(lambda pair: pair[1] is not None, timed))
        if len(finished) < len(some):
            skipped.append(part)
        if finished:
            rows[part], cpu_seconds[part] = map(sum, zip(*finished))
    return replace(record, rows=rows, cpu_seconds=cpu_seconds, skipped=skipped)


def _write_submission(experiment: Experiment, stored: Stored, workers: Workers) -> None:
    workspace, path = experiment.workspace, experiment.folder / "submission.csv"
    rows, ranker = workspace.benchmark.test, shipped_ranker() if stored.record.shipped else None
    numbered = list(enumerate(in_shards(list(rows.values()))))
    chosen = workers.map(partial(choices, stored, "test", ranker), numbered, "ranking", at_home=True)
    write_answers(path, zip(rows, chain.from_iterable(chosen)))
    solo = solo_score(workspace, stored, "test", ranker)
    score = f", right on {solo.accuracy:.4f} of {solo.scored_on}" if solo else ""
    note(f"{experiment.name}: wrote {path}{score}")


def _print_scores(experiment: Experiment, stored: Stored) -> None:
    asked = [("validation", None), ("test", None)]
    ranked = [("test", shipped_ranker())] * (experiment.member in shipped_ranker().members)
    for part, ranker in [*asked, *ranked]:
        solo = solo_score(experiment.workspace, stored, part, ranker)
        score = (
            f"right on {solo.accuracy:.4f} of {solo.scored_on}" if solo else f"no unseen {part} row to score"
        )
        click.echo(
            f"{experiment.name}, {'with the shipped ranker' if ranker else 'in its own order'}: {score}"
        )


def submit(
    experiment: Experiment,
    parts: Parts,
    effort: Effort,
    workers: Workers,
    weights: Path | None = None,
    propose: Callable[[Shards, Workers, str], None] = one_by_one,
    prepare: Callable[[str], object] = lambda _part: None,
) -> None:
    """Finished shards of the same data, code and weights are kept, so a killed run goes on where it was.

    `prepare` is called with the name of each part that has rows to run on.
    """
    workspace, folder = experiment.workspace, experiment.folder
    workspace.benchmark.solution()  # a bad file is refused before the work
    workspace.refuse_overwriting(folder / "submission.csv")
    signature = _signature(experiment, parts["test"][0], [weights] if weights else [])
    digest = sha256(weights) if weights else None
    record = Record(experiment.member, workspace.benchmark.fingerprint, signature, effort, digest, {}, {})
    shards = {
        part: {
            shard_path(folder, part, number): _Shard(
                load, _effort_on(part, experiment.member, effort), some, signature
            )
            for number, some in enumerate(in_shards(rows))
        }
        for part, (load, rows) in parts.items()
    }
    unfinished = {part: some for part, some in _wanted(experiment, shards, digest).items() if _waiting(some)}
    if "test" in unfinished:
        (folder / RECORD).unlink(missing_ok=True)
    if unfinished:
        for part in unfinished:
            prepare(part)
        count = sum(len(shard.rows) for _, shard in _waiting(*unfinished.values()))
        note(f"{experiment.name}: proposing for {count:,} rows")
        # Starting a worker costs more than a few rows do.
        propose(unfinished, workers if count > 1000 or workers.scheduler else Workers(), experiment.name)
    _with_finished(record, shards).save(folder)

    if experiment.predict == "scored":
        _print_scores(experiment, Stored.open(folder))
    else:
        _write_submission(experiment, Stored.open(folder), workers)


def checkpoint_of(experiment: Experiment) -> Path:
    if not (path := experiment.checkpoint).exists():
        raise InputError(f"{path} is missing; run `make checkpoints`, or {experiment.name}/train.py")
    return path


def submit_trained(
    experiment: Experiment, load: Callable[..., Method], effort: Effort, workers: Workers
) -> None:
    """`submit`, for a member that is loaded by `load(effort, checkpoint=path)`."""
    path = checkpoint_of(experiment)
    submit(experiment, usual_parts(experiment, partial(load, checkpoint=path)), effort, workers, path)
