"""Runs programs exactly and within limits.

>>> from nextterm.loda.syntax import parse_line
>>> machine = Machine()
>>> machine.evaluate(parse_line("mul $0,50; seq $0,45"), 3).terms
(0, 12586269025, 354224848179261915075)
>>> failed = machine.evaluate(parse_line("mov $1,6; sub $0,2; div $1,$0; mov $0,$1"), 5)
>>> failed.terms, failed.message
((-3, -6), 'a(2): division by zero, at instruction 3 (div $1,$0)')
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import numpy as np

from nextterm.core import InputError, Terms
from nextterm.loda.kernel.arithmetic import OPERATIONS
from nextterm.loda.kernel.calls import CLASSIC
from nextterm.loda.kernel.codes import (
    COLUMNS,
    FIRST_SUBPROGRAM,
    LAST_CELL,
    MAX_BITS,
    MAX_LOOPS,
    Service,
    Status,
)
from nextterm.loda.kernel.interpreter import CULPRIT, LARGE_TERM, run_batch
from nextterm.loda.kernel.state import HEAP_SLOTS, STATE, State
from nextterm.loda.kernel.words import FIRST_HANDLE
from nextterm.loda.library import Library
from nextterm.loda.program import MAX_INDEX, Program, label
from nextterm.loda.syntax import instruction_text
from nextterm.long_integers import with_any_digits

_CAUSES = {
    Status.DIVISION_BY_ZERO: "division by zero",
    Status.UNDEFINED: "the operation is not defined for these numbers",
    Status.BAD_ADDRESS: "a cell number is negative, or it or a length does not fit 64 bits",
    Status.CONSTANT_TARGET: "the target is a constant",
    Status.MALFORMED: "unmatched loops or an unknown operation",
    Status.NO_SUCH_PROGRAM: "no such program",
    Status.BROKEN_PROGRAM: "the called program has a syntax error or lacks a directive",
    Status.BELOW_OFFSET: "the argument is below the offset of the called sequence",
    Status.RECURSION: "recursion: the called program is already running",
    Status.OVERFLOW: "a number does not fit 64 bits",
    Status.TOO_LARGE: f"a number is too large for the limit of {MAX_BITS:,} bits",
    Status.STEP_LIMIT: "the limit on steps is exceeded",
    Status.WORK_LIMIT: "the limit on work is exceeded",
    Status.MEMORY_LIMIT: f"the memory limit of {LAST_CELL:,} cells is exceeded",
    Status.STACK_LIMIT: "the limit on open calls and saved memory is exceeded",
    Status.NESTING_LIMIT: f"the limit of {MAX_LOOPS} open loops is exceeded",
    Status.OUT_OF_REACH: "the called sequence is not computed that far without a corpus of programs",
}


@dataclass(frozen=True)
class Limits:
    """What one term may take. Work is what steps leave out, such as large numbers, in about nanoseconds."""

    steps: int = 100_000_000
    work: int = 2_000_000_000
    exact: bool = True  # if not, a number beyond 64 bits ends the run with Status.OVERFLOW


@with_any_digits
@dataclass(slots=True)
class Evaluation:
    """The terms from a(start) up to the first failure, and the steps of all, the failed one included."""

    program: Program
    start: int
    terms: Terms
    status: Status
    steps: int
    failed_at: int
    culprit: int

    @property
    def message(self) -> str:
        """One line on what failed, or nothing."""
        if self.status == Status.OK:
            return ""
        callee = f" ({label(self.culprit)})" if self.culprit >= 0 else ""
        text = f"a({self.start + len(self.terms)}): {_CAUSES[self.status]}{callee}"
        if self.status == Status.MALFORMED or self.failed_at >= len(self.program):
            return text
        row = next(islice(self.program.instructions(), self.failed_at, None))
        return f"{text}, at instruction {self.failed_at + 1} ({instruction_text(row)[:60]})"


class _Host:
    """The Python side of a machine: the large numbers, and the answers to each `Service`."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.numbers = [0] * HEAP_SLOTS
        self.constants: dict[int, int] = {}
        self.remembered: dict[int, int] = {}
        self.output: list[int] = []
        # The interpreter holds the addresses of these arrays, so they stay for the life of the machine.
        self._loaded: dict[int, tuple[int, np.ndarray]] = {}
        self._absent = lru_cache(maxsize=1 << 16)(self._load)

    def constant(self, key: int, _: int) -> int:
        return self.constants.get(key, Status.MALFORMED)

    def locate(self, number: int, _: int) -> int:
        loaded = self._loaded.get(number)
        return loaded[0] if loaded else self._absent(number)

    def _load(self, number: int) -> int:
        try:
            program = self.library.find(number)
        except InputError:
            return Status.BROKEN_PROGRAM
        if program is None:
            if not self.library.classics:
                return Status.NO_SUCH_PROGRAM
            from nextterm.classics import CLASSICS

            return CLASSIC if number in CLASSICS else Status.NO_SUCH_PROGRAM
        if number >= FIRST_SUBPROGRAM and None in (program.inputs, program.outputs):
            return Status.BROKEN_PROGRAM
        header = (number, len(program), program.offset, program.inputs or 0, program.outputs or 0)
        rows = np.vstack([header, program.code], dtype=np.int64)
        self.constants.update(program.large)
        self._loaded[number] = rows.ctypes.data, rows
        return rows.ctypes.data

    def classic(self, number: int, n: int) -> int:
        from nextterm.classics import OutOfReach, by_number

        sequence = by_number(number)
        try:
            return int(sequence.term(n))
        except OutOfReach:
            return Status.BELOW_OFFSET if n < sequence.offset else Status.OUT_OF_REACH

    def remember(self, slot: int, value: int) -> int:
        self.remembered[slot] = value
        return 0

    def recall(self, slot: int, _: int) -> int:
        return self.remembered[slot]

    def emit(self, term: int, _: int) -> int:
        self.output.append(term)
        return 0


def _cells(state: State, numbers: list[int]) -> list[int]:
    words = state["cells"][: state["width"]].tolist()
    return [numbers[word - FIRST_HANDLE] if word < FIRST_HANDLE + HEAP_SLOTS else word for word in words]


class Machine:
    """Remembers the programs and the terms that `seq` has called, so keep one for many runs.

    Compiled code passes `state` to `kernel.interpreter.run`, and must keep the machine alive meanwhile.
    `debug` receives the cells at each `dbg`. A machine serves one thread.
    """

    def __init__(
        self,
        library: Library | None = None,
        limits: Limits | None = None,
        debug: Callable[[list[int]], None] | None = None,
    ) -> None:
        self._host = host = _Host(library or Library.open(None))
        self.state: State = np.zeros(1, dtype=STATE)[0]
        self.limits = limits or Limits()
        state = self.state

        def show(*_: int) -> int:
            if debug:
                debug(_cells(state, host.numbers))
            return 0

        functions: dict[int, Callable[[int, int], int]] = {
            **{int(op): function for op, function in OPERATIONS.items()},
            Service.CONSTANT: host.constant,
            Service.LOCATE: host.locate,
            Service.CLASSIC: host.classic,
            Service.REMEMBER: host.remember,
            Service.RECALL: host.recall,
            Service.OUTPUT: host.emit,
            Service.DEBUG: show,
        }
        self._functions = [functions.get(code) for code in range(max(Service) + 1)]
        state["functions"], state["numbers"] = id(self._functions), id(host.numbers)
        state["bit_length"], state["status_type"] = id(int.bit_length), id(Status)

    def __reduce__(self) -> tuple[object, ...]:
        raise TypeError("a machine holds addresses of this process; make a new one in each worker")

    @property
    def limits(self) -> Limits:
        return Limits(int(self.state["max_steps"]), int(self.state["max_work"]), bool(self.state["exact"]))

    @limits.setter
    def limits(self, limits: Limits) -> None:
        self.state["max_steps"] = min(limits.steps, MAX_INDEX)
        self.state["max_work"] = min(limits.work, MAX_INDEX)
        self.state["exact"] = limits.exact

    def know(self, constants: Mapping[int, int]) -> None:
        """Learns the `large` constants of programs that compiled code is to run."""
        self._host.constants.update(constants)

    def cells(self) -> list[int]:
        """The memory after the last term, if that succeeded. All further cells are zero."""
        return _cells(self.state, self._host.numbers)

    def evaluate(self, program: Program, count: int, start: int | None = None) -> Evaluation:
        """`count` terms from a(start) on; by default from the program's offset."""
        return self.evaluate_many([program], [count], None if start is None else [start])[0]

    def evaluate_many(
        self, programs: Sequence[Program], counts: Sequence[int], starts: Sequence[int] | None = None
    ) -> list[Evaluation]:
        if starts is None:
            starts = [program.offset for program in programs]
        jobs, first_row = [], 0
        for program, count, start in zip(programs, counts, starts, strict=True):
            if abs(start) > MAX_INDEX:
                raise InputError("the first index must lie between -10^18 and 10^18")
            jobs.append((first_row, first_row + len(program), start, count))
            first_row += len(program)
            self.know(program.large)
        if not jobs:
            return []
        code = np.concatenate([program.code for program in programs], dtype=np.int64).reshape(-1, COLUMNS)
        words = np.empty((len(jobs), max(counts)), dtype=np.int64)
        reports = np.empty((len(jobs), CULPRIT + 1), dtype=np.int64)
        self._host.output.clear()
        run_batch(self.state, code, np.array(jobs, dtype=np.int64), words, reports)

        large = iter(self._host.output)
        evaluations = []
        for program, start, row, (count, status, *details) in zip(programs, starts, words, reports.tolist()):
            terms = row[:count].tolist()
            if LARGE_TERM in terms:
                terms = [next(large) if term == LARGE_TERM else term for term in terms]
            evaluations.append(Evaluation(program, start, tuple(terms), Status(status), *details))
        return evaluations
