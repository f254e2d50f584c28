"""Programs out of text and back.

>>> program = parse_line("#offset 1; MOV $1,1; lpb $0; mul $1,$0; sub $0,1; lpe; mov $0,$1")
>>> print(to_text(program), end="")
#offset 1
<BLANKLINE>
mov $1,1
lpb $0
  mul $1,$0
  sub $0,1
lpe
mov $0,$1
>>> parse(to_text(program)) == parse_line(to_line(program)) == program
True
"""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from nextterm.core import InputError
from nextterm.formats.programs import MAX_PROGRAM_BYTES
from nextterm.formats.terms import MAX_DIGITS, quoted
from nextterm.formats.text import read_lines
from nextterm.loda.kernel.codes import MAX_LOOPS, Mode, Op
from nextterm.loda.program import MAX_INDEX, Instruction, Program
from nextterm.long_integers import any_digits

Directive = tuple[str, int]

NAMES = {op.name.lower(): op for op in Op} | {"cmp": Op.EQU}
WITHOUT_OPERANDS = (Op.LPE, Op.NOP, Op.DBG)
DIRECTIVES = ("offset", "inputs", "outputs")

_LINE_BREAK = re.compile(r"\r\n?|\n")
# A name, and then whatever does not start like another one
_STATEMENT = re.compile(r"\s*+(#?[A-Za-z]++)((?:[^\sA-Za-z#]\S*+|\s++(?![A-Za-z#])|(?<=,)\s*+\S++)*+)")
_OPERAND = re.compile(r"(\${0,2})(0|-?[1-9][0-9]*)")


def _operand(text: str) -> tuple[Mode, int]:
    found = _OPERAND.fullmatch(text)
    if not found:
        raise InputError(f"{quoted(text)} is not an operand such as 7, -7, $7 or $$7")
    if len(found[2]) > MAX_DIGITS:
        raise InputError(f"a number has more than the limit of {MAX_DIGITS:,} digits")
    mode, value = Mode(len(found[1])), int(found[2])
    if mode != Mode.CONSTANT and not 0 <= value < 2**63:
        raise InputError(f"{quoted(text)} is no cell; cells are numbered from 0 to 2^63 - 1")
    return mode, value


def _directive(name: str, argument: str) -> Directive:
    if name not in DIRECTIVES:
        raise InputError(f"unknown directive {quoted('#' + name)}")
    least = -MAX_INDEX if name == "offset" else 0
    found = _OPERAND.fullmatch(argument) if len(argument) <= 20 else None
    if not found or found[1] or not least <= int(argument) <= MAX_INDEX:
        raise InputError(f"#{name} takes one integer from {'-10^18' if least else 0} to 10^18")
    return name, int(argument)


def _instruction(name: str, arguments: str) -> Instruction:
    if name not in NAMES:
        raise InputError(f"unknown operation {quoted(name)}")
    op = NAMES[name]
    pieces = [piece.strip() for piece in arguments.split(",")] if arguments else []
    if op in WITHOUT_OPERANDS:
        if pieces:
            raise InputError(f"{name} takes no operands")
        return Instruction(op)
    if op == Op.LPB and len(pieces) == 1:
        pieces.append("1")
    if len(pieces) != 2 or not all(pieces):
        raise InputError(f"{name} takes {'one or two' if op == Op.LPB else 'two'} operands, with a comma")
    return Instruction(op, *_operand(pieces[0]), *_operand(pieces[1]))


@lru_cache(maxsize=1 << 14)  # a few thousand lines make up nearly all programs
def _statements(line: str) -> tuple[Instruction | Directive, ...]:
    statements: list[Instruction | Directive] = []
    position = 0
    while position < len(line):
        found = _STATEMENT.match(line, position)
        if not found:
            raise InputError(f"{quoted(line[position:].strip())} is not an instruction")
        name, rest = found[1].lower(), found[2].strip()
        statements.append(_directive(name[1:], rest) if name[0] == "#" else _instruction(name, rest))
        position = found.end()
    return tuple(statements)


def _assemble(lines: Iterable[str], unit: str) -> tuple[list[Instruction], dict[str, int]]:
    instructions: list[Instruction] = []
    directives: dict[str, int] = {}
    open_loops: list[int] = []
    for number, line in enumerate(lines, 1):
        try:
            statements = _statements(line.strip())
        except InputError as error:
            raise InputError(f"{unit} {number}: {error}") from None
        for statement in statements:
            if not isinstance(statement, Instruction):
                directives[statement[0]] = statement[1]
                continue
            instructions.append(statement)
            if statement.op is Op.LPB:
                open_loops.append(number)
            elif statement.op is Op.LPE:
                if not open_loops:
                    raise InputError(f"{unit} {number}: lpe has no matching lpb")
                open_loops.pop()
    if open_loops:
        raise InputError(f"{unit} {open_loops[-1]}: lpb has no matching lpe")
    return instructions, directives


@any_digits
def parse(text: str) -> Program:
    """Reads the ordinary form, where a semicolon starts a comment. An InputError names the faulty line."""
    lines = (line.partition(";")[0] for line in _LINE_BREAK.split(text))
    instructions, directives = _assemble(lines, "line")
    return Program.of(instructions, **directives)


@any_digits
def parse_line(line: str) -> Program:
    """Reads the one-line form, where a semicolon separates instructions and `nop` is dropped."""
    instructions, directives = _assemble(line.split(";"), "piece")
    return Program.of([row for row in instructions if row.op is not Op.NOP], **directives)


def read_program(path: Path) -> Program:
    lines, size = [], 0
    for line in read_lines(path):
        lines.append(line)
        size += len(line)
        if size > MAX_PROGRAM_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_PROGRAM_BYTES:,} bytes")
    try:
        return parse("".join(lines))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_batch(path: Path) -> Iterator[Program]:
    """The programs of a file with one on each line. As in LODA, empty and faulty lines are skipped."""
    for line in read_lines(path):
        try:
            program = parse_line(line)
        except InputError:
            continue
        if len(program):
            yield program


def instruction_text(row: Instruction) -> str:
    name = row.op.name.lower()
    if row.op in WITHOUT_OPERANDS:
        return name
    text = f"{name} {'$' * row.target_mode}{row.target}"
    if row.op == Op.LPB and (row.source_mode, row.source) == (Mode.CONSTANT, 1):
        return text
    return f"{text},{'$' * row.source_mode}{row.source}"


def _directive_lines(program: Program) -> list[str]:
    values = (program.offset or None, program.inputs, program.outputs)
    return [f"#{name} {value}" for name, value in zip(DIRECTIVES, values) if value is not None]


@any_digits
def to_text(program: Program) -> str:
    """The ordinary form, indented as in the corpus."""
    lines = _directive_lines(program)
    if lines and len(program):
        lines.append("")
    depth = 0
    for row in program.instructions():
        depth -= row.op == Op.LPE
        lines.append("  " * min(depth, MAX_LOOPS) + instruction_text(row))
        depth += row.op == Op.LPB
    return "".join(f"{line}\n" for line in lines)


@any_digits
def to_line(program: Program) -> str:
    return "; ".join([*_directive_lines(program), *map(instruction_text, program.instructions())])
