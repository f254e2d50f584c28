import json

import pytest

from nextterm.cli import main
from nextterm.formats.programs import read_programs, write_programs
from nextterm.loda.syntax import parse

CORPUS = {
    1: "; A000001: Doubles.\n; 2,4,6\n#offset 1\nmul $0,2",
    2: "; 3,5,7\n#offset 1\nseq $0,1\nadd $0,1",
    3: "; 0,1,5\npow $0,2",
    4: "; 0,0\nmul $0,1000\nlpb $0\nsub $0,1\nlpe",
    5: "; 1,2\nlpb $0",
    6: "; 1,2\ndiv $0,0",
}


@pytest.fixture
def run(machine, capsys):
    # The note on compiling would otherwise land in the first test's output.
    machine.evaluate(parse(""), 1)
    capsys.readouterr()

    def run(*args):
        status = 0
        try:
            main(["loda", *map(str, args)])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def corpus(tmp_path):
    folder = tmp_path / "programs" / "oeis" / "000"
    folder.mkdir(parents=True)
    for number, text in CORPUS.items():
        (folder / f"A{number:06}.asm").write_text(text)
    return tmp_path / "programs"


@pytest.fixture
def write(tmp_path):
    def write(text):
        (tmp_path / "a.asm").write_text(text)
        return tmp_path / "a.asm"

    return write


def test_eval_prints_the_terms(run, write):
    squares = ",".join(str(n * n) for n in range(-3, 37))
    assert run("eval", write("#offset -3\npow $0,2"), "-t", 40) == (0, squares + "\n", "")


def test_eval_prints_the_terms_before_an_error(run, write):
    status, out, err = run("eval", write("sub $0,16\ndiv $0,$0"), "-t", 40)
    assert (status, out) == (1, ",".join("1" * 16) + "\n")
    assert "a(16): division by zero" in err and err.count("\n") == 1


def test_eval_refuses_a_syntax_error(run, write):
    status, out, err = run("eval", write("add $0,1\nlpb $0\n"))
    assert (status, out) == (2, "")
    assert err.endswith("a.asm: line 2: lpb has no matching lpe\n")


def test_eval_calls_programs_in_a_folder_or_an_archive(run, write, corpus, tmp_path):
    write_programs(tmp_path / "programs.tar.gz", read_programs(corpus))
    for programs in (corpus, corpus / "oeis", tmp_path, tmp_path / "programs.tar.gz"):
        assert run("eval", write("#offset 1\nseq $0,2"), "-t", 3, "--programs", programs) == (
            0,
            "3,5,7\n",
            "",
        )


def test_dbg_shows_the_cells(run, write):
    assert run("eval", write("mov $3,7\ndbg"), "-t", 2) == (0, "0,1\n", "$3=7\n$0=1 $3=7\n")


def test_check_counts_each_outcome(run, corpus):
    status, out, err = run("check", corpus, "--json", "--steps", 100)
    assert (status, json.loads(out)) == (0, {"ok": 2, "wrong": 1, "limit": 1, "error": 2})
    assert "A000003 wrong: a(2) is '4', but '5' is listed" in err


def test_check_refuses_a_folder_without_programs(run, tmp_path):
    status, _, err = run("check", tmp_path)
    assert status == 2 and "no LODA programs" in err
