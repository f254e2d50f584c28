import numpy as np
from click.testing import CliRunner

from nextterm.checkpoint import Checkpoint
from nextterm.formats.writing import write_rows
from nextterm.lookup import Known, build_index
from nextterm.lookup.fitting import Example, command, fit_network
from nextterm.pretrained import bundled


def test_a_network_learns_which_option_is_right_and_when_none_is():
    generator = np.random.default_rng(0)
    tables = generator.normal(50, 10, (1500, 4, 3)).astype(np.float32)
    kinds = np.zeros(4, int)
    right = (tables[:, :, 0] > 60) & (tables[:, :, 0] == tables[:, :, 0].max(axis=1, keepdims=True))
    network = fit_network([Example(table, kinds, marks) for table, marks in zip(tables[:1200], right)])
    choices = [np.append(network.logits(table, kinds), 0).argmax() for table in tables[1200:]]
    wanted = [np.append(marks, True).argmax() for marks in right[1200:]]
    assert np.mean(np.equal(choices, wanted)) > 0.85


def test_the_command_writes_weights_of_the_shipped_shapes(tmp_path, noise):
    rows = {str(number): noise(25, 4) for number in range(60)}
    write_rows(tmp_path / "rows.csv", rows)
    build_index(tmp_path, [Known(*row) for row in rows.items()])
    arguments = [tmp_path, tmp_path / "rows.csv", "-o", tmp_path / "weights.npz"]
    assert CliRunner().invoke(command, list(map(str, arguments))).exit_code == 0
    fitted, shipped = (Checkpoint.load(path).arrays for path in (tmp_path / "weights.npz", bundled("lookup")))
    assert {name: a.shape for name, a in fitted.items()} == {name: a.shape for name, a in shipped.items()}
    assert all(np.isfinite(array).all() for array in fitted.values())
