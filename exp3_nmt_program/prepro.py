"""Packs the LODA corpus for mining, and pairs programs with their terms: the corpus's, and mutants of them."""

import random
from dataclasses import dataclass
from functools import cached_property, partial

import click

from exp3_nmt_program.folders import lessons_path, packed_corpus
from nextterm.cli import run
from nextterm.cli._options import workers_options
from nextterm.core import Terms
from nextterm.experiment.cached import cached
from nextterm.experiment.training import retrain_flag, will_train
from nextterm.experiment.workspace import Experiment, stage
from nextterm.formats.lessons import Lesson, write_lessons
from nextterm.loda.program import Program
from nextterm.mining.corpus import Corpus, Packed
from nextterm.progress import note
from nextterm.shards import Workers

TRIES_A_SHARD = 400_000


@dataclass
class Teacher:
    experiment: Experiment

    @cached_property
    def examples(self) -> list[tuple[Program, Terms]]:
        corpus = Corpus.load(packed_corpus(self.experiment, for_test=False))
        files = self.experiment.workspace.benchmark.programs()
        return [(program, file.listed_terms) for file in files if (program := corpus.find(file.number))]

    @cached_property
    def known(self) -> list[Lesson]:
        from nextterm.mining.teaching import lessons_of

        lessons = list(lessons_of(self.examples))
        random.Random(0).shuffle(lessons)
        return lessons

    def mutants(self, tries: int, workers: Workers) -> list[Lesson]:
        from nextterm.mining.pools import starters
        from nextterm.mining.teaching import mutant_lessons, teachable

        parents = starters() + Packed.of([program for program, _ in self.examples if teachable(program)])
        shards = -(-tries // TRIES_A_SHARD)
        make = partial(mutant_lessons, parents, self.known, tries // shards)
        made = [lesson for some in workers.map(make, range(1, shards + 1), "mutating") for lesson in some]
        note(
            f"{self.experiment.name}: {len(self.known):,} lessons from the corpus and {len(made):,} from mutants"
        )
        return made


@stage(__file__)
@click.option("--mutants", type=click.IntRange(1000), default=800_000, help="How many to try for lessons.")
@retrain_flag
@workers_options
def main(experiment: Experiment, mutants: int, retrain: bool, workers: Workers) -> None:
    """Prepare the programs that give no held-out or test row away."""
    if will_train(experiment, retrain):
        teacher, tries = Teacher(experiment), 5000 if experiment.workspace.toy else mutants
        cached(lessons_path(experiment, "corpus"), lambda path: write_lessons(path, teacher.known))
        cached(
            lessons_path(experiment, "mutants"),
            lambda path: write_lessons(path, teacher.mutants(tries, workers)),
        )
    packed_corpus(experiment, for_test=True)


if __name__ == "__main__":
    run(main)
