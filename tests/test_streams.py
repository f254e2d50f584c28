"""The command among other Unix tools."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path
from threading import Thread

import click
import pytest

from nextterm.cli import run

ROWS, ANSWERS = 'Id,Sequence\n1,"1,2,3,4,5,6,7"\n', "Id,Last\n1,8\n"
QUICK = ("--methods", "rules", "--effort", "quick", "--jobs", 1)


@pytest.fixture(autouse=True)
def with_tables(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)
    Path("answers.csv").write_text(ANSWERS)


def process(*args, stdout=subprocess.PIPE):
    return subprocess.run([sys.executable, "-m", "nextterm", *args], stdout=stdout, stderr=subprocess.PIPE)


def test_batch_as_a_filter(nextterm):
    assert nextterm("batch", "-", "-o", "-", *QUICK, stdin=ROWS)[:2] == (0, ANSWERS)
    assert sorted(os.listdir()) == ["answers.csv", "rows.csv"]


def test_batch_writes_what_the_name_says(nextterm):
    Path("link.csv.zip").symlink_to("target")
    for name in ("link.csv.zip", "./-", "out.tsv"):
        assert nextterm("batch", "rows.csv", "-o", name, *QUICK)[:2] == (0, "")
    assert zipfile.Path("target", "link.csv").read_text() == Path("-").read_text() == ANSWERS
    assert Path("out.tsv").read_text() == ANSWERS.replace(",", "\t")


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("rows.csv", "is an input"),
        ("hard", "is an input"),
        ("rows.csv/out", "Not a directory"),
        ("out.xlsx", ".xlsx is not written"),
        ("", "empty"),
        ("new/", "names a folder"),
        pytest.param(
            "/proc/out", "/proc/out", marks=pytest.mark.skipif(sys.platform != "linux", reason="no /proc")
        ),
    ],
)
def test_a_bad_output_is_refused_before_the_work(out, cause, nextterm):
    os.link("rows.csv", "hard")
    status, _, error = nextterm("batch", "rows.csv", "-o", out)
    assert (status, error.count("\n")) == (2, 1) and cause in error
    assert Path("rows.csv").read_text() == ROWS


def test_a_pipe_can_be_indexed(nextterm):
    os.mkfifo("pipe")
    Thread(target=Path("pipe").write_text, args=(ROWS,), daemon=True).start()
    assert "1 from pipe" in nextterm("index", "pipe")[1]


def test_a_fault_in_standard_input_is_named_so(nextterm):
    assert nextterm("score", "-", "answers.csv", stdin="Id,Last\n1,x\n")[2].startswith(
        "nextterm: standard input,"
    )


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as pipe:
        done = process("score", "answers.csv", "answers.csv", stdout=pipe)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_gets_one_line():
    with open("/dev/full", "w") as full:
        done = process("score", "answers.csv", "answers.csv", stdout=full)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1) and b"No space left" in done.stderr


def test_a_name_outside_the_code_page_is_escaped(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    Path("rows.csv").rename("数.csv")
    done = process("index", "数.csv")
    assert done.returncode == 0 and rb"1 from \u6570" in done.stdout


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (EOFError("no data"), 2, "cut short"),
        (MemoryError(), 2, "memory"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_only_ctrl_c_is_called_an_interruption(error, status, message, capsys):
    def fail():
        raise error

    with pytest.raises(SystemExit, match=str(status)):
        run(click.Command("fail", callback=fail), [])
    (line,) = capsys.readouterr().err.strip().splitlines()
    assert message in line
