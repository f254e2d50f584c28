import errno
import os
import subprocess
import sys

import pytest

from nextterm import tables
from nextterm.files import atomic_text
from nextterm.formats.kaggle import read_answers
from nextterm.formats.writing import write_rows
from nextterm.journal import Journal
from nextterm.shards import Workers

ROWS = {str(key): tuple(range(key, key + 9)) for key in range(12)}


@pytest.fixture
def batch(nextterm, tmp_path, monkeypatch):
    """Runs four shards, and gives the status, the messages and the first term of each shard that was computed."""
    monkeypatch.setattr(tables, "_SHARD_ROWS", (3, 3))
    write_rows(tmp_path / "rows.csv", ROWS)
    predict_rows, computed = tables.predict_rows, []
    monkeypatch.setattr(
        tables, "predict_rows", lambda rows, *rest: computed.append(rows[0][0]) or predict_rows(rows, *rest)
    )

    def run(*options):
        computed.clear()
        common = ("-o", tmp_path / "out.csv", "--methods", "rules", "--jobs", 1)
        status, _, error = nextterm("batch", tmp_path / "rows.csv", *common, *options)
        return status, error, list(computed)

    return run


@pytest.fixture
def interrupted(batch, tmp_path, monkeypatch):
    """A run whose disk filled up halfway through the third shard's file."""
    written = []

    def until_full(path, text):
        with atomic_text(path) as file:
            written.append(file.write(text[: len(text) // 2] if len(written) == 2 else text))
            if len(written) == 3:
                raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "out.csv").write_text("earlier")
    with monkeypatch.context() as patch:
        patch.setattr("nextterm.journal.write_text", until_full)
        status, error, _ = batch()
    assert (status, error.count("\n")) == (2, 1) and "No space left" in error
    assert (tmp_path / "out.csv").read_text() == "earlier"


def test_a_run_resumes_from_its_finished_shards(batch, interrupted, tmp_path):
    assert batch() == (0, "", [6, 9])
    assert read_answers(tmp_path / "out.csv") == {key: terms[-1] + 1 for key, terms in ROWS.items()}
    assert {path.name for path in tmp_path.iterdir()} == {"rows.csv", "out.csv"}


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: data[:-9],
        lambda data: b"\xff" * len(data),
        lambda data: b"[]",
        lambda data: data.replace(b'["', b'["1'),
    ],
)
def test_a_damaged_shard_is_done_again(spoil, batch, interrupted, tmp_path):
    shard = next(tmp_path.glob(".out.csv.unfinished/*.json"))
    shard.write_bytes(spoil(shard.read_bytes()))
    status, _, computed = batch()
    assert (status, len(computed)) == (0, 3)
    assert read_answers(tmp_path / "out.csv") == {key: terms[-1] + 1 for key, terms in ROWS.items()}


def test_shards_of_other_settings_are_not_used(batch, interrupted):
    assert batch("--effort", "quick")[2] == [0, 3, 6, 9]


def test_shards_of_another_index_are_not_used(batch, interrupted, nextterm, tmp_path):
    nextterm("index", tmp_path / "rows.csv")
    assert batch()[2] == [0, 3, 6, 9]


def test_a_shard_of_other_rows_is_not_used(batch, interrupted, tmp_path):
    write_rows(tmp_path / "rows.csv", ROWS | {"4": (5, 10, 15, 20, 25, 30)})
    assert batch()[2] == [3, 6, 9]
    assert read_answers(tmp_path / "out.csv")["4"] == 35


def test_a_file_of_several_parts_keeps_its_order(batch, tmp_path, monkeypatch):
    monkeypatch.setattr("nextterm.cli.batch._ROWS_IN_MEMORY", 5)
    assert batch()[2] == [0, 3, 5, 8, 10]
    assert list(read_answers(tmp_path / "out.csv").items()) == [
        (k, terms[-1] + 1) for k, terms in ROWS.items()
    ]


def test_a_crashed_worker_loses_no_finished_shard(tmp_path):
    journal = Journal(tmp_path, "settings")
    with Workers(2) as workers:
        assert journal.map(workers, abs, [-1, -2], "step") == [1, 2]
        with pytest.raises(OSError, match="worker was killed"):
            journal.map(workers, os._exit, [-1, -2, -3], "step")
    assert journal.map(Workers(), str, [-1, -2, -3], "step") == [1, 2, "-3"]


def test_each_worker_multiplies_on_one_thread_and_the_caller_keeps_its_own(tmp_path, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    (script := tmp_path / "script.py").write_text("""
import os
from nextterm.shards import Workers

ON_IMPORT = os.environ.get("OPENBLAS_NUM_THREADS")

def threads(_):
    return ON_IMPORT

if __name__ == "__main__":
    with Workers(2) as workers:
        print(*(found for _, found in workers.each(threads, [1, 2], "")), os.environ.get("OPENBLAS_NUM_THREADS"))
""")
    assert subprocess.check_output([sys.executable, script], text=True).split() == ["1", "1", "None"]
