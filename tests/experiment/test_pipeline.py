"""The scripts as a Kaggler runs them, on a small generated benchmark."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import nextterm as package
from nextterm.benchmark import Benchmark
from nextterm.core import InputError
from nextterm.experiment import checkpoints
from nextterm.experiment.sample import generate, write_benchmark
from nextterm.formats.kaggle import read_answers
from nextterm.methods import EXPERIMENTS
from nextterm.ranking.table import CandidateTable

ROOT = Path(__file__).parents[2]
SEQUENCES = [(str(number), terms) for number, terms in enumerate([*generate(118), (4, 4), (1, 10**5000, 2)])]
TRAIN, TEST = dict(SEQUENCES[:80]), dict(SEQUENCES[80:])


def script(path, folder, *args):
    main = runpy.run_path(str(ROOT / path))["main"]
    options = ["--data", str(folder / "data"), "--runs", str(folder / "runs"), *args]
    return CliRunner().invoke(main, options, catch_exceptions=False)


def experiment(name, folder):
    for stage in ("prepro", "train", "submit"):
        script(Path(name) / f"{stage}.py", folder)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline")
    write_benchmark(folder / "data", TRAIN, TEST)
    CliRunner().invoke(checkpoints.place, ["--runs", str(folder / "runs")], catch_exceptions=False)
    for name in EXPERIMENTS.values():
        experiment(name, folder)
    return folder


@pytest.fixture
def copied(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_ensemble_answers_every_row_and_scores_well(finished, nextterm):
    result = script("ensemble.py", finished)
    assert "shipped ranker is used" in result.stderr
    assert all(name in result.stdout for name in [*EXPERIMENTS.values(), "mode", "the original's rule"])
    submission = finished / "runs" / "submission.csv"
    assert list(read_answers(submission)) == list(TEST)
    accuracy = json.loads((finished / "runs" / "results" / "ensemble.json").read_text())["accuracy"]
    assert accuracy > 0.7
    assert nextterm("score", submission, finished / "data" / "solution.csv")[1].startswith(
        f"accuracy {accuracy:.4f}"
    )


@pytest.mark.parametrize("method", ["rules", "digit"])
def test_submit_batch_and_python_agree(finished, nextterm, tmp_path, method):
    nextterm(
        "batch",
        finished / "data" / "test.csv.gz",
        "-o",
        tmp_path / "out.csv",
        "--methods",
        method,
        "--details",
    )
    submitted = read_answers(finished / "runs" / EXPERIMENTS[method] / "submission.csv")
    assert read_answers(tmp_path / "out.csv") == submitted
    many = package.predict_many([terms[:-1] for terms in TEST.values()], methods=[method])
    assert [each[0].next[0] for each in many] == list(submitted.values())


def test_changing_hidden_terms_changes_no_candidate(finished, copied):
    validation = Benchmark(finished / "data").held_out["validation"].rows
    train = {key: (*terms[:-1], 12345) if key in validation else terms for key, terms in TRAIN.items()}
    write_benchmark(copied / "data", train, {key: (*terms[:-1], 12345) for key, terms in TEST.items()})
    for name in EXPERIMENTS.values():
        experiment(name, copied)
        # Test rows may rightly find the validation rows' changed last terms in the index.
        for part in ("validation", "test")[: 1 if "lookup" in name else 2]:
            before, after = (
                CandidateTable.load(folder / "runs" / name / "candidates" / f"{part}-0000.npz")[0]
                for folder in (finished, copied)
            )
            assert (before.values, before.score.tolist()) == (after.values, after.score.tolist())
    learnt_from = sorted((copied / "runs" / "exp1_number").glob("sequences-*"))
    assert len(learnt_from) == 2
    assert learnt_from[0].read_bytes() == learnt_from[1].read_bytes()


def test_candidates_of_other_data_are_refused(copied):
    write_benchmark(copied / "data", TEST, TRAIN)
    with pytest.raises(InputError, match="exp1_number were made from other data"):
        script("ensemble.py", copied)


def test_a_copied_folder_is_a_new_member_and_scores_need_no_answers(copied):
    experiment(shutil.copytree(ROOT / "exp4_rules", copied / "exp8_mine"), copied)
    shutil.rmtree(copied / "runs" / "exp2_digit")
    (copied / "data" / "solution.csv").unlink()
    result = script("ensemble.py", copied, "--search", "1")
    assert "Missing members, left out of the ensemble: exp2_digit" in result.stderr
    assert "exp8_mine" in result.stdout
    assert "cross-validated" in result.stdout


def test_a_bad_row_leaves_the_earlier_output_whole(nextterm, tmp_path):
    (rows := tmp_path / "rows.csv").write_text('Id,Sequence\n1,"1,2"\n2,"1,x"\n')
    (out := tmp_path / "out.csv").write_text("earlier")
    assert nextterm("batch", rows, "-o", out) == (2, "", f"nextterm: {rows}, line 3: 'x' is not an integer\n")
    assert out.read_text() == "earlier"
