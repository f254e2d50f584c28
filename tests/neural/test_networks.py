import subprocess
import sys

import pytest

from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError
from nextterm.experiment.sample import generate
from nextterm.methods import digit, number
from nextterm.neural.digit_encoding import DigitEncoding
from nextterm.neural.number_encoding import NumberEncoding
from nextterm.neural.numpy_ops import log_softmax
from nextterm.pretrained import bundled

ROWS = [(3, 6, 9, 12, 15, 18, 21), (5,), (1, -2, 4, -8, 16), (7, 10**5000, 3), tuple(range(500))]


@pytest.fixture(scope="module")
def methods():
    return {"number": number.load("normal"), "digit": digit.load("normal")}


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
        log_probabilities = log_softmax(method.model.logits(whole.facts))
        assert (log_probabilities * whole.targets[:, 0])[start:].sum() == pytest.approx(
            candidate.score, abs=0.01
        )


def test_a_checkpoint_of_another_kind_or_a_damaged_one_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"digit\.npz: holds a digit model, not a number model"):
        number.load("normal", bundled("digit"))
    (path := tmp_path / "half.npz").write_bytes(bundled("digit").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"half\.npz: damaged"):
        digit.load("normal", path)


@pytest.mark.parametrize(
    "change", [lambda arrays: arrays.pop("weight11"), lambda arrays: arrays.update(weight12=[0])]
)
def test_weights_that_the_settings_do_not_describe_are_refused(tmp_path, change):
    checkpoint = Checkpoint.load(bundled("digit"))
    change(checkpoint.arrays)
    checkpoint.save(tmp_path / "other.npz", compress=False)
    with pytest.raises(InputError, match=r"other\.npz: its weights do not fit"):
        digit.load("normal", tmp_path / "other.npz")


def test_training_without_keras_says_what_to_install():
    script = """if True:
        import sys
        from nextterm.core import InputError
        sys.modules.update(keras=None)
        try:
            import nextterm.neural.training
        except InputError as error:
            print(error)
    """
    (line,) = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert "Python 3.14" in line and "[train]" in line


def test_training_code_needs_neither_flint_nor_tensorflow_by_name():
    script = """if True:
        import sys
        from unittest.mock import MagicMock
        sys.modules.update(flint=None, tensorflow=None, keras=MagicMock(Model=object))
        import nextterm.experiment.training, nextterm.neural.training, nextterm.neural.language_model
        import nextterm.neural.digit_encoding, nextterm.neural.translation
    """
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr == ""
