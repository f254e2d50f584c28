import numpy as np
import pytest

from nextterm.neural.backend import ops
from nextterm.neural.beam import Beam
from nextterm.neural.lstm import LuongLstm
from nextterm.neural.recipe import PAD, STOP, LstmSize, TransformerSize
from nextterm.neural.transformer import Transformer
from nextterm.neural.translation import Translator, padded

pytestmark = pytest.mark.filterwarnings("ignore:You are using a softmax", "ignore:Layer .* with a mask")
SOURCES = [[3, 4, 5, 2], [6], [2, 7, 7]]


@pytest.fixture(
    scope="module",
    params=[(Transformer, TransformerSize(16, 2, 32, 1, 2)), (LuongLstm, LstmSize(16, 2, 0.2))],
)
def model(request):
    architecture, size = request.param
    model = architecture(size, source_tokens=8, target_tokens=7, longest=5)
    random = np.random.default_rng(0)
    model.set_weights([random.normal(0, 0.3, weight.shape) for weight in model.weights])
    return model


@pytest.fixture(scope="module")
def translator(model):
    return Translator(model)


def log_probabilities(model, sources, targets):
    """Of each whole target, from one pass with no cache."""
    following = padded(targets)
    logits = model((padded(sources), padded([[PAD, *target[:-1]] for target in targets])))
    by_token = np.array(ops.log_softmax(logits))[np.arange(following.size), following.ravel()]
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


def test_a_source_past_the_last_position_is_refused(translator):
    with pytest.raises(ValueError, match="from 1 to 5 tokens"):
        translator.translate([[2] * 6], Beam(1))
