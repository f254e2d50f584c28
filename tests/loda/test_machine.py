import math

import pytest

from nextterm.loda.kernel.codes import FIRST_SUBPROGRAM, Status
from nextterm.loda.library import Library, from_texts
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.syntax import parse_line

COUNT_DOWN = "lpb $0; sub $0,1; lpe"
SWAP, UNDECLARED = FIRST_SUBPROGRAM + 1, FIRST_SUBPROGRAM + 2
PROGRAMS = {
    1: "#offset 1\npow $0,30",
    2: "seq $0,3",
    3: "seq $0,2",
    4: "lpb $0\nsub $0,1\nlpe",
    5: "oops",
    6: "mov $1,1\ndiv $1,$0",
    SWAP: "#inputs 2\n#outputs 3\nadd $2,$0\nadd $2,$1\nrol $0,2",
    UNDECLARED: "add $0,1",
}


@pytest.fixture
def with_programs():
    return Machine(Library(from_texts(PROGRAMS)))


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("div $0,0", Status.DIVISION_BY_ZERO, "division by zero"),
        ("lpb $0; mod $1,$0; lpe", Status.DIVISION_BY_ZERO, "instruction 2 (mod $1,$0)"),
        ("log $0,2", Status.UNDEFINED, "not defined"),
        (f"mov $0,2; pow $0,{10**18}", Status.TOO_LARGE, "3,840 bits"),
        (f"mov $0,2; pow $0,{10**500}", Status.TOO_LARGE, "3,840 bits"),
        (f"mov $0,{10**30}; bin $0,{10**29}", Status.TOO_LARGE, "3,840 bits"),
        (f"mov $0,1; fac $0,{10**30}", Status.TOO_LARGE, "3,840 bits"),
        (f"mov $0,{2**3840}", Status.TOO_LARGE, "3,840 bits"),
        (f"mov $0,{10**12}; {COUNT_DOWN}", Status.STEP_LIMIT, "limit on steps"),
        ("mov $2001,0", Status.MEMORY_LIMIT, "2,000 cells"),
        ("mov $1,1; fil $1,2000", Status.MEMORY_LIMIT, "2,000 cells"),
        ("lpb $0;" * 101 + "lpe;" * 101, Status.NESTING_LIMIT, "100 open loops"),
        ("mov $1,-1; mov $0,$$1", Status.BAD_ADDRESS, "negative"),
        ("add 1,1", Status.CONSTANT_TARGET, "constant"),
        ("seq $0,1", Status.BELOW_OFFSET, "(A000001)"),
        ("seq $0,2", Status.RECURSION, "recursion"),
        ("seq $0,5", Status.BROKEN_PROGRAM, "(A000005)"),
        ("seq $0,6", Status.DIVISION_BY_ZERO, "(A000006)"),
        ("seq $0,45", Status.NO_SUCH_PROGRAM, "(A000045)"),
        ("prg $0,1", Status.NO_SUCH_PROGRAM, "no such program"),
        (f"prg $0,{UNDECLARED}", Status.BROKEN_PROGRAM, "(P000002)"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_failure_names_its_cause_and_leaves_the_machine_sound(with_programs, line, status, words):
    for _ in range(1 if status == Status.STEP_LIMIT else 2):  # the second time, calls are remembered
        result = with_programs.evaluate(parse_line(line), 3)
        assert (result.terms, result.status) == ((), status)
        assert result.message.startswith("a(0): ") and words in result.message
    assert with_programs.evaluate(parse_line("add $0,$1; add $0,1; seq $0,1"), 2).terms == (1, 2**30)


@pytest.mark.parametrize(
    "line",
    [
        f"mov $0,{2**3839}; div $0,{2**3838}; mov $2000,1",
        "lpb $0;" * 100 + "lpe;" * 100 + "mov $0,2",
        f"mov $0,-1; pow $0,{10**500}; add $0,1",
        f"mov $5,1; clr $0,{10**18}; add $0,2; add $0,$5",
    ],
    ids=range(4),
)
def test_what_is_just_within_the_limits(machine, line):
    assert machine.evaluate(parse_line(line), 1).terms == (2,)


def test_a_call_costs_its_steps_even_when_remembered(with_programs):
    with_programs.limits = Limits(steps=2 * 5 + 3)
    assert len(with_programs.evaluate(parse_line(COUNT_DOWN), 9).terms) == 6
    for _ in range(2):
        assert len(with_programs.evaluate(parse_line("seq $0,4"), 9).terms) == 5
    with_programs.limits = Limits()
    assert len(with_programs.evaluate(parse_line("seq $0,4"), 9).terms) == 9


@pytest.mark.parametrize(
    "body",
    [
        f"mov $1,{3**2400}; dgs $1,2",
        "mov $1,3000; bin $1,1500",
        "mov $1,1; fil $1,1900",
        "mov $1,$0; seq $1,10",
    ],
)
def test_work_ends_what_steps_would_let_run_for_long(body):
    machine = Machine(limits=Limits(work=10**7))
    result = machine.evaluate(parse_line(f"mov $0,{10**12}; lpb $0; sub $0,1; {body}; lpe"), 1)
    assert result.status == Status.WORK_LIMIT
    assert result.steps < 100_000


def test_large_numbers_survive_rollback_and_the_reuse_of_their_slots(machine):
    line = f"mov $1,{2**100}; mov $2,$1; add $2,1; mov $0,50000; lpb $0; sub $0,1; add $1,$2; lpe; mov $0,$1"
    assert machine.evaluate(parse_line(line), 1).terms == (2**100 + 50000 * (2**100 + 1),)


def test_a_subprogram_passes_several_cells(with_programs):
    with_programs.evaluate(parse_line(f"mov $3,5; mov $4,{2**70}; mov $5,9; mov $6,1; prg $3,{SWAP}"), 1)
    assert with_programs.cells()[:7] == [0, 0, 0, 2**70, 5, 2**70 + 5, 1]


def test_seq_knows_the_classics_without_a_corpus(machine):
    assert machine.evaluate(parse_line("#offset 1; seq $0,40"), 5).terms == (2, 3, 5, 7, 11)
    assert machine.evaluate(parse_line("add $0,30; seq $0,142"), 1).terms == (math.factorial(30),)
    assert machine.evaluate(parse_line("seq $0,40"), 1).status == Status.BELOW_OFFSET
    assert machine.evaluate(parse_line(f"mov $0,{10**15}; seq $0,40"), 1).status == Status.OUT_OF_REACH


def test_a_failing_program_does_not_touch_the_others_in_its_batch(machine):
    lines = ["add $0,100; pow $0,20", "seq $0,999999", "#offset 7; mul $0,2"]
    results = machine.evaluate_many(list(map(parse_line, lines)), [2, 2, 3])
    assert [result.terms for result in results] == [(100**20, 101**20), (), (14, 16, 18)]
    assert [result.status for result in results] == [Status.OK, Status.NO_SUCH_PROGRAM, Status.OK]
