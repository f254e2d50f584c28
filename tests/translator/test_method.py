import csv
import json

import nextterm as package
from nextterm.files import user_index
from nextterm.formats.programs import ProgramFile, write_programs
from nextterm.formats.writing import write_rows
from nextterm.loda.machine import Machine
from nextterm.loda.syntax import parse
from nextterm.methods import choose_methods
from nextterm.mining.corpus import FILE_NAME, Corpus

# a(n) = a(n-1) + floor(a(n-1) / 7) + n
SOURCE = "mov $1,15\nlpb $0\nsub $0,1\nadd $3,1\nmov $2,$1\ndiv $2,7\nadd $1,$2\nadd $1,$3\nlpe\nmov $0,$1\n"


def grown(divisor, count):
    terms = [15]
    for n in range(1, count):
        terms.append(terms[-1] + terms[-1] // divisor + n)
    return terms


def test_an_indexed_program_is_mutated_and_its_rule_goes_on(nextterm, tmp_path):
    write_programs(tmp_path / "programs.tar.gz", [ProgramFile(900_001, SOURCE)])
    assert "1 LODA programs" in nextterm("index", tmp_path / "programs.tar.gz")[1]
    terms, options = grown(9, 33), ("--methods", "program", "--effort", "quick")
    answer = json.loads(
        nextterm(*terms[:30], *options, "--terms", 3, "--offset", 4, "--json", "--code", "loda")[1]
    )
    best, program = answer["predictions"][0], parse(answer["code"])
    assert (best["next"], best["kind"], best["method"]) == (list(map(str, terms[30:])), "rule", "program")
    assert best["probability"] > 0.9
    assert (program.offset, Machine().evaluate(program, 33).terms) == (4, tuple(terms))

    rows = {"a": tuple(terms[:30]), "b": tuple(range(30)), "c": (3, 1, 3)}
    write_rows(tmp_path / "rows.csv", rows)
    options = ("--methods", "rules,program", "--effort", "quick", "--details", "--jobs", 1)
    assert nextterm("batch", tmp_path / "rows.csv", "-o", tmp_path / "out.csv", *options)[0] == 0
    lines = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    assert [(each["Last"], each["Method"]) for each in lines[:2]] == [
        (str(terms[30]), "program"),
        ("30", "rules"),
    ]
    many = package.predict_many(rows.values(), methods="rules,program", effort="quick")
    assert [str(each[0].next[0]) for each in many] == [each["Last"] for each in lines]


def test_indexing_again_keeps_earlier_programs_and_large_constants(nextterm, tmp_path):
    for number, text in [(1, f"add $0,{10**40}"), (2, "mul $0,2"), (2, "mul $0,3")]:
        (path := tmp_path / f"A{number:06}.asm").write_text(text)
        assert nextterm("index", path)[0] == 0
    corpus = Corpus.load(user_index() / FILE_NAME)
    assert [Machine().evaluate(corpus.find(number), 2).terms[1] for number in (1, 2)] == [10**40 + 1, 3]


def test_programs_are_sought_by_default_only_where_that_repays_the_start():
    cases = [("quick", 10**5), ("normal", 1), ("normal", 10**5), ("full", 1)]
    assert ["program" in choose_methods(None, *case) for case in cases] == [False, False, True, True]
