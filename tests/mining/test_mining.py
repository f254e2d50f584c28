import json
import random
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextterm.core import InputError
from nextterm.formats.kaggle import read_answers
from nextterm.formats.programs import ProgramFile
from nextterm.formats.writing import write_rows
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.syntax import parse, parse_line, read_batch, to_line
from nextterm.mining import miner
from nextterm.mining.corpus import Corpus, Packed
from nextterm.mining.found import Found, Haul
from nextterm.mining.miner import Plan, mine
from nextterm.mining.minimising import minimised, tidied
from nextterm.mining.store import open_state, open_store

# Leaves 3^n + n^3 + (n mod 3) in $0, and n^3 + (n mod 3) in $2.
SOURCE = "mov $1,$0; mod $1,3; mov $2,$0; pow $2,3; add $2,$1; mov $1,3; pow $1,$0; mov $0,$2; add $0,$1"
CUBES = [n**3 + n % 3 for n in range(70)]
STREAM = [3**n + cube for n, cube in enumerate(CUBES)]
DIGIT_SOURCE = "mov $1,$0; pow $0,3; add $1,7; dgs $1,3; div $0,$1"


@pytest.fixture(scope="module")
def machine():
    return Machine(limits=Limits(steps=100_000))


@pytest.fixture
def store(tmp_path):
    with open_store(tmp_path / "store") as opened:
        yield opened


def batch(*lines):
    return Plan(0, 0.02, batch=Packed.of([parse_line(line) for line in lines]))


def test_each_matcher_gives_a_complete_program_that_predicts(store, machine):
    digits = machine.evaluate(parse_line(DIGIT_SOURCE), 60).terms
    wanted = {
        "as it is, beyond 64 bits": STREAM[:60],
        "another cell": CUBES[:25],
        "scaled and shifted": [10**30 - 7 * term for term in STREAM[:25]],
        "a later start": STREAM[2:25],
        "odd first terms": [99, -5, *STREAM[:25]],
        "sums": list(accumulate(STREAM[:25], initial=4)),
        "differences": [2 * (after - before) for before, after in pairwise(STREAM[:25])],
        "binary": [(term + 1) % 2 for term in digits],
        "decimal": [(term + 7) % 10 for term in digits],
        "too short for the table": STREAM[:4],
    }
    list(mine([tuple(terms[:-1]) for terms in wanted.values()], batch(SOURCE, DIGIT_SOURCE), store))
    for name, terms in wanted.items():
        found = store.programs(tuple(terms[:-1])).get("shortest")
        assert found and found.next == terms[-1], name
        assert machine.evaluate(parse_line(found.line), len(terms)).terms == tuple(terms), name


@pytest.mark.parametrize("place", [2, 9, 29, 65])
def test_a_row_that_differs_in_one_term_gets_no_program(store, place):
    terms = tuple(term + (at == place) for at, term in enumerate(CUBES[:66]))
    list(mine([terms], batch(SOURCE), store))
    assert store.programs(terms) == {}


def test_mutation_finds_a_neighbour_of_a_corpus_program_and_resumes_to_the_same_end(tmp_path, monkeypatch):
    corpus = Corpus.of([ProgramFile(7, SOURCE.replace("; ", "\n")), ProgramFile(8, "broken")])
    noise = random.Random(0)
    rows = [tuple(5**n + n**3 + n % 3 for n in range(20)), tuple(noise.randrange(999) for _ in range(20))]
    monkeypatch.setattr(miner, "_FIRST_ROUND", 10_000)
    plan = Plan(40_000, 0.02, corpus=corpus)
    with open_store(tmp_path / "whole") as store:
        list(mine(rows, plan, store))
        whole = [store.programs(terms) for terms in rows]
    assert whole[0]["shortest"].next == 5**20 + 20**3 + 2 and whole[1] == {}

    with open_store(tmp_path / "killed") as store:
        rounds = mine(rows, plan, store)
        before = [next(rounds).cpu_seconds for _ in range(2)]
    with open_store(tmp_path / "killed") as store:
        assert [done.cpu_seconds for done in mine(rows, plan, store)][:2] == before
        assert [store.programs(terms) for terms in rows] == whole


def test_endless_and_failing_programs_do_not_stop_a_batch(store):
    lines = [
        "add $0,1; mul $0,1000000000000; lpb $0; sub $0,1; lpe",
        "div $0,0",
        "pow $0,99999999999",
        SOURCE,
    ]
    list(mine([tuple(CUBES[:20]), (1,), (10**5000, 2)], batch(*lines), store))
    assert store.programs(tuple(CUBES[:20]))["shortest"].next == CUBES[20]


def test_minimising_drops_what_is_idle_and_keeps_the_terms(machine):
    program = parse_line(
        "mov $5,$0; mov $3,9; lpb $3; sub $3,1; lpe; add $0,4; sub $0,3; mul $0,$5; mul $0,1"
    )
    terms = machine.evaluate(program, 20).terms
    assert to_line(minimised(program, terms, machine)) == "mov $1,$0; add $0,1; mul $0,$1"


INSTRUCTIONS = st.builds(
    "{} ${},{}".format,
    st.sampled_from(["add", "sub", "mul", "div", "mov", "rol"]),
    st.sampled_from([0, 0, 0, 3]),
    st.sampled_from([-6, -2, -1, 1, 2, 3, 4, 10**20, "$0", "$3"]),
)


@settings(max_examples=300)
@given(st.lists(INSTRUCTIONS, max_size=8))
def test_tidying_changes_no_term(machine, lines):
    program = parse_line("; ".join(["#offset -4", *lines]))
    assert len(tidied(program)) <= len(program)
    assert machine.evaluate(tidied(program), 9).terms == machine.evaluate(program, 9).terms


OLD = Found("old", 0, instructions=5, steps=50, score=0, source="batch", matcher="linear")


@pytest.mark.parametrize(
    ("overwrite", "kept"), [("none", ["old", "old"]), ("auto", ["new", "old"]), ("all", ["new", "new"])]
)
def test_the_overwrite_policy(tmp_path, overwrite, kept):
    for run, found in enumerate([OLD, replace(OLD, line="new", instructions=4, steps=60)]):
        with open_store(tmp_path / "store", overwrite) as store:
            store.add(str(run), "chunk", Haul({0: [found]}), {0: (1, 2)})
            programs = store.programs((1, 2))
    assert [programs[role].line for role in ("shortest", "fastest")] == kept


def test_a_damaged_state_is_begun_again_and_a_sound_one_is_kept(tmp_path):
    path = tmp_path / "state"
    with open_state(path) as store:
        store.add("run", "chunk", Haul({0: [OLD]}), {0: (1, 2)})
    whole = path.read_bytes()
    for data in (whole, b"", whole[:5000], b"x" * 999, whole.replace(b'"line"', b'"li?e"')):
        path.write_bytes(data)
        with open_state(path) as store:
            assert bool(store.finished("run", "chunk")) == bool(store.programs((1, 2))) == (data == whole)


def test_writers_of_one_store_lose_nothing(tmp_path):
    def write(number):
        with open_store(tmp_path / "store") as store:
            for row in range(5):
                store.add(str(number), str(row), Haul({0: [OLD]}), {0: (number, row)})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    with open_store(tmp_path / "store") as store:
        assert all(store.programs((number, row)) for number in range(4) for row in range(5))


@pytest.mark.parametrize(
    "line",
    [
        "mov $1,3; pow $1,$0; mov $0,$1",
        "mov $1,$0; mov $0,1; fac $0,$1",
        "mov $1,$0; mul $0,2; bin $0,$1",
        "mov $1,2; pow $1,$0; mul $0,$1",
        "pow $0,3",
    ],
)
@pytest.mark.parametrize("source", ["batch", "corpus"])
def test_no_longer_program_is_stored_than_one_that_was_given(line, source, store, machine):
    terms = machine.evaluate(parse_line(line), 15).terms
    longer = f"add $0,1; {line}; mov $9,$0"
    plan = batch(longer, line)
    if source == "corpus":
        corpus = Corpus.of([ProgramFile(999_999, line.replace("; ", "\n"))])
        plan = replace(batch(longer), corpus=corpus, keeps_corpus=True)
    list(mine([terms], plan, store))
    assert store.programs(terms)["shortest"].instructions <= len(parse_line(line))


def test_another_file_is_not_taken_for_a_store(tmp_path):
    (tmp_path / "text").write_text("Not a database, though it is long enough to be one. " * 9)
    sqlite3.connect(tmp_path / "other").execute("CREATE TABLE mine (x)").connection.close()
    for name in ("text", "other"):
        with pytest.raises(InputError, match=name), open_store(tmp_path / name):
            pass


def test_the_command_validates_a_batch_file_and_exports(nextterm, tmp_path, machine):
    write_rows(tmp_path / "rows.csv", {"7": tuple(CUBES[:20]), "../up": tuple(STREAM[:20]), "9": (4, 9, 1)})
    (tmp_path / "theirs.txt").write_text(f"\ufefflpb $0\r\n\r\n{SOURCE.upper()}\r\n")
    outputs = ("-o", tmp_path / "out.csv", "--asm", tmp_path / "asm", "--export", tmp_path / "export")
    status, *_ = nextterm(
        "loda", "mine", tmp_path / "rows.csv", "--batch", tmp_path / "theirs.txt", *outputs, "--chunks", 2
    )
    assert status == 0
    assert read_answers(tmp_path / "out.csv") == {"7": CUBES[20], "../up": STREAM[20]}
    assert sorted(path.name for path in (tmp_path / "asm").iterdir()) == ["..%2Fup.asm", "7.asm"]
    assert machine.evaluate(parse((tmp_path / "asm" / "7.asm").read_text()), 30).terms == tuple(CUBES[:30])
    config = json.loads((tmp_path / "export" / "miners.json").read_text())
    assert [each["generators"] for each in config["miners"]] == [
        [each["name"]] for each in config["generators"]
    ]
    assert [len(list(read_batch(tmp_path / each["batchFile"]))) for each in config["generators"]] == [1, 1]
    # The store remembers them.
    assert nextterm("loda", "mine", tmp_path / "rows.csv", "--mutants", 0)[1].startswith(f"7\t{CUBES[20]}\t")


def test_a_batch_file_without_programs_is_refused(nextterm, tmp_path):
    write_rows(rows := tmp_path / "rows.csv", {"1": (1, 2, 3)})
    status, _, error = nextterm("loda", "mine", rows, "--batch", rows)
    assert (status, error.count("\n")) == (2, 1) and "no line is a program" in error
