"""Finds the members that have run, chooses or fits a ranker, and ranks and scores their candidates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from nextterm.benchmark import Benchmark
from nextterm.core import InputError, Terms
from nextterm.experiment.candidates import RECORD, WITHOUT_PROGRAMS, Stored, in_shards, tables_of
from nextterm.experiment.results import Scores, situations
from nextterm.experiment.workspace import Experiment, Workspace
from nextterm.files import sha256
from nextterm.methods import EXPERIMENTS
from nextterm.progress import note
from nextterm.ranking.features import Merged
from nextterm.ranking.fitting import Example, Settings, TrainingSet
from nextterm.ranking.ranker import Ranker, first_choice
from nextterm.shards import Workers

FOLDS = 3
TYPED = range(6, 16)

Answers = Sequence[int | None]


def _only_fold(answers: Answers, fold: int) -> Answers:
    return [answer if at % FOLDS == fold else None for at, answer in enumerate(answers)]


def _without_fold(answers: Answers, fold: int) -> Answers:
    return [None if at % FOLDS == fold else answer for at, answer in enumerate(answers)]


def find_members(workspace: Workspace) -> dict[str, Stored]:
    found = [Stored.open(record.parent) for record in sorted(workspace.runs.glob(f"*/{RECORD}"))]
    for stored in found:
        again = f"run {stored.folder.name}/submit.py again, or delete {stored.folder}"
        if stored.record.data != workspace.benchmark.fingerprint:
            raise InputError(f"the candidates of {stored.folder.name} were made from other data; {again}")
        weights = Experiment(stored.folder.name, workspace).checkpoint
        if stored.record.weights and weights.exists() and sha256(weights) != stored.record.weights:
            raise InputError(f"the candidates of {stored.folder.name} are not from {weights}; {again}")
    if not found:
        raise InputError(f"no experiment has written candidates under {workspace.runs}; run `make` first")
    members = {stored.record.member: stored for stored in found}
    if missing := [folder for member, folder in EXPERIMENTS.items() if member not in members]:
        note(f"Missing members, left out of the ensemble: {', '.join(missing)}.")
    return members


def _first_choices(
    members: dict[str, Stored], ranker: Ranker, shard: tuple[int, Sequence[Terms]]
) -> list[int]:
    number, rows = shard
    ranked = ranker.rank(Merged(rows, tables_of(members, "test", number)))
    return [first_choice(terms, each).value for terms, each in zip(rows, ranked)]


@dataclass
class Ensemble:
    benchmark: Benchmark
    members: dict[str, Stored]

    def examples(self, part: str) -> Iterator[Example]:
        held_out = self.benchmark.held_out[part]
        shards = zip(in_shards(list(held_out.rows.values())), in_shards(list(held_out.answers.values())))
        for number, (rows, answers) in enumerate(shards):
            if tables := tables_of(self.members, part, number):
                yield Merged(rows, tables), answers

    @cached_property
    def other_examples(self) -> list[Example]:
        """Those of the held-out rows that are not validation rows."""
        short = [(merged, _without_fold(answers, 0)) for merged, answers in self.examples("short")]
        return [*self.examples("extra"), *short]

    def fit(self, settings: Settings) -> Ranker:
        note("Fitting the ranker on the held-out rows.")
        return TrainingSet([*self.other_examples, *self.examples("validation")]).fit(settings)

    def submission(self, ranker: Ranker, jobs: int) -> dict[str, int]:
        shards = list(enumerate(in_shards(list(self.benchmark.test.values()))))
        with Workers(jobs) as workers:
            chosen = workers.map(partial(_first_choices, self.members, ranker), shards, "ranking")
        return dict(zip(self.benchmark.test, [value for shard in chosen for value in shard]))

    def test_scores(self, ranker: Ranker, solution: dict[str, int]) -> Scores:
        scores = Scores()
        for number, keys in enumerate(in_shards(list(self.benchmark.test))):
            if solution.keys().isdisjoint(keys):
                continue
            rows, answers = [self.benchmark.test[key] for key in keys], [solution.get(key) for key in keys]
            tables = tables_of(self.members, "test", number)
            scores.add_shard(rows, tables, answers, ranker)
            if alone := tables_of(self.members, WITHOUT_PROGRAMS, number):
                tables.pop("program", None)  # even its translator has learnt from the corpus
                scores.add_variant("Kaggle's files alone", rows, {**tables, **alone}, answers, ranker)
        return scores

    def short_scores(self, ranker: Ranker) -> Scores:
        """On the short rows that no ranker is fitted on, where they have as many terms as people type."""
        scores = Scores()
        for merged, answers in self.examples("short"):
            typed = [answer if len(terms) in TYPED else None for terms, answer in zip(merged.rows, answers)]
            scores.add_line_ups(merged, _only_fold(typed, 0), ranker, situations(set(merged.members)))
        return scores

    def _folds(self, settings: Settings) -> Iterator[tuple[Ranker, int, Example]]:
        """Each shard of validation rows with a fold's answers, and a ranker that was fitted without them."""
        validation = list(self.examples("validation"))
        for fold in range(FOLDS):
            shown = [(merged, _without_fold(answers, fold)) for merged, answers in validation]
            ranker = TrainingSet([*self.other_examples, *shown]).fit(settings)
            for number, (merged, answers) in enumerate(validation):
                yield ranker, number, (merged, _only_fold(answers, fold))

    def cross_validated_scores(self, settings: Settings) -> Scores:
        note(f"Cross-validating in {FOLDS} folds.")
        scores = Scores()
        for ranker, number, (merged, answers) in self._folds(settings):
            scores.add_shard(merged.rows, tables_of(self.members, "validation", number), answers, ranker)
        return scores

    def cross_validated_accuracy(self, settings: Settings) -> float:
        scores = Scores()
        for ranker, _, (merged, answers) in self._folds(settings):
            scores.add_line_ups(merged, answers, ranker, {"ensemble": set(merged.members)})
        return scores["ensemble"].accuracy
