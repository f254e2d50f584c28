"""Fits the look-up's two networks: `python -m nextterm.lookup.fitting INDEX ROWS`.

Each row of the Kaggle file ROWS is asked without its last term, and never finds its own entry. The index
must hold no other copy of those rows, so use test rows: their LODA programs must be left out anyway.
"""

import random
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import numpy as np

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError, Terms
from nextterm.files import refuse_overwriting, sha256
from nextterm.formats.kaggle import read_rows
from nextterm.long_integers import any_digits
from nextterm.lookup.index import Index
from nextterm.lookup.network import CHECKPOINT_KIND, Network
from nextterm.lookup.propose import KIND_NUMBERS, Proposer, RowHits
from nextterm.lookup.search import FEATURES
from nextterm.lookup.support import value_features
from nextterm.neural.adam import Adam
from nextterm.pretrained.fingerprints import Fingerprints, seen_path
from nextterm.pretrained.weight_files import Description, replacing_weights

ROWS = 30_000
ASKED = "asked"  # names the fingerprints of those rows
HIDDEN = 48
EPOCHS = 12
ROWS_A_STEP = 64
LEARNING_RATE = 0.006
DECAY = 0.03
# People type a few terms. This share of the rows is cut to that length.
SHORT_SHARE = 0.1


@dataclass(frozen=True)
class Example:
    """A row's options, and which of them are right."""

    features: np.ndarray
    kinds: np.ndarray
    right: np.ndarray


def _gradients(network: Network, batch: Sequence[Example]) -> list[np.ndarray]:
    """Of minus the log of the probability given to the right options, or to "none" where none is right."""
    features, kinds, right = (np.concatenate(column) for column in zip(*(vars(e).values() for e in batch)))
    row = np.repeat(np.arange(len(batch)), [len(example.kinds) for example in batch])
    hidden = np.maximum(features @ network.inputs + network.kinds[kinds], 0)
    weight = np.exp(np.clip(hidden @ network.outputs + network.trust[kinds], -40, 40))
    wanted = weight * right / (np.bincount(row, weight * right)[row] + 1e-30)
    error = ((weight / (1 + np.bincount(row, weight)[row]) - wanted) / len(batch)).astype(np.float32)
    back = error[:, None] * network.outputs * (hidden > 0)
    by_kind = np.eye(len(KIND_NUMBERS), dtype=np.float32)[kinds].T
    return [features.T @ back, by_kind @ back, error @ hidden, by_kind @ error]


def fit_network(examples: Sequence[Example], epochs: int = EPOCHS) -> Network:
    """AdamW on standardised features. The scaling is folded into the network that is returned."""
    if not any(len(example.kinds) for example in examples):
        raise InputError("the rows have too few matches in the index to fit a scorer on")
    generator = np.random.default_rng(0)
    table = np.concatenate([example.features for example in examples])
    mean, spread = table.mean(axis=0), table.std(axis=0) + np.float32(0.05)
    scaled = [Example((e.features - mean) / spread, e.kinds, e.right) for e in examples if len(e.kinds)]
    starts = [
        generator.normal(0, len(mean) ** -0.5, (len(mean), HIDDEN)),
        np.zeros((len(KIND_NUMBERS), HIDDEN)),
        generator.normal(0, 0.1, HIDDEN),
        np.full(len(KIND_NUMBERS), -3.0),
    ]
    parameters = [start.astype(np.float32) for start in starts]
    network = Network(*parameters)
    optimizer = Adam(parameters, forgetting=0.01, floor=1e-4, decay=DECAY)
    order = np.concatenate([generator.permutation(len(scaled)) for _ in range(epochs)])
    for step, first in enumerate(range(0, len(order), ROWS_A_STEP), 1):
        rate = LEARNING_RATE * min(step / 30, 1 - first / len(order))
        gradients = _gradients(network, [scaled[number] for number in order[first : first + ROWS_A_STEP]])
        optimizer.step(gradients, rate)
    inputs = network.inputs / spread[:, None]
    return Network(inputs, network.kinds - mean @ inputs, network.outputs, network.trust)


def _hit_example(proposer: Proposer, hits: RowHits, answer: int) -> Example:
    """Hits that give no whole number are left out, since they never become candidates."""
    confirmed = [proposer.confirm(hit) for hit in hits.hits]
    usable = np.array([found is not None for found in confirmed], bool)
    right = np.array([found[0] == answer for found in confirmed if found], bool)
    return Example(hits.features[usable], hits.kinds[usable], right)


def fit(index: Index, sequences: Sequence[Terms]) -> dict[str, Network]:
    generator = random.Random(0)
    sequences = [terms for terms in sequences if len(terms) > 1]
    asked = [
        terms[: generator.randint(7, 16)] if generator.random() < SHORT_SHARE else terms
        for terms in sequences
    ]
    rows, answers = [terms[:-1] for terms in asked], [terms[-1] for terms in asked]
    proposer = Proposer(index)
    searched = zip(proposer.hits(rows, own=sequences), answers)
    proposer.hit_network = fit_network([_hit_example(proposer, hits, answer) for hits, answer in searched])
    examples = []
    for row, answer, hits in zip(rows, answers, proposer.hits(rows, own=sequences)):
        if supports := proposer.supports(hits):
            kinds = np.array([KIND_NUMBERS[support.best.view.kind] for support in supports])
            right = np.array([support.value == answer for support in supports])
            examples.append(Example(value_features(row, supports), kinds, right))
    return {"hits": proposer.hit_network, "values": fit_network(examples)}


def save(networks: dict[str, Network], data: dict[str, object], path: Path) -> Description:
    arrays = {
        f"{name}.{field}": array for name, net in networks.items() for field, array in asdict(net).items()
    }
    settings = {"kinds": list(KIND_NUMBERS), "features": FEATURES}
    description = {"kind": CHECKPOINT_KIND, "settings": settings, "data": data}
    with replacing_weights(path) as scratch:
        Checkpoint(description, arrays).save(scratch)
    return description


@click.command(help=__doc__)
@click.argument("index", type=Path)
@click.argument("rows", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--count", default=ROWS, show_default=True, help="Use this many rows from the end of the file.")
@click.option("-o", "--output", type=Path, default="runs/checkpoints/lookup.npz", show_default=True)
def command(index: Path, rows: Path, count: int, output: Path) -> None:
    try:
        refuse_overwriting([output], [index, rows])
        sequences = list(read_rows(rows).values())[-count:]
        networks, fingerprint = fit(Index(index), sequences), f"{sha256(rows)[:16]}_{len(sequences)}"
        Fingerprints.of(sequences).save(seen_path(output.parent, f"{fingerprint}-{ASKED}"))
        save(networks, {"fingerprint": fingerprint, "rows": len(sequences)}, output)
    except InputError as error:
        raise click.UsageError(str(error)) from None


if __name__ == "__main__":
    any_digits(command)()
