"""The compiled machine against exact arithmetic, and against a plain reading of the language's rules."""

import random
from collections import Counter, defaultdict

import pytest

from nextterm.loda.kernel.arithmetic import OPERATIONS
from nextterm.loda.kernel.codes import LARGEST, LAST_CELL, MAX_BITS, Mode, Op, Status
from nextterm.loda.library import Library
from nextterm.loda.machine import Limits, Machine
from nextterm.loda.syntax import parse_line

STEPS = 400
EDGES = [0, 1, 2, 3, 7, 10, 20, 21, 62, 63, 64, 66, 2**21, 2**31, 2**32, 3037000499, 3037000500, 2**62]
EDGES += [3037000499**2 - 1, LARGEST - 1, LARGEST, LARGEST + 1, 2**63 - 1, 2**63, 2**64]
EDGES += [-edge for edge in EDGES if edge]
CALLED = {
    1: parse_line("#offset 1; mov $1,$0; pow $1,20; mov $2,5; sub $0,$1"),
    2: parse_line("seq $0,1; mod $0,7"),
}


class Failure(Exception):
    pass


def require(condition):
    if not condition:
        raise Failure


def exactly(op, a, b):
    result = OPERATIONS[op](a, b)
    require(not isinstance(result, Status) and result.bit_length() <= MAX_BITS)
    return result


class PlainMachine:
    """Python's integers in a dictionary, with no word sizes, stack or remembered calls."""

    def __init__(self, program, n, steps):
        self.cells, self.steps = defaultdict(int, {0: n}), steps
        rows, loops, here = list(program.instructions()), [], 0
        while here < len(rows):
            row = rows[here]
            self.steps += 1
            require(self.steps <= STEPS)
            if row.op == Op.LPB:
                loops.append((here, self.cells.copy(), self.counter(row, LAST_CELL + 1)))
            elif row.op == Op.LPE:
                start, saved, old = loops.pop()
                new = self.counter(rows[start], len(old))
                decisive = next(((x, y) for x, y in zip(new, old) if x != y or x < 0), (0, 0))
                if 0 <= decisive[0] < decisive[1]:
                    loops.append((start, self.cells.copy(), new))
                    here = start
                else:
                    self.cells = saved
            else:
                self.execute(row.op, self.address(*row[1:3]), self.value(*row[3:]))
            here += 1

    def address(self, mode, operand):
        address = operand if mode == Mode.DIRECT else self.cells[operand]
        require(-(2**63) <= address < 2**63)
        return address

    def read(self, address):
        require(address >= 0)
        return self.cells.get(address, 0)

    def value(self, mode, operand):
        return operand if mode == Mode.CONSTANT else self.read(self.address(mode, operand))

    def counter(self, row, longest):
        start, length = self.address(*row[1:3]), self.value(*row[3:])
        require(-(2**63) <= length < 2**63 and min(length, longest) <= LAST_CELL)
        return [self.read(start + i) for i in range(min(length, longest))]

    def execute(self, op, address, b):
        if op in OPERATIONS:
            result = exactly(op, self.read(address), b)
        elif op == Op.SEQ:
            require(b in CALLED and self.read(address) >= CALLED[b].offset)
            callee = PlainMachine(CALLED[b], self.read(address), self.steps)
            result, self.steps = callee.cells[0], callee.steps
        else:
            return self.change_range(op, address, b)
        require(address <= LAST_CELL)
        self.cells[address] = result

    def change_range(self, op, address, length):
        span = range(address, address + length) if length > 0 else range(address + length + 1, address + 1)
        if op == Op.CLR:
            new = [0] * len(span)
        else:
            old = list(map(self.read, span))
            turn = 1 if op == Op.ROL else -1
            new = [self.read(address)] * len(span) if op == Op.FIL else old[turn:] + old[:turn]
        self.cells.update((place, value) for place, value in zip(span, new) if place >= 0)


def plain_terms(program, count):
    terms = []
    try:
        for n in range(program.offset, program.offset + count):
            terms.append(PlainMachine(program, n, 0).cells[0])
    except Failure:
        pass
    return tuple(terms)


def random_cell(rng):
    return rng.choice(["$0", "$0", "$1", "$1", "$2", "$3", "$7", "$8", f"${rng.randrange(20)}", "$$2"])


def random_lines(rng, depth=0):
    for _ in range(rng.randint(1, 6)):
        target, kind = random_cell(rng), rng.random()
        if kind < 0.15 and depth < 3:
            yield f"lpb {target},{rng.choice([1, 1, 1, 1, 2, 3, 0, '$1'])}"
            yield f"{rng.choice(['sub', 'div', 'trn'])} {target},{rng.choice([1, 2, 2**40])}"
            yield from random_lines(rng, depth + 1)
            yield "lpe"
        elif kind < 0.25:
            yield f"{rng.choice(['clr', 'fil', 'rol', 'ror'])} ${rng.randrange(10)},{rng.randint(-4, 12)}"
        elif kind < 0.3:
            yield f"seq {target},{rng.choice([1, 2])}"
        else:
            op = rng.choice([*OPERATIONS, *[Op.MOV, Op.ADD, Op.SUB, Op.MUL] * 4])
            source = rng.choice([random_cell(rng), random_cell(rng), rng.randint(-2, 9), rng.choice(EDGES)])
            yield f"{op.name} {target},{source}"


def random_program(rng):
    gather = [f"mul $0,3; add $0,${address}" for address in (1, 2, 3, 7, 8, 9)]
    return parse_line("; ".join([f"#offset {rng.randint(-1, 3)}", *random_lines(rng), *gather]))


@pytest.fixture(scope="module")
def machines():
    return [Machine(Library(CALLED.get), Limits(steps=STEPS, exact=exact)) for exact in (True, False)]


@pytest.mark.parametrize("op", OPERATIONS, ids=lambda op: op.name)
def test_compiled_arithmetic_is_exact_at_the_edges_of_a_word(machine, op):
    pairs = [(a, b) for a in EDGES for b in EDGES]
    programs = [parse_line(f"mov $0,{a}; {op.name} $0,{b}") for a, b in pairs]
    for (a, b), result in zip(pairs, machine.evaluate_many(programs, [1] * len(pairs))):
        try:
            expected = (exactly(op, a, b),)
        except Failure:
            expected = ()
        assert result.terms == expected, (a, b)


@pytest.mark.parametrize("seed", range(4))
def test_random_programs_agree_on_every_path(machines, seed):
    rng, outcomes = random.Random(seed), Counter()
    for _ in range(500):
        program = random_program(rng)
        exact, fast = (machine.evaluate(program, 6) for machine in machines)
        assert exact.terms == plain_terms(program, 6), list(program.instructions())
        assert fast.terms == exact.terms[: len(fast.terms)]
        if fast.status != Status.OVERFLOW:
            assert (fast.terms, fast.status, fast.steps) == (exact.terms, exact.status, exact.steps)
        outcomes[exact.status, fast.status] += 1
    assert outcomes[Status.OK, Status.OK] > 100
    assert outcomes[Status.OK, Status.OVERFLOW] > 20
