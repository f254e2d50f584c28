"""The translator's recipe."""

from dataclasses import asdict, replace
from functools import partial

import click

from exp3_nmt_program.folders import lessons_path
from nextterm.checkpoint import Checkpoint
from nextterm.cli import run
from nextterm.core import InputError
from nextterm.experiment.cached import is_damaged
from nextterm.experiment.training import skips_training, train, training_options
from nextterm.experiment.workspace import Experiment, stage
from nextterm.formats.lessons import Lesson, read_lessons
from nextterm.neural.program_encoding import ProgramEncoding
from nextterm.neural.program_tokens import Spelling
from nextterm.neural.recipe import LstmSize, Schedule, TransformerSize, size_of

HELD_OUT = 1000  # lessons, whose loss picks the best weights
FOUND_WEIGHT = 6  # its own finds are few, and shorter than the corpus's programs

SIZES: dict[str, TransformerSize | LstmSize] = {
    "transformer": TransformerSize(width=128, heads=4, feed_forward=384, encoder_layers=3, decoder_layers=3),
    "lstm": LstmSize(units=512, layers=2, dropout=0.2),
}
TOY_SIZES: dict[str, TransformerSize | LstmSize] = {
    "transformer": TransformerSize(32, 2, 64, 1, 1),
    "lstm": LstmSize(16, 1, 0),
}


def schedule_for(size: TransformerSize | LstmSize, minutes: float) -> Schedule:
    if isinstance(size, LstmSize):
        return Schedule(minutes, 30, batch_tokens=1024, learning_rate=2e-3, gradient_norm=3, warmup_steps=20)
    return Schedule(minutes, 30, batch_tokens=3072, learning_rate=4e-3, weight_decay=0.1, optimizer="muon")


def encoding_for(tokens: str, lessons: list[Lesson]) -> ProgramEncoding:
    if tokens == "original":
        return ProgramEncoding("digits", [])
    return ProgramEncoding(
        "fields", Spelling.of((each.line for each in lessons), wholes=500, halves=300).words
    )


def read_all_lessons(experiment: Experiment, rounds: int = 0) -> tuple[list[Lesson], list[Lesson]]:
    """Those to learn from and those held out. A real sequence comes thrice, once without its first term."""
    paths = [lessons_path(experiment, name) for name in ("corpus", "mutants")]
    if any(not path.exists() or is_damaged(path) for path in paths):
        raise InputError(
            f"{experiment.name}: its lessons are missing or damaged; run its prepro.py --retrain"
        )
    corpus, mutants = map(read_lessons, paths)
    files = (lessons_path(experiment, f"found{number}") for number in range(1, rounds + 1))
    found = [
        lesson for each in files if each.exists() and not is_damaged(each) for lesson in read_lessons(each)
    ]
    # The latest finds are held out too, or the best weights would be those from before they were learnt.
    count, own = min(HELD_OUT, len(corpus) // 10), len(found) - min(HELD_OUT, len(found) // 10)
    real = corpus[count:] + found[:own] * FOUND_WEIGHT
    later = [Lesson(line, terms[1:]) for line, terms in real]
    return [*real, *real, *later, *mutants[100:]], (corpus[:count] or mutants[:100]) + found[own:]


def train_translator(
    experiment: Experiment, minutes: float, retrain: str | None, rounds: int = 0, **choices: str
) -> None:
    """`rounds` counts those of self-learning. Training onward keeps the checkpoint's architecture and tokens."""
    if retrain == "onward":
        start = Checkpoint.load(experiment.checkpoint, ProgramEncoding.kind).description
        rounds, size = max(rounds, start["data"]["rounds"]), size_of(start["settings"]["size"])
        lessons, held_out = read_all_lessons(experiment, rounds)
        encoding, schedule = ProgramEncoding(**start["encoding"]), schedule_for(size, minutes)
        schedule = replace(
            schedule, learning_rate=schedule.learning_rate / 4, warmup_steps=30, decay_share=0.9
        )
    else:
        size = (TOY_SIZES if experiment.workspace.toy else SIZES)[choices["architecture"]]
        lessons, held_out = read_all_lessons(experiment)
        encoding, schedule = encoding_for(choices["tokens"], lessons), schedule_for(size, minutes)

    # Keras takes seconds to import, and a skipped training should not.
    from nextterm.neural.translation import trainer

    new_trainer = partial(trainer, encoding.pairs(lessons), encoding.pairs(held_out), size, encoding.limits())
    data = {
        "fingerprint": experiment.workspace.benchmark.fingerprint,
        "lessons": len(lessons),
        "rounds": rounds,
    }
    description = {"kind": encoding.kind, "data": data, "encoding": asdict(encoding), "size": asdict(size)}
    train(
        experiment,
        new_trainer,
        schedule.toy() if experiment.workspace.toy else schedule,
        description,
        retrain,
    )


@stage(__file__)
@training_options(minutes=300)
@click.option("--architecture", type=click.Choice(list(SIZES)), default="transformer")
@click.option("--tokens", type=click.Choice(["compact", "original"]), default="compact")
def main(experiment: Experiment, minutes: float, retrain: str | None, architecture: str, tokens: str) -> None:
    """Train a network to write a LODA program for a sequence's first terms."""
    if not skips_training(experiment, ProgramEncoding.kind, retrain):
        train_translator(experiment, minutes, retrain, architecture=architecture, tokens=tokens)


if __name__ == "__main__":
    run(main)
