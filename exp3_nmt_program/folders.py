"""Where the stages keep what they hand on."""

from functools import partial
from pathlib import Path

from nextterm.experiment.cached import cached
from nextterm.experiment.workspace import Experiment
from nextterm.mining.corpus import FILE_NAME, Corpus


def prepared(experiment: Experiment) -> Path:
    return experiment.folder / f"prepared-{experiment.workspace.benchmark.fingerprint}"


def lessons_path(experiment: Experiment, name: str) -> Path:
    """`name` is corpus, mutants, or found and the number of a round."""
    return prepared(experiment) / f"{name}.tsv"


def corpus_folder(experiment: Experiment, for_test: bool) -> Path:
    """The held-out rows get a corpus without their programs, which the test rows may use."""
    return prepared(experiment) / ("final" if for_test else "fitting")


def packed_corpus(experiment: Experiment, for_test: bool) -> Path:
    programs = partial(experiment.workspace.benchmark.programs, with_held_out=for_test)
    return cached(
        corpus_folder(experiment, for_test) / FILE_NAME, lambda path: Corpus.of(programs()).save(path)
    )
