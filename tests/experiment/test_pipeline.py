"""The scripts as a Kaggler runs them, on a small generated benchmark."""

import json
import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import nextterm as package
from nextterm import pretrained
from nextterm.benchmark import Benchmark
from nextterm.checkpoint import Checkpoint
from nextterm.core import InputError
from nextterm.experiment import checkpoints
from nextterm.experiment.candidates import Stored
from nextterm.experiment.report import table
from nextterm.experiment.sample import generate, write_benchmark
from nextterm.experiment.seen import Exposure, seen_by_shipped
from nextterm.experiment.training import prepared_sequences
from nextterm.experiment.workspace import Experiment, Workspace
from nextterm.files import sha256
from nextterm.formats.kaggle import read_answers
from nextterm.methods import EXPERIMENTS
from nextterm.pretrained.weight_files import describe, inherited, total_training
from nextterm.ranking.table import CandidateTable

ROOT = Path(__file__).parents[2]
SEQUENCES = [(str(number), terms) for number, terms in enumerate([*generate(118), (4, 4), (1, 10**5000, 2)])]
TRAIN, TEST = dict(SEQUENCES[:80]), dict(SEQUENCES[80:])


def script(path, folder, *args):
    main = runpy.run_path(str(ROOT / path))["main"]
    return CliRunner().invoke(main, [*workspace(folder).options, *args], catch_exceptions=False)


def workspace(folder):
    return Workspace(folder / "data", folder / "runs")


def manage(command, folder, *args):
    return CliRunner().invoke(command, [*workspace(folder).options, *args], catch_exceptions=False)


def experiment(name, folder, *submit_options):
    for stage in ("prepro", "train", "submit"):
        result = script(Path(name) / f"{stage}.py", folder, *submit_options * (stage == "submit"))
    return result


def hide_keras(patch):
    patch.delitem(sys.modules, "nextterm.neural.backend", raising=False)
    for name in ("keras", "tensorflow"):
        patch.setitem(sys.modules, name, None)


def keep_only(folder, *members):
    for member in EXPERIMENTS.keys() - members:
        shutil.rmtree(folder / "runs" / EXPERIMENTS[member])


def record(folder):
    return json.loads((folder / "runs" / "results" / "ensemble.json").read_text())


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline")
    write_benchmark(folder / "data", TRAIN, TEST)
    with pytest.MonkeyPatch.context() as patch:
        hide_keras(patch)
        manage(checkpoints.place, folder)
        for name in EXPERIMENTS.values():
            experiment(name, folder)
    return folder


@pytest.fixture
def copied(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "copy")


def test_the_ensemble_answers_every_row_and_scores_well_on_the_unseen_ones(finished, monkeypatch):
    hide_keras(monkeypatch)
    result = script("ensemble.py", finished)
    assert "shipped ranker is used" in result.stderr
    assert all(name in result.stdout for name in [*EXPERIMENTS.values(), "mode", "the original's rule"])
    submitted, seen = read_answers(finished / "runs" / "submission.csv"), seen_by_shipped()
    assert list(submitted) == list(TEST)
    # Many generated rows are in the OEIS too.
    right = [submitted[key] == terms[-1] for key, terms in TEST.items() if not seen.saw_next(terms[:-1])]
    assert 0 < len(right) < len(TEST)
    assert record(finished)["accuracy"] == round(sum(right) / len(right), 5) > 0.65
    assert f"Scored on {len(right)} test rows" in result.stdout
    assert f"have seen {len(TEST) - len(right)} of the {len(TEST)} test rows" in result.stderr


def test_pretrained_members_prepare_and_predict_nothing_but_the_test_rows(finished):
    names = {path.name for path in (finished / "runs").glob("exp*/**/*")}
    assert {name for name in names if name.endswith("0000.npz")} == {"test-0000.npz"}
    assert not [name for name in names if name.startswith(("sequences", "mutants", "fitting"))]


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


def test_changing_hidden_terms_changes_no_candidate(copied, tmp_path):
    changed = tmp_path / "changed"
    validation = Benchmark(copied / "data").held_out["validation"].rows
    train = {key: (*terms[:-1], 12345) if key in validation else terms for key, terms in TRAIN.items()}
    write_benchmark(changed / "data", train, {key: (*terms[:-1], 12345) for key, terms in TEST.items()})
    manage(checkpoints.place, changed)
    for name in EXPERIMENTS.values():
        for folder in (copied, changed):
            script(Path(name) / "submit.py", folder, "--predict", "scored")
        # Test rows may rightly find the validation rows' changed last terms in the index.
        for part in ("validation", "test")[: 1 if "lookup" in name else 2]:
            before, after = (
                CandidateTable.load(folder / "runs" / name / "candidates" / f"{part}-0000.npz")[0]
                for folder in (copied, changed)
            )
            assert (before.values, before.score.tolist()) == (after.values, after.score.tolist())
    before, after = (
        prepared_sequences(Experiment("exp1_number", workspace(each))) for each in (copied, changed)
    )
    assert before.read_bytes() == after.read_bytes()


def test_candidates_of_other_data_are_refused(copied):
    write_benchmark(copied / "data", TEST, TRAIN)
    with pytest.raises(InputError, match="exp1_number were made from other data"):
        script("ensemble.py", copied)


def test_a_copied_folder_is_a_new_member_and_a_fit_fetches_the_held_out_rows(copied):
    keep_only(copied, "lookup")
    experiment(shutil.copytree(ROOT / "exp4_rules", copied / "exp8_mine"), copied)
    (copied / "data" / "solution.csv").unlink()
    (copied / "runs" / "checkpoints" / "ranker.npz").write_bytes(b"an earlier fit")
    result = script("ensemble.py", copied, "--search", "1")
    assert "Missing members, left out of the ensemble: exp1_number" in result.stderr
    assert "exp8_mine" in result.stdout
    assert "cross-validated" in result.stdout
    assert not Stored.open(copied / "runs" / "exp5_lookup").record.skipped
    (aside,) = (copied / "runs" / "checkpoints" / "replaced").iterdir()
    assert aside.read_bytes() == b"an earlier fit" and str(aside) in result.stderr


def test_without_answers_the_shipped_ranker_is_scored_on_validation_rows(copied):
    keep_only(copied, "rules")
    (copied / "data" / "solution.csv").unlink()
    experiment("exp4_rules", copied)
    assert "validation rows, as there is no answers file" in script("ensemble.py", copied).stdout
    assert Stored.open(copied / "runs" / "exp4_rules").record.skipped == ["extra", "short"]
    assert not (copied / "runs" / "checkpoints" / "ranker.npz").exists()


def test_there_is_no_table_if_every_row_was_seen(tmp_path):
    seen = seen_by_shipped()
    write_benchmark(
        tmp_path / "data", TRAIN, {k: terms for k, terms in TEST.items() if seen.saw_next(terms[:-1])}
    )
    manage(checkpoints.place, tmp_path)
    for name in ("exp1_number", "exp3_nmt_program", "exp5_lookup", "exp6_formula"):
        experiment(name, tmp_path, "--effort", "quick")
    result = script("ensemble.py", tmp_path)
    assert (result.stdout, (tmp_path / "runs" / "submission.csv").exists()) == ("", True)
    assert "There is no table" in result.stderr


def test_damaged_files_are_made_again(finished, copied):
    names = ("exp2_digit", "exp3_nmt_program", "exp5_lookup")
    (copied / "runs" / names[1] / "candidates" / "test-0000.sqlite").write_bytes(b"no database" * 99)
    for path in [
        path for name in (*names, "checkpoints") for path in (copied / "runs" / name).rglob("[!.]*")
    ]:
        if path.is_file():
            path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    manage(checkpoints.place, copied, "--missing")
    for name in names:
        experiment(name, copied, "--effort", "quick")
        assert Stored.open(copied / "runs" / name).is_whole()
    for name in names[::2]:
        before, after = (read_answers(each / "runs" / name / "submission.csv") for each in (finished, copied))
        assert before == after


def test_the_ensemble_has_damaged_candidates_made_again(copied):
    keep_only(copied, "digit", "number")
    (copied / "runs" / "exp1_number" / "candidates.json").write_text("{")
    (copied / "runs" / "exp2_digit" / "candidates" / "test-0000.npz").write_bytes(b"")
    shown = script("ensemble.py", copied).stdout
    assert "exp1_number" in shown and "exp2_digit" in shown


@pytest.mark.parametrize(
    "stage",
    [
        f"{name}/{stage}.py"
        for name in ("exp1_number", "exp3_nmt_program", "exp7_polynomial")
        for stage in ("prepro", "train")
    ],
)
def test_training_without_keras_is_refused_before_any_work(tmp_path, monkeypatch, stage):
    hide_keras(monkeypatch)
    with pytest.raises(InputError, match="training needs keras"):
        script(stage, tmp_path, "--retrain")
    assert not list(tmp_path.iterdir())


@pytest.mark.trains
def test_onward_training_inherits_the_seen_rows_and_moves_its_start_aside(tmp_path):
    write_benchmark(tmp_path / "data", TRAIN, TEST)
    script("exp2_digit/train.py", tmp_path, "--retrain", "--units", "8", "--minutes", "0.002")
    start = sha256(path := tmp_path / "runs" / "checkpoints" / "digit.npz")
    assert not Exposure(workspace(tmp_path), {"digit": describe(path)}).seen(
        workspace(tmp_path).benchmark.test
    )

    write_benchmark(tmp_path / "data", TEST, TRAIN)
    result = script(
        "exp2_digit/train.py", tmp_path, "--retrain", "onward", "--units", "8", "--minutes", "0.002"
    )
    (aside,) = (path.parent / "replaced").iterdir()
    assert sha256(aside) == start and str(aside) in result.stderr
    assert total_training(describe(path))["steps"] > describe(path)["training"]["steps"]
    seen = Exposure(workspace(tmp_path), {"digit": describe(path)}).seen(workspace(tmp_path).benchmark.test)
    assert seen >= set(list(TRAIN)[:25])  # the rest was held out


def test_a_refitted_scorer_is_used_and_has_seen_no_row(copied):
    keep_only(copied, "lookup")
    script("exp5_lookup/train.py", copied, "--retrain")
    with pytest.raises(InputError, match=r"not from .*lookup\.npz"):
        script("ensemble.py", copied)
    script("exp5_lookup/submit.py", copied)
    assert (
        f"Scored on {len(TEST)} test rows. No weight in use has seen them."
        in script("ensemble.py", copied).stdout
    )


def test_one_checkpoint_is_shipped_with_its_own_score_and_its_whole_training(copied, tmp_path, monkeypatch):
    monkeypatch.setattr(pretrained, "FOLDER", shutil.copytree(pretrained.FOLDER, tmp_path / "bundle"))
    before, start = pretrained.read_manifest(), Checkpoint.load(path := workspace(copied).trained("digit"))
    data = {"fingerprint": workspace(copied).benchmark.fingerprint}
    Checkpoint(
        {**start.description, "data": data, "earlier": inherited(start.description)}, start.arrays
    ).save(path)
    with pytest.raises(InputError, match="are not from"):
        manage(checkpoints.ship, copied, "digit")

    scored = script("exp2_digit/submit.py", copied, "--predict", "scored").stdout
    assert re.search("stem from other weights of .*digit", manage(checkpoints.ship, copied, "digit").stderr)
    after = pretrained.read_manifest()
    entry, old = after.pop("digit"), before.pop("digit")
    assert after == before
    assert sha256(pretrained.bundled("digit")) == sha256(path)
    assert (
        entry["training"]["seconds"] == old["training"]["seconds"] + start.description["training"]["seconds"]
    )
    assert entry["seen"].keys() == {*old["seen"], f"{data['fingerprint']}-known"}
    assert "shipped ranker: right on {accuracy:.4f} of {scored_on}".format(**entry["score"]) in scored
    assert all(map(seen_by_shipped().saw_next, (terms[:-1] for terms in list(TRAIN.values())[:25])))
    assert [sha256(each) for each in (path.parent / "replaced").iterdir()] == [old["sha256"]]


def test_no_script_writes_over_its_input(copied):
    (solution := copied / "data" / "solution.csv").rename(submission := copied / "runs" / "submission.csv")
    solution.symlink_to(submission)
    with pytest.raises(InputError, match="is an input"):
        script("ensemble.py", copied)
    script("exp7_polynomial/prepro.py", copied, "--lines", "2000")
    lines = (path := copied / "runs" / "exp7_polynomial" / "train.txt").read_text()
    with pytest.raises(InputError, match="is an input"):
        script("exp7_polynomial/prepro.py", copied, str(path))
    assert path.read_text() == lines


def test_damaged_polynomials_are_generated_again(tmp_path):
    script("exp7_polynomial/prepro.py", tmp_path, "--toy")
    lines = (path := tmp_path / "runs" / "smoke" / "exp7_polynomial" / "unseen.txt").read_text()
    path.write_text(lines[: len(lines) // 2])
    script("exp7_polynomial/prepro.py", tmp_path, "--toy")
    assert path.read_text() == lines


def test_a_run_of_version_0_1_opens_as_it_is(tmp_path):
    """Its rows are the project's own: `sample.generate(52, seed=7)`."""
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "run")
    stored = {path: sha256(path) for path in folder.glob("runs/exp*/**/*.*")}
    assert len(pretrained.read_manifest(folder / "runs" / "checkpoints" / "manifest.json")) == 5
    manage(checkpoints.place, folder, "--missing")
    assert "exp5_lookup" in script("ensemble.py", folder).stdout
    assert "exp2_digit" in script("ensemble.py", folder, "--refit").stdout
    assert {path: sha256(path) for path in stored} == stored


def test_the_published_records_still_give_the_published_table():
    records = json.loads((ROOT / "results" / "comparisons.json").read_text())
    for name in (*EXPERIMENTS.values(), "ensemble"):
        records[name] = json.loads((ROOT / "results" / f"{name}.json").read_text())
    assert sorted(table(records).splitlines()) == sorted(
        (ROOT / "results" / "table.md").read_text().splitlines()
    )


def test_a_bad_row_leaves_the_earlier_output_whole(nextterm, tmp_path):
    (rows := tmp_path / "rows.csv").write_text('Id,Sequence\n1,"1,2"\n2,"1,x"\n')
    (out := tmp_path / "out.csv").write_text("earlier")
    assert nextterm("batch", rows, "-o", out) == (2, "", f"nextterm: {rows}, line 3: 'x' is not an integer\n")
    assert out.read_text() == "earlier"
