import json
import math

import pytest

from exp7_polynomial import prepro, submit, train
from exp7_polynomial.generator import generate
from exp7_polynomial.lines import write_pairs
from nextterm.cli import run

pytestmark = [pytest.mark.trains, pytest.mark.filterwarnings("ignore:You are using a softmax")]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_toy_run_on_a_users_file_learns_and_stays_in_its_own_folder(tmp_path, capsys):
    write_pairs(tmp_path / "mine.txt", generate(2000, seed=3))
    run(prepro.main, ["mine.txt", "--toy"])
    run(prepro.main, ["--toy"])
    run(train.main, ["--toy"])
    run(submit.main, ["--toy", "--jobs", "1", "--effort", "quick"])

    results = tmp_path / "runs/smoke/results"
    record = json.loads((results / "exp7_polynomial.json").read_text())
    assert (record["data"]["source"], record["unseen"]["lines"]) == ("mine.txt", 200)
    guessing = math.log(record["settings"]["limits"]["target_tokens"])
    assert record["training"]["curve"][-1]["held_out_loss"] < 0.9 * guessing
    assert (results / "exp7_polynomial.md").read_text() in capsys.readouterr().out
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.txt", "runs"]
    assert [path.name for path in (tmp_path / "runs").iterdir()] == ["smoke"]
