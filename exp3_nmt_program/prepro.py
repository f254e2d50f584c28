"""Packs the LODA corpus for mining, and pairs programs with their terms: the corpus's, and mutants of them."""

import random
from functools import partial

import click

from exp3_nmt_program.folders import corpus_folder, lessons_path
from nextterm.cli import run
from nextterm.cli._options import workers_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.formats.lessons import write_lessons
from nextterm.mining.corpus import FILE_NAME, Corpus, Packed
from nextterm.progress import note
from nextterm.shards import Workers

TRIES_A_SHARD = 400_000


def write_all_lessons(experiment: Experiment, tries: int, workers: Workers) -> None:
    from nextterm.mining.pools import starters
    from nextterm.mining.teaching import lessons_of, mutant_lessons, teachable

    corpus = Corpus.load(corpus_folder(experiment, for_test=False) / FILE_NAME)
    files = experiment.workspace.benchmark.programs()
    examples = [(program, file.listed_terms) for file in files if (program := corpus.find(file.number))]
    known = list(lessons_of(examples))
    random.Random(0).shuffle(known)
    write_lessons(lessons_path(experiment, "corpus"), known)

    parents = starters() + Packed.of([program for program, _ in examples if teachable(program)])
    shards = -(-tries // TRIES_A_SHARD)
    make = partial(mutant_lessons, parents, known, tries // shards)
    made = [lesson for some in workers.map(make, range(1, shards + 1), "mutating") for lesson in some]
    write_lessons(lessons_path(experiment, "mutants"), made)
    note(f"{experiment.name}: {len(known):,} lessons from the corpus and {len(made):,} from mutants")


@stage(__file__)
@click.option("--mutants", type=click.IntRange(1000), default=800_000, help="How many to try for lessons.")
@click.option("--retrain", is_flag=True, help="Write lessons although a checkpoint is in place.")
@workers_options
def main(experiment: Experiment, mutants: int, retrain: bool, workers: Workers) -> None:
    """Prepare the programs that give no held-out or test row away."""
    for for_test in (False, True):
        if not (path := corpus_folder(experiment, for_test) / FILE_NAME).exists():
            Corpus.of(experiment.workspace.benchmark.programs(with_held_out=for_test)).save(path)
    if (retrain or not experiment.checkpoint.exists()) and not lessons_path(experiment, "mutants").exists():
        write_all_lessons(experiment, 5000 if experiment.workspace.toy else mutants, workers)


if __name__ == "__main__":
    run(main)
