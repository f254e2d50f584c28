import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import tensorflow as tf

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError
from nextterm.experiment.sample import generate
from nextterm.methods import digit, number
from nextterm.neural.backend import keras
from nextterm.neural.digit_encoding import DigitEncoding
from nextterm.neural.gru import GRU
from nextterm.neural.language_model import trainer
from nextterm.neural.number_encoding import NumberEncoding
from nextterm.neural.recipe import Schedule, Size
from nextterm.pretrained import bundled

ROWS = [(3, 6, 9, 12, 15, 18, 21), (5,), (1, -2, 4, -8, 16), (7, 10**5000, 3), tuple(range(500))]


@pytest.fixture(scope="module")
def methods():
    return {"number": number.load("normal"), "digit": digit.load("normal")}


def test_the_gru_computes_what_keras_does_with_the_same_gradients():
    random = np.random.default_rng(0)
    inputs, state = (tf.Variable(random.normal(size=shape), dtype="float32") for shape in ((6, 3, 4), (3, 5)))
    ours, theirs = GRU(5), keras.layers.GRU(5, return_sequences=True)
    ours.build(inputs.shape), theirs.build((3, 6, 4))
    for layer in (ours, theirs):
        layer.set_weights([np.random.default_rng(1).normal(size=weight.shape) for weight in ours.weights])

    def outcome(layer, run):
        with tf.GradientTape() as tape:
            loss = tf.reduce_sum(tf.sin(outputs := run(inputs * 1, state * 1)))
        return [outputs, *tape.gradient(loss, [inputs, state, *layer.weights])]

    def by_keras(steps, start):
        return tf.transpose(theirs(tf.transpose(steps, (1, 0, 2)), initial_state=start), (1, 0, 2))

    for found, expected in zip(outcome(ours, ours), outcome(theirs, by_keras), strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("encoding", [NumberEncoding(72), DigitEncoding(240, True, True)])
def test_no_input_shows_a_later_term(encoding):
    for terms in generate(12):
        start = terms[:8]
        one, other = (encoding.encode([(*start, later, 5)]).facts for later in (terms[8], 10**30))
        assert (one[: encoding.length(start)] == other[: encoding.length(start)]).all()


@pytest.mark.parametrize("name", ["number", "digit"])
def test_padding_and_other_rows_change_nothing(methods, name):
    for row, together in zip(ROWS, methods[name].propose_batch(ROWS), strict=True):
        (alone,) = methods[name].propose([row])
        assert [each.value for each in alone[:2]] == [each.value for each in together[:2]]
        assert [each.score for each in alone[:2]] == pytest.approx(
            [each.score for each in together[:2]], abs=0.01
        )


@pytest.mark.parametrize("name", ["number", "digit"])
def test_the_shipped_networks_have_learnt(methods, name):
    rows = [tuple(range(7, 130, 9)), (1, 4, 2) * 6, tuple(range(10**12, 10**12 + 9))]
    assert [found[0].value for found in methods[name].propose(rows)] == [133, 1, 10**12 + 9]


def test_decoding_from_a_carried_state_agrees_with_reading_the_whole(methods):
    method, row = methods["digit"], (3, 17, 120, 455, 1302)
    for candidate in method.propose([row])[0][:3]:
        whole, start = method.encoding.encode([(*row, candidate.value)]), method.encoding.length(row) - 1
        log_probabilities = np.array(keras.ops.log_softmax(method.reader.model(whole.facts)))
        assert (log_probabilities * whole.targets[:, 0])[start:].sum() == pytest.approx(
            candidate.score, abs=0.01
        )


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


def test_a_checkpoint_of_another_kind_or_a_damaged_one_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"digit\.npz: holds a digit model, not a number model"):
        number.load("normal", bundled("digit"))
    (path := tmp_path / "half.npz").write_bytes(bundled("digit").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"half\.npz: damaged"):
        digit.load("normal", path)


def test_training_code_needs_neither_flint_nor_tensorflow_by_name():
    script = """if True:
        import sys
        from unittest.mock import MagicMock
        sys.modules.update(flint=None, tensorflow=None, keras=MagicMock(Model=object, layers=MagicMock(Layer=object)))
        import nextterm.experiment.training, nextterm.neural.language_model, nextterm.neural.digit_encoding
    """
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
