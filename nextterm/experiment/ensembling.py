"""Fits a ranker to the members' candidates, and ranks and scores them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from nextterm.benchmark import Benchmark
from nextterm.core import Terms
from nextterm.experiment.candidates import WITHOUT_PROGRAMS, Stored, in_shards, tables_of
from nextterm.experiment.results import Scores, situations
from nextterm.progress import note
from nextterm.ranking.features import Merged
from nextterm.ranking.fitting import Example, Settings, TrainingSet
from nextterm.ranking.ranker import KIND, Ranker, first_choice
from nextterm.shards import Workers

FOLDS = 3
TYPED = range(6, 16)

Answers = Sequence[int | None]
Known = Mapping[str, int]  # answers by Id


def _only_fold(answers: Answers, fold: int) -> Answers:
    return [answer if at % FOLDS == fold else None for at, answer in enumerate(answers)]


def _without_fold(answers: Answers, fold: int) -> Answers:
    return [None if at % FOLDS == fold else answer for at, answer in enumerate(answers)]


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

    def _shards(self, part: str, answers: Known) -> Iterator[tuple[int, list[Terms], Answers]]:
        rows = self.benchmark.rows(part)
        for number, keys in enumerate(in_shards(list(rows))):
            yield number, [rows[key] for key in keys], [answers.get(key) for key in keys]

    def examples(self, part: str, known: Known | None = None) -> Iterator[Example]:
        """With the `known` answers, by default all. There are none of a part that a member has skipped."""
        if any(part in stored.record.skipped for stored in self.members.values()):
            return
        known = self.benchmark.held_out[part].answers if known is None else known
        for number, rows, answers in self._shards(part, known):
            if tables := tables_of(self.members, part, number):
                yield Merged(rows, tables), answers

    @cached_property
    def other_examples(self) -> list[Example]:
        """Those of the held-out rows that are not validation rows."""
        short = [(merged, _without_fold(answers, 0)) for merged, answers in self.examples("short")]
        return [*self.examples("extra"), *short]

    def fit(self, settings: Settings) -> Ranker:
        note("Fitting the ranker on the held-out rows.")
        ranker = TrainingSet([*self.other_examples, *self.examples("validation")]).fit(settings)
        data = {"fingerprint": self.benchmark.fingerprint, **ranker.description["data"]}
        weights = {
            member: each.record.weights for member, each in self.members.items() if each.record.weights
        }
        described = {**ranker.description, "kind": KIND, "data": data, "fitted_with": weights}
        return replace(ranker, description=described)

    def submission(self, ranker: Ranker, jobs: int) -> dict[str, int]:
        shards = list(enumerate(in_shards(list(self.benchmark.test.values()))))
        with Workers(jobs) as workers:
            chosen = workers.map(partial(_first_choices, self.members, ranker), shards, "ranking")
        return dict(zip(self.benchmark.test, [value for shard in chosen for value in shard]))

    def scores(self, part: str, ranker: Ranker, known: Known) -> Scores:
        scores = Scores()
        for number, rows, answers in self._shards(part, known):
            if all(answer is None for answer in answers):
                continue
            tables = tables_of(self.members, part, number)
            scores.add_shard(rows, tables, answers, ranker)
            if part == "test" and (alone := tables_of(self.members, WITHOUT_PROGRAMS, number)):
                tables.pop("program", None)  # even its translator has learnt from the corpus
                scores.add_variant("Kaggle's files alone", rows, {**tables, **alone}, answers, ranker)
        return scores

    def short_scores(self, ranker: Ranker, known: Known) -> Scores:
        """On the short rows that no ranker is fitted on, where they have as many terms as people type."""
        scores = Scores()
        for merged, answers in self.examples("short", known):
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

    def cross_validated_scores(self, settings: Settings, known: Known) -> Scores:
        note(f"Cross-validating in {FOLDS} folds.")
        scores = Scores()
        counted = [answers for _, _, answers in self._shards("validation", known)]
        for ranker, number, (merged, in_fold) in self._folds(settings):
            answers = [None if asked is None else answer for asked, answer in zip(in_fold, counted[number])]
            scores.add_shard(merged.rows, tables_of(self.members, "validation", number), answers, ranker)
        return scores

    def cross_validated_accuracy(self, settings: Settings) -> float:
        scores = Scores()
        for ranker, _, (merged, answers) in self._folds(settings):
            scores.add_line_ups(merged, answers, ranker, {"ensemble": set(merged.members)})
        return scores["ensemble"].accuracy
