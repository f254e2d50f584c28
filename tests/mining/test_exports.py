import json
from pathlib import Path

import pytest

from nextterm.classics import CLASSICS
from nextterm.formats.programs import ProgramFile
from nextterm.formats.writing import write_rows
from nextterm.loda.library import Library
from nextterm.loda.machine import Machine
from nextterm.loda.substitutes import SUBSTITUTES
from nextterm.loda.syntax import parse, parse_line, read_batch
from nextterm.mining.corpus import Corpus
from nextterm.mining.portable import Porter
from nextterm.mining.rule import ProgramRule

LUCKY = tuple(CLASSICS[959].terms(17)[1:])
POWERS = "mov $1,3; pow $1,$0; mov $0,$1"


@pytest.fixture(scope="module")
def bare():
    """A machine that can call nothing."""
    return Machine(Library())


@pytest.fixture(scope="module")
def porter():
    return Porter(Corpus())


@pytest.fixture
def mine(nextterm, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_rows(Path("rows.csv"), {"lucky": LUCKY, "A000244": tuple(3**n for n in range(15))})
    Path("given.txt").write_text(f"add $0,2; seq $0,959\n{POWERS}\n")
    return lambda *options: nextterm("loda", "mine", "rows.csv", "--jobs", 1, *options)


@pytest.mark.parametrize("number", SUBSTITUTES)
def test_a_substitute_gives_the_terms_of_its_classic(number, porter, bare):
    # Each call finds the cells as the one before has left them.
    caller = (
        f"#offset 1; mov $1,$0; add $1,1; seq $1,{number}; mov $2,3; mov $3,$0; seq $$2,{number}; mov $0,$3"
    )
    terms = tuple(CLASSICS[number].terms(11 if CLASSICS[number].reach < 20 else 40))
    assert bare.evaluate(porter.portable(parse_line(caller), 3), len(terms)).terms == terms


def test_a_call_stays_if_the_corpus_has_its_program():
    program = parse_line("add $0,1; seq $0,959; seq $0,40")
    assert Porter(Corpus.of([ProgramFile(959, "mul $0,2")])).portable(program, 5) == program


@pytest.mark.parametrize("line", ["add $0,5000; seq $0,181391", "add $0,1; mov $1,959; seq $0,$1"])
def test_what_cannot_be_written_out_is_not_passed_off(line, porter):
    assert porter.portable(parse_line(line), 3) is None


def test_the_code_of_a_rule_calls_nothing_that_is_missing(bare):
    code = ProgramRule("add $0,2; seq $0,959", len(LUCKY) - 1, LUCKY[-1], None).code("loda", 1)
    assert bare.evaluate(parse(code), len(LUCKY)).terms == LUCKY


def test_every_export_runs_without_the_classics(mine, bare):
    status, table, _ = mine("--batch", "given.txt", "-o", "-", "--asm", "asm", "--export", "für 数")
    assert status == 0 and "lucky," in table and "seq" not in table
    for program in (parse(Path("asm/lucky.asm").read_text()), next(read_batch(Path("für 数/batch1.txt")))):
        assert bare.evaluate(program, len(LUCKY)).terms == LUCKY
    config = Path("für 数/miners.json").read_text(encoding="utf-8")
    assert "für 数" in config and Path(json.loads(config)["generators"][0]["batchFile"]).is_file()


def test_the_set_up_submits_nothing_and_a_users_own_is_kept(mine):
    assert "may submit" not in mine("--mutants", 0, "--export", "out")[2]
    assert Path("out/setup.txt").read_text() == "LODA_MINING_MODE=local\n"
    assert "may submit" not in mine("--mutants", 0, "--export", "out")[2]
    Path("out/setup.txt").write_text(own := "LODA_SUBMITTED_BY=me\n")
    assert "may submit" in mine("--mutants", 0, "--export", "out")[2]
    assert Path("out/setup.txt").read_text() == own


@pytest.mark.parametrize(
    "options",
    [
        "--batch ex/batch1.txt --export ex",
        "--batch ex/batch1.txt --export link",
        "--batch given.txt -o given.txt",
        "--batch given.txt --store given.txt",
        "--programs corpus --asm corpus",
        "--programs corpus --asm corpus/000",
        "--programs corpus -o corpus/000/A000244.asm",
        "--store store -o store",
        "--export new -o new/batch1.txt",
        "-o ex/../rows.csv",
    ],
)
def test_no_input_is_overwritten(options, mine):
    for name, text in (("ex/batch1.txt", POWERS), ("corpus/000/A000244.asm", POWERS.replace("; ", "\n"))):
        Path(name).parent.mkdir(parents=True)
        Path(name).write_text(text)
    Path("link").symlink_to("ex")
    before = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    status, _, error = mine("--mutants", 0, *options.split())
    assert (status, error.count("\n")) == (2, 1) and "name" in error
    assert {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()} == before
