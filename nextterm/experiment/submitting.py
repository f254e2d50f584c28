"""The submit stage: runs a member on the held-out and the test rows, and writes its own submission."""

import hashlib
import inspect
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

import click

from nextterm.cli._options import workers_options
from nextterm.core import Effort, InputError, Method, Terms
from nextterm.experiment.candidates import RECORD, Record, Stored, in_shards, shard_path
from nextterm.experiment.workspace import Experiment
from nextterm.files import sha256
from nextterm.formats.writing import write_answers
from nextterm.methods import ALIKE_AT_ANY_EFFORT
from nextterm.progress import note
from nextterm.ranking.features import Merged
from nextterm.ranking.ranker import first_choice, mode, shipped_ranker
from nextterm.ranking.table import CandidateTable
from nextterm.shards import Workers

if TYPE_CHECKING:
    from nextterm.methods.program import Programs

Load = Callable[[Effort], Method]  # a function of a module, or a partial of one, so that workers can get it
Parts = Mapping[str, tuple[Load, Sequence[Terms]]]

_loaded: dict[tuple[str, str, str], Method] = {}


def submit_options(function: Callable[..., None]) -> Callable[..., None]:
    efforts = click.Choice(get_args(Effort))
    function = click.option("--effort", type=efforts, default="normal", help="How hard to search.")(function)
    return workers_options(function)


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


def part_by_part(shards: Shards, workers: Workers, _label: str) -> None:
    """For the method `program`, which searches for all of a part's rows at once."""
    for part in filter(_waiting, shards.values()):
        path, first = next(iter(part.items()))
        rows, state = [terms for shard in part.values() for terms in shard.rows], path.with_suffix(".sqlite")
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
    experiment: Experiment,
    parts: Parts,
    effort: Effort,
    workers: Workers,
    weights: Path | None = None,
    propose: Callable[[Shards, Workers, str], None] = one_by_one,
) -> None:
    """Finished shards of the same data, code and weights are kept, so a killed run goes on where it was."""
    benchmark = experiment.workspace.benchmark
    solution = benchmark.solution()
    signature = _signature(experiment, parts["test"][0], [weights] if weights else [])
    shards = {
        part: {
            shard_path(experiment.folder, part, number): _Shard(
                load, _effort_on(part, experiment.member, effort), some, signature
            )
            for number, some in enumerate(in_shards(rows))
        }
        for part, (load, rows) in parts.items()
    }
    if waiting := _waiting(*shards.values()):
        (experiment.folder / RECORD).unlink(missing_ok=True)
        count = sum(len(shard.rows) for _, shard in waiting)
        note(f"{experiment.name}: proposing for {count:,} rows")
        # Starting a worker costs more than a few rows do.
        propose(shards, workers if count > 1000 or workers.scheduler else Workers(), experiment.name)

    record = Record(
        member=experiment.member,
        data=benchmark.fingerprint,
        signature=signature,
        effort=effort,
        weights=sha256(weights) if weights else None,
        rows={part: len(rows) for part, (_, rows) in parts.items()},
        cpu_seconds={
            part: sum(shard.cpu_seconds(path) or 0 for path, shard in some.items())
            for part, some in shards.items()
        },
    )
    record.save(experiment.folder)

    choose = partial(_own_choices, Stored(experiment.folder, record))
    chosen = workers.map(choose, list(enumerate(in_shards(parts["test"][1]))), "ranking", at_home=True)
    answers = dict(zip(benchmark.test, [value for shard in chosen for value in shard]))
    write_answers(experiment.folder / "submission.csv", answers.items())
    right = sum(answers[key] == answer for key, answer in solution.items())
    score = f", right on {right / len(solution):.4f} of {len(solution):,} rows" if solution else ""
    note(f"{experiment.name}: wrote {experiment.folder / 'submission.csv'}{score}")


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
