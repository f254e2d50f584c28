import gzip
import json
import shutil

import pytest
from click.testing import CliRunner

from nextterm import pretrained
from nextterm.benchmark import Benchmark
from nextterm.core import InputError
from nextterm.experiment import checkpoints, data
from nextterm.experiment.sample import generate, write_sample
from nextterm.files import sha256
from nextterm.formats.programs import ProgramFile, write_programs
from nextterm.formats.terms import join_terms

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
