"""Keras and NumPy run the same networks. Keras is imported in each test, since it may be missing."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from nextterm.checkpoint import Checkpoint
from nextterm.neural.digit_encoding import DigitEncoding
from nextterm.neural.engine import Stored
from nextterm.neural.language_model import LanguageModel, trainer
from nextterm.neural.layers import Gru
from nextterm.neural.number_encoding import NumberEncoding
from nextterm.neural.recipe import LstmSize, Schedule, Size, TransformerSize
from nextterm.neural.translation import network_of, padded
from nextterm.neural.weights import pack_weights, unpack_weights

pytestmark = [pytest.mark.trains, pytest.mark.filterwarnings("ignore:You are using a softmax")]

ROWS = [(3, 6, 9, 12, 15), (1, -2, 4)]
LIMITS = {"source_tokens": 8, "target_tokens": 7, "longest": 5}
PAIRS = (padded([[3, 4, 5, 2], [6]]), padded([[0, 2, 3], [0, 4]]))


def language_model(encoding):
    return lambda engine: LanguageModel(engine, encoding, Size(8, 8, 0.1)), encoding.encode(ROWS).facts


def translator(size, inputs=PAIRS):
    return lambda engine: network_of(engine, size, LIMITS), inputs


NETWORKS = {
    "number": language_model(NumberEncoding(10)),
    "digit": language_model(DigitEncoding(20, True, True)),
    "transformer": translator(TransformerSize(16, 2, 32, 1, 2)),
    "fields": translator(TransformerSize(16, 2, 32, 1, 1), (np.stack([PAIRS[0]] * 2, axis=2), PAIRS[1])),
    "lstm": translator(LstmSize(16, 2, 0.2)),
}


@pytest.mark.parametrize("name", NETWORKS)
@pytest.mark.parametrize(("dtype", "tolerance"), [("float32", 1e-4), ("mixed_bfloat16", 0.1)])
def test_numpy_computes_what_keras_does(name, dtype, tolerance):
    from nextterm.neural.trainable import Trainable

    (build, inputs), random = NETWORKS[name], np.random.default_rng(0)
    model = Trainable(build, 0.1, dtype)
    model.set_weights([random.normal(0, 0.3, weight.shape) for weight in model.weights])
    checkpoint = Checkpoint({}, pack_weights(model))
    unpack_weights(model, checkpoint, Path())
    with Stored(checkpoint, Path()) as engine:
        logits = build(engine).logits(inputs)
    assert logits.dtype == np.float32 and logits.std() > 0.1
    np.testing.assert_allclose(logits, np.asarray(model(inputs), np.float32), atol=tolerance)
    assert not np.allclose(logits, np.asarray(model(inputs, training=True), np.float32), atol=1e-3)


def test_the_gru_computes_what_keras_does_with_the_same_gradients():
    import tensorflow as tf

    from nextterm.neural.backend import keras
    from nextterm.neural.trainable import Trainable

    random = np.random.default_rng(0)
    inputs, state = (tf.Variable(random.normal(size=shape), dtype="float32") for shape in ((6, 3, 4), (3, 5)))
    ours, theirs = Trainable(lambda engine: Gru(engine, 4, 5), 0), keras.layers.GRU(5, return_sequences=True)
    theirs.build((3, 6, 4))
    for layer in (ours, theirs):
        layer.set_weights([np.random.default_rng(1).normal(size=weight.shape) for weight in ours.weights])

    def outcome(layer, run):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sin(outputs := run(inputs * 1, state * 1)))
        return [outputs, *tape.gradient(loss, [inputs, state, *layer.weights])]

    def by_keras(steps, start):
        return tf.transpose(theirs(tf.transpose(steps, (1, 0, 2)), initial_state=start), (1, 0, 2))

    for found, expected in zip(outcome(ours, ours.network), outcome(theirs, by_keras), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_lstm_learns_to_copy(tmp_path):
    from nextterm.neural.beam import Beam
    from nextterm.neural.translation import Translator, trainer

    sources = [[first, second] for first in range(2, 7) for second in range(2, 7)] + [[2], [3, 4, 5]]
    pairs = [(source, [*source, 1]) for source in sources]
    schedule = Schedule(1000, epochs=120, batch_tokens=200, learning_rate=0.03, warmup_steps=2, reports=2)
    path = trainer(
        pairs, pairs, LstmSize(16, 1, 0.05), LIMITS, schedule, tmp_path, {"kind": "a copier"}
    ).run()
    found = Translator.load(Checkpoint.load(path), path).translate(sources, Beam(2))
    assert sum(best.tokens == target for (best, *_), (_, target) in zip(found, pairs)) >= 25


def test_a_killed_training_ends_where_an_unbroken_one_does(tmp_path):
    schedule = Schedule(1000, epochs=8, batch_tokens=200, learning_rate=0.01, warmup_steps=2, reports=4)

    def training(name):
        rows = [tuple(range(start, start + 10)) for start in range(40)]
        made = trainer(rows, NumberEncoding(10), Size(8, 8, 0.1), schedule, tmp_path / name, {})
        made.clock = lambda: 0.0
        return made

    def encode_until_killed(*batch):
        if killed.log.steps == 10:
            raise KeyboardInterrupt
        return task.encode(*batch)

    killed = training("resumed")
    task, killed.task = killed.task, replace(killed.task, encode=encode_until_killed)
    with pytest.raises(KeyboardInterrupt):
        killed.run()
    resumed, unbroken = (Checkpoint.load(training(name).run()) for name in ("resumed", "unbroken"))
    curve = [point["held_out_loss"] for point in unbroken.description["training"]["curve"]]
    assert curve[-1] < curve[0]
    for name, weights in unbroken.arrays.items():
        # The order of a sum, and so its last bit, depends on where the arrays lie in memory.
        np.testing.assert_allclose(resumed.arrays[name], weights, rtol=2e-3, atol=1e-6)
