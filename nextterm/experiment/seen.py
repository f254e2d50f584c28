"""Which rows each weight has seen, so that no score counts them.

A weight names the data that it was fitted on, and its kind tells which rows of that data it read. The two name
a file of fingerprints, such as `seen/e838d60c2d3acb79-known.npz`, which weights that read the same rows share.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nextterm import pretrained
from nextterm.benchmark import Benchmark
from nextterm.core import InputError, Terms
from nextterm.experiment.cached import is_readable
from nextterm.experiment.workspace import Workspace
from nextterm.files import copy
from nextterm.formats.programs import ProgramFile
from nextterm.lookup.fitting import ASKED, ROWS
from nextterm.lookup.network import CHECKPOINT_KIND
from nextterm.neural.polynomial_encoding import PolynomialEncoding
from nextterm.neural.program_encoding import ProgramEncoding
from nextterm.pretrained.fingerprints import Fingerprints, seen_path
from nextterm.pretrained.weight_files import COSTS_KIND, Description, trainings
from nextterm.ranking.ranker import KIND

_READ_BY_KIND = {
    KIND: ("held_out",),
    CHECKPOINT_KIND: (ASKED,),
    COSTS_KIND: ("whole",),
    ProgramEncoding.kind: ("programs",),
    PolynomialEncoding.kind: (),
}


def _taught(files: Iterable[ProgramFile]) -> Iterator[Terms]:
    from nextterm.loda.syntax import parse
    from nextterm.mining.teaching import teachable

    for file in files:
        with suppress(InputError):
            if teachable(parse(file.text)):
                yield file.listed_terms


def _rows_read(benchmark: Benchmark, which: str) -> Iterable[Terms]:
    """All that a fit may read, although a short one reads less."""
    if which == "held_out":
        parts = benchmark.held_out.values()
        return ((*terms, part.answers[key]) for part in parts for key, terms in part.rows.items())
    if which == ASKED:
        return list(benchmark.test.values())[-ROWS:]
    if which == "whole":
        return benchmark.whole_rows()
    if which == "programs":
        return _taught(benchmark.programs())
    return (terms for _, terms in benchmark.known())


def seen_names(description: Description) -> list[str]:
    """Of the fingerprints that hold for a weight, those of the weights that it started from included."""
    names = set()
    for training in trainings(description):
        data = training.get("data") or {}
        read = _READ_BY_KIND.get(description["kind"], ("known",))
        for which in (*read, "whole") if data.get("rounds") else read:  # of self-learning
            names.add(f"{data.get('fingerprint', 'unnamed')}-{which}")
    return sorted(names)


def _shipped_files() -> dict[str, Path]:
    listed = pretrained.listed_fingerprints(pretrained.read_manifest())
    return {name: pretrained.verified(seen_path(pretrained.FOLDER, name), listed[name]) for name in listed}


def seen_by_shipped() -> Fingerprints:
    return Fingerprints.joined(map(Fingerprints.load, _shipped_files().values()))


def _stored(workspace: Workspace, name: str) -> Path | None:
    local = (seen_path(folder / "checkpoints", name) for folder in (workspace.runs, workspace.base))
    return next(
        (path for path in local if is_readable(path, Fingerprints.load)), None
    ) or _shipped_files().get(name)


def record_seen(workspace: Workspace, description: Description) -> dict[str, Path | None]:
    """Keeps a weight's fingerprints beside the local weights. Those of other data may be nowhere to be had."""
    found = {}
    for name in seen_names(description):
        path, stored = seen_path(workspace.runs / "checkpoints", name), _stored(workspace, name)
        (data, _, which), benchmark = name.partition("-"), workspace.benchmark
        if stored and stored != path:
            copy(stored, path)
        elif not stored and data in benchmark.fingerprints_of_split:
            Fingerprints.of(_rows_read(benchmark, which), benchmark.test.values(), which == "programs").save(
                path
            )
            stored = path
        found[name] = path if stored else None
    return found


@dataclass(frozen=True)
class Exposure:
    """What some weights have seen of a workspace's rows."""

    workspace: Workspace
    weights: Mapping[str, Description]  # by member

    def _is_own(self, name: str) -> bool:
        return name.partition("-")[0] in self.workspace.benchmark.fingerprints_of_split

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {member: seen_names(description) for member, description in self.weights.items()}

    @cached_property
    def _of_other_data(self) -> dict[str, Path | None]:
        names = {name for some in self._names.values() for name in some if not self._is_own(name)}
        return {name: _stored(self.workspace, name) for name in names}

    @cached_property
    def _fingerprints(self) -> Fingerprints:
        return Fingerprints.joined(map(Fingerprints.load, filter(None, self._of_other_data.values())))

    @property
    def unrecorded(self) -> list[str]:
        """The members whose weights were fitted on other data, of which there are no fingerprints."""
        lost = {name for name, path in self._of_other_data.items() if not path}
        return [member for member, names in self._names.items() if lost.intersection(names)]

    def seen(self, rows: Mapping[str, Terms]) -> set[str]:
        """The Ids of the rows whose next term was read in other data.

        A fit on this very data is never shown an answer. A row's twin among its training rows is fair.
        """
        read = self._fingerprints
        return {key for key, terms in rows.items() if read.saw_next(terms)} if read.lengths else set()

    def without(self, member: str) -> Exposure:
        return Exposure(self.workspace, {name: each for name, each in self.weights.items() if name != member})

    def summary(self, whose: str = "weights in use") -> str:
        rows = self.workspace.benchmark.test
        seen = len(self.seen(rows))
        text = f"The {whose} have seen {seen:,} of the {len(rows):,} test rows."
        if self.unrecorded:
            text += f" Those of {', '.join(self.unrecorded)} list no rows, and may have seen more."
        if seen and not self.workspace.is_sample:
            text += (
                " The table leaves seen rows out, but a submission cannot; `make RETRAIN=1` is the clean run."
            )
        return text

    def answers(self, part: str) -> dict[str, int]:
        """The known answers of the part's rows that none of the weights has seen."""
        benchmark = self.workspace.benchmark
        if part == "test":
            answers = benchmark.solution()
            rows = {key: benchmark.test[key] for key in answers}
        else:
            answers = benchmark.held_out[part].answers
            # A short row is too short to be known by, so the whole row stands for it.
            rows = {key: benchmark.train[key][:-1] for key in answers}
        if part == "validation" and any(map(self._is_own, self._names.get("ranker", ()))):
            return {}
        seen = self.seen(rows)
        return {key: answer for key, answer in answers.items() if key not in seen}
