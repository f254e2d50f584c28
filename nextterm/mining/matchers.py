"""The ways in which a program's cell can give a row. Each reduces a row to differences, and undoes that in code."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from nextterm.core import Terms
from nextterm.loda.kernel.codes import Mode, Op
from nextterm.loda.program import Program
from nextterm.loda.syntax import parse_line, to_line


def _differences(terms: Sequence[int]) -> list[int]:
    return [after - before for before, after in pairwise(terms)]


def _scaling(factor: Fraction, value: int, wanted: int) -> str:
    """Code for the affine map of $0 with this slope that takes `value` to `wanted`."""
    shift = wanted * factor.denominator - value * factor.numerator
    return f"mul $0,{factor.numerator}; add $0,{shift}; div $0,{factor.denominator}"


@dataclass(frozen=True)
class Hit:
    """`body` turns a row's index, from 0, into `stream[index - skip]`. Cells from `free` on are not its own."""

    body: str
    free: int
    stream: list[int]
    terms: Terms
    skip: int
    factor: Fraction  # from the stream's differences to those of the row's view


def _linear(hit: Hit, _start: int) -> str:
    return f"{hit.body}; {_scaling(hit.factor, hit.stream[0], hit.terms[hit.skip])}"


def _sums(hit: Hit, start: int) -> str:
    # The pass that is undone repeats the last index, as `trn` stops at 0, and so cannot fail.
    count, total, step = f"${hit.free}", f"${hit.free + 1}", hit.terms[hit.skip + 1] - hit.terms[hit.skip]
    return (
        f"mov {total},{hit.terms[start]}; mov {count},$0; sub {count},{start}; lpb {count}; trn {count},1; "
        f"clr $0,{hit.free}; mov $0,{count}; add $0,{start}; {hit.body}; "
        f"{_scaling(hit.factor, hit.stream[0], step)}; add {total},$0; lpe; mov $0,{total}"
    )


def _steps(hit: Hit, _start: int) -> str:
    index, turn, total = (f"${hit.free + number}" for number in range(3))
    return (
        f"mov {index},$0; mov {turn},2; lpb {turn}; trn {turn},1; clr $0,{hit.free}; mov $0,{index}; "
        f"add $0,{turn}; {hit.body}; mul {total},-1; add {total},$0; lpe; mov $0,{total}; "
        f"{_scaling(-hit.factor, 0, 0)}"
    )


@dataclass(frozen=True)
class Matcher:
    name: str
    view: Callable[[Terms], Sequence[int]]  # what the differences of a stream must be a multiple of
    undo: Callable[[Hit, int], str]  # code for the terms from an index on
    added: int  # instructions, about
    modulus: int = 0


def _modular(name: str, modulus: int, fewest_values: int) -> Matcher:
    def view(terms: Terms) -> list[int]:
        applies = min(terms) >= 0 and max(terms) < modulus and len(set(terms)) >= fewest_values
        return [difference % modulus for difference in _differences(terms)] if applies else []

    def undo(hit: Hit, _start: int) -> str:
        shift = (hit.terms[hit.skip] - hit.stream[0]) % modulus
        return f"{hit.body}; mod $0,{modulus}; add $0,{modulus + shift}; mod $0,{modulus}"

    return Matcher(name, view, undo, 1, modulus)


# LODA's direct, linear1 and linear2 are all affine maps, so the first one here finds what any of them would.
MATCHERS = (
    Matcher("linear", _differences, _linear, 0),
    Matcher("sums", lambda terms: _differences(_differences(terms)), _sums, 7),
    Matcher("differences", list, _steps, 11),
    _modular("binary", 2, 2),
    _modular("decimal", 10, 5),
)


def first_free_cell(program: Program) -> int:
    """With indirect operands this is a guess, which the check on all terms settles."""
    highest = 0
    for op, target_mode, target, source_mode, source in program.code.tolist():
        is_constant = source_mode == Mode.CONSTANT
        reach = max(source, 1) - 1 if op >= Op.LPB and op != Op.SEQ and is_constant else 0
        highest = max(highest, target + reach, 0 if is_constant else source)
        if Mode.INDIRECT in (target_mode, source_mode):
            highest = max(highest, 199)
    return highest + 1


def hit_of(
    matcher: Matcher, candidate: Program, cell: int, stream: list[int], terms: Terms, skip: int
) -> Hit | None:
    """The stream holds the candidate's `cell`, from its offset on."""
    pairs = zip(_differences(stream), matcher.view(terms)[skip:])
    factor = next((Fraction(wanted, found) for found, wanted in pairs if found), None)
    instructions = to_line(Program(candidate.code, large=candidate.large))
    body = f"add $0,{candidate.offset - skip}; {instructions}; mov $0,${cell}"
    free = max(first_free_cell(candidate), cell + 1)
    return None if factor is None else Hit(body, free, stream, terms, skip, factor)


def completed(matcher: Matcher, hit: Hit, start: int) -> Program:
    """A program for the whole row, with the terms before the index `start` written into it."""
    code = matcher.undo(hit, start)
    if start:
        index, patch = f"${hit.free + 3}", f"${hit.free + 4}"
        code = f"mov {index},$0; max $0,{start}; {code}"
        for at, term in enumerate(hit.terms[:start]):
            code += f"; mov {patch},{index}; equ {patch},{at}; mul {patch},{term - hit.terms[start]}"
            code += f"; add $0,{patch}"
    return parse_line(code)
