import gzip
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner

from nextterm import pretrained
from nextterm.benchmark import Benchmark
from nextterm.core import InputError
from nextterm.experiment import checkpoints, data
from nextterm.experiment.sample import generate, write_sample
from nextterm.experiment.seen import seen_by_shipped
from nextterm.experiment.workspace import Workspace
from nextterm.files import sha256
from nextterm.formats.kaggle import read_rows
from nextterm.formats.programs import ProgramFile, write_programs
from nextterm.formats.terms import join_terms
from nextterm.formats.writing import write_rows
from nextterm.pretrained.fingerprints import Fingerprints

SEQUENCES = dict(enumerate(generate(120), 1))


def invoke(command, *args):
    return CliRunner().invoke(command, list(map(str, args)), catch_exceptions=False)


@pytest.fixture
def oeis(server, tmp_path, monkeypatch):
    stripped = "# A dump\n" + "".join(f"A{n:06} ,{join_terms(terms)},\n" for n, terms in SEQUENCES.items())
    programs = (
        ProgramFile(n, f"; A{n:06}: Name.\n; {join_terms(t)}\n\nmov $0,1\n") for n, t in SEQUENCES.items()
    )
    write_programs(tmp_path / "programs.tar.gz", programs)
    server.pages["/stripped.gz"] = gzip.compress(stripped.encode())
    server.pages["/names.gz"] = gzip.compress(b"A000001 Name.\n")
    server.pages["/loda.tar.gz"] = (tmp_path / "programs.tar.gz").read_bytes()
    monkeypatch.setenv("NEXTTERM_OEIS_URL", server.url)
    monkeypatch.setenv("NEXTTERM_LODA_URL", f"{server.url}/loda.tar.gz")
    return server


def test_a_benchmark_is_cut_from_downloads_without_held_out_programs(oeis, tmp_path):
    invoke(data.main, "--data", tmp_path / "data")
    benchmark = Benchmark(tmp_path / "data")
    whole_tests = {(*terms, benchmark.solution()[key]) for key, terms in benchmark.test.items()}
    assert whole_tests | set(benchmark.train.values()) == set(SEQUENCES.values())
    assert len(benchmark.train) == len(benchmark.test) == 60
    seen = seen_by_shipped()
    assert not any(map(seen.saw_next, benchmark.test.values()))
    assert sum(seen.saw_next(terms[:-1]) for terms in benchmark.train.values()) > 10
    validation = {benchmark.train[key] for key in benchmark.held_out["validation"].rows}
    assert {program.listed_terms for program in benchmark.corpus} == set(
        benchmark.train.values()
    ) - validation


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda server: server.cut.add("/stripped.gz"), "cut off"),
        (lambda server: server.pages.pop("/stripped.gz"), "answered 404"),
        (lambda server: server.pages.update({"/stripped.gz": b"<html>Busy</html>"}), "sent something else"),
    ],
)
def test_a_failed_download_leaves_nothing(oeis, tmp_path, spoil, cause):
    spoil(oeis)
    with pytest.raises(InputError, match=rf"stripped\.gz: .*{cause}"):
        invoke(data.main, "--data", tmp_path / "data")
    assert not [path for path in (tmp_path / "data").rglob("*") if path.is_file()]


def test_bad_files_do_not_replace_good_ones(tmp_path):
    invoke(data.main, "--from", source := write_sample(tmp_path / "source"), "--data", tmp_path / "data")
    (source / "solution.csv").write_text("Id,Last\n301,x\n")
    with pytest.raises(InputError, match="line 2"):
        invoke(data.main, "--from", source, "--data", tmp_path / "data")
    assert len(Benchmark(tmp_path / "data").solution()) == 300


def test_a_full_corpus_gives_no_answer_away(tmp_path):
    benchmark = Benchmark(write_sample(tmp_path))
    wholes = [
        *benchmark.train.values(),
        *((*t, benchmark.solution()[key]) for key, t in benchmark.test.items()),
    ]
    write_programs(
        tmp_path / "loda-programs.tar.gz",
        (ProgramFile(n, f"; {join_terms(t)}") for n, t in enumerate(wholes)),
    )
    benchmark = Benchmark(tmp_path)
    held_out = {benchmark.train[key] for part in benchmark.held_out.values() for key in part.rows}
    assert {program.listed_terms for program in benchmark.programs()} <= set(
        benchmark.train.values()
    ) - held_out
    starts = {terms[:3] for terms in benchmark.test.values()}
    unrelated = {terms for terms in benchmark.train.values() if terms[:3] not in starts}
    assert {program.listed_terms for program in benchmark.programs(with_held_out=True)} >= unrelated > set()


def test_checkpoints_come_verified_from_a_url(server, tmp_path):
    entry = pretrained.read_manifest()["digit"]
    server.pages["/manifest.json"] = json.dumps({"format": 1, "checkpoints": {"digit": entry}}).encode()
    server.pages["/digit.npz"] = pretrained.bundled("digit").read_bytes()
    invoke(checkpoints.place, "--from", server.url, "--runs", tmp_path)
    server.pages["/digit.npz"] += b"\0"
    with pytest.raises(InputError, match=r"digit\.npz.*SHA-256"):
        invoke(checkpoints.place, "--from", server.url, "--runs", tmp_path)
    assert sha256(tmp_path / "checkpoints" / "digit.npz") == entry["sha256"]


def test_plain_make_keeps_weights_that_the_user_trained(tmp_path):
    invoke(checkpoints.place, "--runs", tmp_path)
    shutil.copy(pretrained.bundled("ranker"), own := tmp_path / "checkpoints" / "digit.npz")
    invoke(checkpoints.place, "--runs", tmp_path, "--missing")
    assert sha256(own) == sha256(pretrained.bundled("ranker"))


@pytest.mark.parametrize("folder", ["checkpoints", "sample/checkpoints"])
def test_make_checkpoints_moves_trained_weights_aside_and_says_so(tmp_path, folder):
    options = ("--data", tmp_path / "data", "--runs", tmp_path)
    (tmp_path / folder).mkdir(parents=True)
    for weights in (b"first", b"second"):
        (tmp_path / folder / "digit.npz").write_bytes(weights)
        said = invoke(checkpoints.place, *options).stderr
        assert any(
            str(path) in said and path.read_bytes() == weights for path in tmp_path.rglob("replaced/*")
        )
    assert "now in" not in invoke(checkpoints.place, *options).stderr
    assert sorted(path.read_bytes() for path in tmp_path.rglob("replaced/*")) == [b"first", b"second"]
    in_use = Workspace(tmp_path / "data", tmp_path).checkpoint("digit")
    assert sha256(in_use) == sha256(pretrained.bundled("digit"))


def test_fetched_checkpoints_bring_their_fingerprints(server, tmp_path):
    Fingerprints.of(SEQUENCES.values()).save(seen := tmp_path / "seen.npz")
    entry = {**pretrained.read_manifest()["formula"], "seen": {"0123-whole": sha256(seen)}}
    server.pages["/manifest.json"] = json.dumps({"format": 2, "checkpoints": {"formula": entry}}).encode()
    server.pages["/formula.json"] = pretrained.bundled("formula").read_bytes()
    server.pages["/seen/0123-whole.npz"] = seen.read_bytes()
    invoke(checkpoints.place, "--from", server.url, "--runs", tmp_path)
    assert sha256(tmp_path / "checkpoints" / "formula.json") == entry["sha256"]
    assert sha256(tmp_path / "checkpoints" / "seen" / "0123-whole.npz") == sha256(seen)


@pytest.mark.parametrize("way", ["the zip", "its folder", "in data", "unpacked"])
def test_kaggles_single_download_is_taken(tmp_path, monkeypatch, way):
    monkeypatch.setenv("HOME", str(tmp_path))
    downloads = tmp_path / ("data" if way == "in data" else "My Downloads")
    downloads.mkdir()
    rows = {str(number): terms for number, terms in SEQUENCES.items()}
    write_rows(inner := tmp_path / "rows.csv.zip", rows)
    with zipfile.ZipFile(download := downloads / "integer-sequence-learning.zip", "w") as archive:
        for name in ("sample_submission", "test", "train"):
            archive.write(inner, f"{name}.csv.zip")
    if way == "unpacked":
        shutil.unpack_archive(download, download.with_suffix(""))
        download.unlink()
    if way == "in data":
        with pytest.raises(InputError, match="run `make data`"):
            _ = Workspace(downloads, tmp_path / "runs").benchmark
    source = {"the zip": f"~/My Downloads/{download.name}", "in data": ""}.get(way, "~/My Downloads")
    assert "have seen" in invoke(data.main, "--from", source, "--data", tmp_path / "data").stderr
    assert read_rows(tmp_path / "data" / "train.csv.zip") == Benchmark(tmp_path / "data").test == rows


def make(*arguments):
    command = ["make", "--silent", "-o", ".venv/installed", *arguments]
    return subprocess.run(
        command,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        env={"PATH": os.environ["PATH"]},
    )


@pytest.mark.parametrize(
    ("value", "options"),
    [
        *((no, []) for no in ("", "0", "no", "False")),
        ("1", ["--retrain"]),
        ("Onward", ["--retrain", "onward"]),
    ],
)
def test_make_retrains_only_when_asked_to(value, options):
    commands = [line.split() for line in make("-n", f"RETRAIN={value}").stdout.splitlines()]
    assert [words[3:] for words in commands if words[2:3] and words[2].endswith("train.py")] == [options] * 6
    assert ("--refit" in commands[-1]) == bool(options)


def test_make_refuses_an_unknown_value_of_retrain():
    done = make("-n", "RETRAIN=maybe")
    assert (done.returncode, done.stdout) == (2, "")
    assert "RETRAIN=maybe is not known" in done.stderr


def test_make_hands_on_any_path_as_it_is(tmp_path):
    (python := tmp_path / "python").write_text('#!/bin/sh\nprintf "%s\\n" "$@"\n')
    python.chmod(0o755)
    path = """~/My "new" Downloads/it's $5 `here` #1"""
    assert make("data", f"BIN={tmp_path}", f"FROM={path}").stdout.splitlines()[-2:] == ["--from", path]
