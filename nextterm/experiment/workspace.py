"""The folders of a run, and the options that every experiment script has for them."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import click

from nextterm.benchmark import Benchmark, find_files, find_kaggle_download
from nextterm.core import InputError
from nextterm.experiment.sample import write_sample
from nextterm.files import refuse_overwriting
from nextterm.methods import EXPERIMENTS
from nextterm.pretrained import bundled, file_name

DATA, RUNS = Path("data"), Path("runs")
# The rows that submit.py runs on: those that the ensemble will ask for, those with known answers, or all.
Predict = Literal["needed", "scored", "all"]


@dataclass(frozen=True)
class Workspace:
    """With no files in `data` it works on the generated sample, in a folder of its own under `base`."""

    data: Path = DATA
    base: Path = RUNS
    toy: bool = False

    @cached_property
    def is_sample(self) -> bool:
        if self.toy or find_files(self.data):
            return self.toy
        if download := find_kaggle_download(self.data):
            raise InputError(f"{download} is not unpacked; run `make data`")
        return True

    @property
    def options(self) -> list[str]:
        """What gives another script this workspace."""
        return [f"--data={self.data}", f"--runs={self.base}", *["--toy"] * self.toy]

    @property
    def runs(self) -> Path:
        return self.base / "smoke" if self.toy else self.base / "sample" if self.is_sample else self.base

    @cached_property
    def benchmark(self) -> Benchmark:
        if not self.is_sample:
            return Benchmark(self.data)
        refuse_overwriting(find_files(self.runs / "data").values(), find_files(self.data).values())
        return Benchmark(write_sample(self.runs / "data"))

    def refuse_overwriting(self, *outputs: Path) -> None:
        refuse_overwriting(outputs, self.benchmark.files.values())

    @property
    def results(self) -> Path:
        """Only a run on real data in the usual folders writes to the committed `results/`."""
        return Path("results") if (self.data, self.runs) == (DATA, RUNS) else self.runs / "results"

    @property
    def submission(self) -> Path:
        return (Path() if self.base == RUNS and not self.toy else self.runs) / "submission.csv"

    def trained(self, member: str) -> Path:
        """Where training puts a checkpoint. One trained on the sample never replaces a real one."""
        return self.runs / "checkpoints" / file_name(member)

    def checkpoint(self, member: str) -> Path:
        """The checkpoint to predict with; it may not exist."""
        own = self.trained(member)
        return own if own.exists() or self.toy else self.base / "checkpoints" / own.name


@dataclass(frozen=True)
class Experiment:
    """An experiment is named by its folder, so a copy of the folder is a new one."""

    name: str
    workspace: Workspace
    predict: Predict = "needed"

    @property
    def member(self) -> str:
        return next((method for method, folder in EXPERIMENTS.items() if folder == self.name), self.name)

    @property
    def folder(self) -> Path:
        return self.workspace.runs / self.name

    @property
    def checkpoint(self) -> Path:
        return self.workspace.checkpoint(self.member)

    def checkpoint_or_bundled(self, member: str) -> Path:
        """For weights that a copy of an experiment may take over as they are."""
        own = self.workspace.trained(self.member).with_suffix(Path(file_name(member)).suffix)
        return next((path for path in (own, self.checkpoint) if path.exists()), None) or bundled(member)


def workspace_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --data, --runs and --toy to a command, and passes it a Workspace first."""
    folder = click.Path(file_okay=False, path_type=Path)

    @click.option("--data", type=folder, default=DATA, show_default=True, help="The Kaggle-format files.")
    @click.option("--runs", type=folder, default=RUNS, show_default=True, help="Where work is kept.")
    @click.option("--toy", is_flag=True, help="A tiny model on the sample, in its own folder.")
    @functools.wraps(function)
    def with_workspace(data: Path, runs: Path, toy: bool, **options: Any) -> None:
        function(Workspace(data, runs, toy), **options)

    return with_workspace


def stage(script: str) -> Callable[[Callable[..., None]], click.Command]:
    """Makes a script's main function a command that is passed the Experiment of the script's folder."""

    def decorate(function: Callable[..., None]) -> click.Command:
        @functools.wraps(function)
        def with_experiment(workspace: Workspace, **options: Any) -> None:
            function(Experiment(Path(script).resolve().parent.name, workspace), **options)

        return click.command(context_settings={"show_default": True})(workspace_options(with_experiment))

    return decorate
