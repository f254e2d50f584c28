import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextterm import pretrained
from nextterm.benchmark import Benchmark
from nextterm.experiment.sample import generate, write_benchmark
from nextterm.experiment.seen import Exposure, record_seen, seen_by_shipped, seen_names
from nextterm.experiment.workspace import Workspace
from nextterm.formats.programs import ProgramFile, write_programs
from nextterm.formats.terms import join_terms
from nextterm.pretrained.fingerprints import Fingerprints
from nextterm.pretrained.weight_files import describe

TERMS = st.integers(-2, 2) | st.integers() | st.just(10**5000)
ROWS = {str(number): (number, *terms) for number, terms in enumerate(generate(160))}
TRAIN, TEST = dict(list(ROWS.items())[:80]), dict(list(ROWS.items())[80:])


@given(st.lists(st.lists(TERMS, min_size=2).map(tuple)))
def test_every_row_that_was_read_whole_is_recognised_after_saving(tmp_path_factory, rows):
    Fingerprints.of(rows).save(path := tmp_path_factory.getbasetemp() / "seen.npz")
    assert all(Fingerprints.load(path).saw_next(terms[:-1]) for terms in rows)


def test_a_row_is_seen_at_any_length_that_ends_before_the_reading_did():
    read, neighbour = tuple(range(30)), (*range(10), *range(99, 120))
    fingerprints = Fingerprints.of([read], apart_from=[neighbour])
    assert [count for count in range(1, 40) if fingerprints.saw_next(tuple(range(count)))] == [*range(13, 30)]
    assert not any(fingerprints.saw_next(neighbour[:count]) for count in range(30))
    assert Fingerprints.of([read], endless=True).saw_next(tuple(range(500)))


def test_every_shipped_weight_is_in_the_manifest_with_its_rows():
    manifest = pretrained.read_manifest()
    files = {path.stem for path in pretrained.FOLDER.glob("*.*") if path.suffix in (".npz", ".json")}
    assert files == {"manifest", *manifest}
    for member, entry in manifest.items():
        assert list(entry["seen"]) == seen_names(describe(pretrained.bundled(member)))
        assert entry["seen"] or member == "exp7_polynomial"


@pytest.fixture
def fitted_then_swapped(tmp_path):
    """Records a weight of a member's kind, and gives what it has seen when the training rows are the test rows."""

    def exposure(member):
        write_benchmark(tmp_path / "data", TRAIN, TEST)
        programs = (ProgramFile(n, f"; {join_terms(TRAIN[str(n)][:12])}\nadd $0,{n}\n") for n in (3, 4, 79))
        write_programs(tmp_path / "data" / "loda-programs.tar.gz", programs)
        first = Workspace(tmp_path / "data", tmp_path / "runs")
        kind = describe(pretrained.bundled(member))["kind"]
        description = {"kind": kind, "data": {"fingerprint": first.benchmark.fingerprint}}
        record_seen(first, description)
        assert len(Exposure(first, {member: description}).answers("test")) == len(TEST)
        write_benchmark(tmp_path / "data", TEST, TRAIN)
        return Exposure(Workspace(tmp_path / "data", tmp_path / "runs"), {member: description})

    return exposure


@pytest.mark.parametrize(
    ("member", "seen"),
    [
        ("digit", range(29)),
        ("formula", range(29)),
        ("program", (3, 4)),
        ("lookup", ()),
        ("ranker", range(40, 80)),
    ],
)
def test_each_kind_of_weight_records_the_rows_that_it_reads(fitted_then_swapped, member, seen):
    short = {str(number) for number in range(29, 40)}  # of these, only some are read to their end
    assert TRAIN.keys() - fitted_then_swapped(member).answers("test").keys() - short == set(map(str, seen))


def test_weights_without_fingerprints_are_named(fitted_then_swapped, tmp_path):
    exposure = fitted_then_swapped("digit")
    shutil.rmtree(tmp_path / "runs" / "checkpoints" / "seen")
    assert exposure.unrecorded == ["digit"]
    assert "may have seen more" in exposure.summary()


def test_the_shipped_weights_know_their_training_rows_and_not_the_public_ones(shared):
    benchmark, seen = Benchmark(shared / "data"), seen_by_shipped()
    assert all(seen.saw_next(terms[:-1]) for terms in benchmark.whole_rows()[:2000] if len(terms) > 1)
    assert sum(map(seen.saw_next, list(benchmark.test.values())[:2000])) < 60


def test_adding_a_corpus_leaves_the_split_as_it_was(tmp_path):
    write_benchmark(tmp_path, TRAIN, TEST)
    description = {"kind": "a digit model", "data": {"fingerprint": Benchmark(tmp_path).fingerprint}}
    write_programs(tmp_path / "loda-programs.tar.gz", [ProgramFile(1, "mov $0,1")])
    workspace = Workspace(tmp_path, tmp_path / "runs")
    assert not Exposure(workspace, {"digit": description}).unrecorded
    assert all(record_seen(workspace, description).values())
