from pathlib import Path

import numpy as np
import pytest

from nextterm.checkpoint import Checkpoint
from nextterm.neural.beam import Beam
from nextterm.neural.engine import Stored
from nextterm.neural.numpy_ops import log_softmax
from nextterm.neural.recipe import PAD, STOP, LstmSize, TransformerSize
from nextterm.neural.translation import Translator, network_of, padded

SOURCES = [[3, 4, 5, 2], [6], [2, 7, 7]]


class RandomWeights(Stored):
    def __init__(self):
        self.random = np.random.default_rng(0)

    def weight(self, name, shape, *_, **__):
        return self.random.normal(0, 0.3, shape).astype(np.float32)


@pytest.fixture(scope="module", params=[TransformerSize(16, 2, 32, 1, 2), LstmSize(16, 2, 0.2)])
def model(request):
    return network_of(RandomWeights(), request.param, {"source_tokens": 8, "target_tokens": 7, "longest": 5})


@pytest.fixture(scope="module")
def translator(model):
    return Translator(model)


def log_probabilities(model, sources, targets):
    """Of each whole target, from one pass with no cache."""
    following = padded(targets)
    logits = model.logits((padded(sources), padded([[PAD, *target[:-1]] for target in targets])))
    by_token = log_softmax(logits)[np.arange(following.size), following.ravel()]
    return (by_token.reshape(following.shape) * (following != PAD)).sum(axis=1)


def test_a_wide_cached_beam_agrees_with_full_passes_over_unpadded_sources(model, translator):
    for source, found in zip(SOURCES, translator.translate(SOURCES, Beam(240))):
        targets, scores = zip(*found)
        assert len({tuple(target) for target in targets}) == 240
        assert all(target[-1] == STOP and PAD not in target for target in targets)
        assert scores == pytest.approx(log_probabilities(model, [source] * 240, targets), abs=1e-4)


def test_rows_whose_beams_thin_out_unevenly_do_not_mix(translator):
    beam = Beam(20, margin=2)
    for source, together in zip(SOURCES, translator.translate(SOURCES, beam)):
        (alone,) = translator.translate([source], beam)
        assert [each.tokens for each in alone] == [each.tokens for each in together] != []


def test_a_checkpoint_of_keras_lstm_layers_gives_what_they_gave():
    """The file holds random weights, in format 1 as version 0.1.0 wrote it."""
    path = Path(__file__).with_name("lstm-format-1.npz")
    found = Translator.load(Checkpoint.load(path), path).translate(SOURCES[:2], Beam(3))
    assert [[each.tokens for each in row] for row in found] == [[[1], [3, 1], [5, 1]], [[1], [6, 1], [2, 1]]]
    assert [each.log_probability for row in found for each in row] == pytest.approx(
        [-1.80212, -3.19922, -3.39940, -1.60587, -3.08702, -3.32232], abs=1e-4
    )


def test_a_source_past_the_last_position_is_refused(translator):
    with pytest.raises(ValueError, match="from 1 to 5 tokens"):
        translator.translate([[2] * 6], Beam(1))
