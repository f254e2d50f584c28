"""Compiles an integer expression, in Python's syntax, to LODA instructions. `writing` lists what it may hold.

LODA cannot skip code: a branch that is not taken runs all the same, as does the last pass of each loop, and
an error there is fatal. So such code runs with a cell `live` that is 0, which makes risky operands harmless.
"""

import ast
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple

from nextterm.loda.definitions import definition
from nextterm.loda.kernel.codes import MAX_BITS, Mode, Op
from nextterm.loda.program import Instruction, Program

# A loop needs a falling counter. This one outlasts any limit on steps.
ENDLESS = 10**18

_PRIMITIVES = {op.name.lower(): op for op in Op if op < Op.LPB}
_ASSOCIATIVE = ("gcd", "min", "max", "bor")
_OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Pow: "pow", ast.BitAnd: "ban", ast.BitOr: "bor"},
    **{ast.FloorDiv: "floor_quotient", ast.Mod: "modulo", ast.USub: "negative", ast.Not: "is_zero"},
    **{ast.Eq: "equ", ast.NotEq: "neq", ast.LtE: "leq", ast.GtE: "geq", ast.Lt: "less", ast.Gt: "greater"},
}
_ROUNDINGS = {"floor": "floor_quotient", "ceil": "ceil_quotient", "round": "round_quotient"}
# How a value is gathered, where that starts, and what turns a value into that start when given 0
_FOLDS = {"sum": (Op.ADD, 0, Op.MUL), "prod": (Op.MUL, 1, Op.POW), "largest": (Op.MAX, 0, Op.MUL)}


class Inexpressible(Exception):
    """The expression holds something that this compiler, or LODA, has no form for."""


class Operand(NamedTuple):
    mode: Mode
    value: int


def cell(address: int) -> Operand:
    return Operand(Mode.DIRECT, address)


def pointed_at(pointer: Operand) -> Operand:
    return Operand(Mode.INDIRECT, pointer.value)


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name), list(arguments), [])


def _literal(node: ast.expr) -> int | None:
    match node:
        case ast.Constant(int(value)):
            return int(value)
        case ast.UnaryOp(ast.USub(), ast.Constant(int(value))):
            return -value
    return None


_ONE = ast.Constant(1)


def _times(left: ast.expr, right: ast.expr) -> ast.expr:
    return left if right is _ONE else right if left is _ONE else _call("mul", left, right)


def _as_fraction(node: ast.expr) -> tuple[ast.expr, ast.expr]:
    """A numerator and a denominator, so that in n^2/2 + n/2 only the whole need be an integer."""
    match node:
        case ast.UnaryOp(ast.USub(), inner) if _literal(node) is None:
            top, bottom = _as_fraction(inner)
            return _call("negative", top), bottom
        case ast.BinOp(base, ast.Pow(), exponent):
            top, bottom = _as_fraction(base)
            return _call("pow", top, exponent), _ONE if bottom is _ONE else _call("pow", bottom, exponent)
        case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as sign, right):
            (p, q), (r, s) = _as_fraction(left), _as_fraction(right)
            if isinstance(sign, ast.Div):
                return _times(p, s), _times(q, r)
            if isinstance(sign, ast.Mult):
                return _times(p, r), _times(q, s)
            return _call(_OPERATORS[type(sign)], _times(p, s), _times(r, q)), _times(q, s)
    return node, _ONE


def _lowered(node: ast.expr) -> ast.expr:
    """An operator as calls. Anything else stays."""
    match node:
        case ast.BinOp(_, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow()):
            top, bottom = _as_fraction(node)
            return top if bottom is _ONE else _call("div", top, bottom)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            return _call(_OPERATORS[type(sign)], left, right)
        case ast.UnaryOp(sign, inner) if type(sign) in _OPERATORS:
            return _call(_OPERATORS[type(sign)], inner)
        case ast.Compare(left, [ast.In()], [ast.Set(choices)]):
            return _call("bor", ast.Constant(0), *(_call("equ", left, choice) for choice in choices))
        case ast.Compare(left, signs, others) if all(type(sign) in _OPERATORS for sign in signs):
            links = zip(signs, [left, *others], others)
            tests: list[ast.expr] = [_call(_OPERATORS[type(sign)], x, y) for sign, x, y in links]
            return reduce(lambda both, test: ast.BoolOp(ast.And(), [both, test]), tests)
        case ast.Call(ast.Name(name), [inner], []) if name in _ROUNDINGS:
            return _call(_ROUNDINGS[name], *_as_fraction(inner))
    return node


class Compiler:
    """Appends to `rows`. It takes cells from `free` upward, as a stack, and assumes of none that it is zero.

    `names` holds the variables, and `functions` programs that are called by being copied in.
    """

    def __init__(self, free: int, functions: Mapping[str, Program]) -> None:
        self.rows: list[Instruction] = []
        self.names: dict[str, Operand] = {}
        self.functions = functions
        self.free = self.used = free
        self.live: Operand | None = None

    def emit(self, op: Op, target: Operand, source: Operand | int = 1) -> None:
        source = Operand(Mode.CONSTANT, source) if isinstance(source, int) else source
        if source.value.bit_length() > MAX_BITS:
            raise Inexpressible("a constant is too large")
        neutral = {Op.ADD: 0, Op.SUB: 0, Op.MUL: 1, Op.DIV: 1}.get(op)
        if source != (Mode.CONSTANT, neutral) and (op, target) != (Op.MOV, source):
            self.rows.append(Instruction(op, *target, *source))

    def take(self, count: int = 1) -> Operand:
        """The first of `count` cells, which are free again when the scope ends."""
        self.free += count
        self.used = max(self.used, self.free)
        return cell(self.free - count)

    @contextmanager
    def scope(self) -> Iterator[None]:
        before = self.free, self.names, self.live
        self.names = dict(self.names)
        yield
        self.free, self.names, self.live = before

    @contextmanager
    def loop(self, counter: Operand) -> Iterator[None]:
        self.emit(Op.LPB, counter)
        with self.scope():
            yield
        self.rows.append(Instruction(Op.LPE))

    def is_positive(self, value: Operand) -> Operand:
        flag = self.take()
        self.emit(Op.MOV, flag, value)
        self.emit(Op.GEQ, flag, 1)
        return flag

    def disarm(self, op: Op, value: Operand) -> None:
        """In dead code, makes the value 0 (with `mul`) or 1 (with `pow`)."""
        if self.live:
            self.emit(op, value, self.live)

    def computed(self, node: ast.expr) -> Operand:
        """A new cell with the value."""
        target = self.take()
        self.compute(target, node)
        return target

    def operand(self, node: ast.expr) -> Operand:
        """Something to read the value from."""
        return self.at_hand(node) or self.computed(node)

    def at_hand(self, node: ast.expr) -> Operand | None:
        if (value := _literal(node)) is not None:
            return Operand(Mode.CONSTANT, value)
        return self.names.get(node.id) if isinstance(node, ast.Name) else None

    def compute(self, target: Operand, node: ast.expr) -> None:
        """The expression must not read `target`."""
        if source := self.at_hand(node):
            return self.emit(Op.MOV, target, source)
        with self.scope():
            match _lowered(node):
                case ast.Call(ast.Name(name), [ast.GeneratorExp(element, [source_of_k]), *rest], []):
                    self._iterate(target, name, element, source_of_k, rest)
                case ast.Call(ast.Name(name), arguments, []):
                    self.call(target, name, arguments)
                case ast.BoolOp(sign, [first, *others]):
                    self.compute(target, first)
                    for other in others:
                        self._connect(target, sign, other)
                case ast.IfExp(test, chosen, otherwise):
                    flag, rest_of_it = self.computed(test), self.take()
                    self.emit(Op.NEQ, flag, 0)
                    self._or_zero(target, chosen, flag)
                    self.emit(Op.EQU, flag, 0)
                    self._or_zero(rest_of_it, otherwise, flag)
                    self.emit(Op.ADD, target, rest_of_it)
                case ast.Subscript(ast.List(entries), index) if entries:
                    self.compute(target, index)
                    table = self.take(len(entries)).value
                    for address, entry in enumerate(entries, table):
                        self.compute(cell(address), entry)
                    self.look_up(target, table)
                case _:
                    raise Inexpressible(type(node).__name__)

    def look_up(self, index: Operand, table: int) -> None:
        """Replaces an index by the entry of the table that starts at a cell."""
        self.disarm(Op.MUL, index)
        self.emit(Op.ADD, index, table)
        self.emit(Op.MOV, index, pointed_at(index))

    def _or_zero(self, target: Operand, node: ast.expr, flag: Operand) -> None:
        """The value where `flag` is 1, and 0 where it is 0."""
        with self.scope():
            self.disarm(Op.MUL, flag)
            self.live = flag
            self.compute(target, node)
        self.emit(Op.MUL, target, flag)

    def _connect(self, target: Operand, sign: ast.boolop, other: ast.expr) -> None:
        with self.scope():
            flag, value = self.take(), self.take()
            self.emit(Op.MOV, flag, target)
            self.emit(Op.NEQ if isinstance(sign, ast.And) else Op.EQU, flag, 0)
            self._or_zero(value, other, flag)
            self.emit(Op.MOV if isinstance(sign, ast.And) else Op.ADD, target, value)

    def call(self, target: Operand, name: str, arguments: Sequence[ast.expr]) -> None:
        if name in self.functions and len(arguments) == 1:
            self._copy_in(target, self.functions[name], arguments[0])
        elif name in _PRIMITIVES and (len(arguments) == 2 or (len(arguments) > 2 and name in _ASSOCIATIVE)):
            self.compute(target, arguments[0])
            for argument in arguments[1:]:
                self._apply(_PRIMITIVES[name], target, argument)
        elif function := definition(name):
            parameters, defaults = function.args.args, function.args.defaults
            missing = len(parameters) - len(arguments)
            if not 0 <= missing <= len(defaults):
                raise Inexpressible(f"the arguments of {name}")
            values = [self.operand(each) for each in (*arguments, *defaults[len(defaults) - missing :])]
            outer, self.functions = self.functions, {}
            self.names = {parameter.arg: value for parameter, value in zip(parameters, values)}
            self.compute(target, function.body)
            self.functions = outer
        else:
            raise Inexpressible(name)

    def _apply(self, op: Op, target: Operand, argument: ast.expr) -> None:
        with self.scope():
            source = self.operand(argument)
            if op in (Op.LOG, Op.NRT, Op.POW):
                self.disarm(Op.POW, target)
            is_risky = op in (Op.DIV, Op.MOD, Op.NRT, Op.BIN, Op.FAC)
            if self.live and is_risky and not (source.mode == Mode.CONSTANT and source.value > 0):
                if self.at_hand(argument):
                    source = self.computed(argument)
                self.disarm(Op.POW, source)
            self.emit(op, target, source)

    def _iterate(
        self, target: Operand, name: str, element: ast.expr, source: ast.comprehension, rest: list[ast.expr]
    ) -> None:
        match source.target, source.iter, rest:
            case ast.Name(k), ast.Call(ast.Name("range"), [*start, stop], []), [] if (
                name in _FOLDS and len(start) <= 1
            ):
                self._fold(target, name, element, k, start[0] if start else ast.Constant(0), stop, source.ifs)
            case ast.Name(k), ast.Call(ast.Name("count"), [start, *stride], []), [index] if (
                name == "nth" and len(stride) <= 1
            ):
                self._search(index, k, start, stride[0] if stride else _ONE, source.ifs)
                self.compute(target, element)
            case _:
                raise Inexpressible(name)

    def _narrow(self, flag: Operand, conditions: Sequence[ast.expr]) -> None:
        """Makes `flag` the live cell, and clears it unless all the conditions hold."""
        self.live = flag
        for condition in conditions:
            with self.scope():
                holds = self.computed(condition)
                self.emit(Op.NEQ, holds, 0)
                self.emit(Op.MUL, flag, holds)

    def _fold(
        self,
        target: Operand,
        name: str,
        element: ast.expr,
        variable: str,
        start: ast.expr,
        stop: ast.expr,
        conditions: Sequence[ast.expr],
    ) -> None:
        gather, neutral, neutralise = _FOLDS[name]
        k, left = self.computed(start), self.computed(stop)
        self.emit(Op.SUB, left, k)
        self.disarm(Op.MUL, left)
        self.emit(Op.MOV, target, neutral)
        self.names[variable] = k
        with self.loop(left):
            self._narrow(self.is_positive(left), conditions)
            value = self.computed(element)
            self.disarm(neutralise, value)
            self.emit(gather, target, value)
            self.emit(Op.ADD, k, 1)
            self.emit(Op.SUB, left, 1)

    def _search(
        self,
        index: ast.expr,
        variable: str,
        start: ast.expr,
        stride: ast.expr,
        conditions: Sequence[ast.expr],
    ) -> None:
        """Binds the variable to the number that meets the conditions after `index` others have."""
        k, left, step, fuel = self.computed(start), self.computed(index), self.operand(stride), self.take()
        self.emit(Op.ADD, left, 1)
        self.disarm(Op.MUL, left)
        self.emit(Op.MOV, fuel, ENDLESS)
        self.names[variable] = k
        with self.loop(fuel):
            flag = self.is_positive(left)
            self.emit(Op.SUB, fuel, flag)
            self._narrow(flag, conditions)
            self.emit(Op.SUB, left, flag)
            onward = self.is_positive(left)
            self.emit(Op.MUL, onward, step)
            self.emit(Op.ADD, k, onward)

    def _copy_in(self, target: Operand, program: Program, argument: ast.expr) -> None:
        """Runs a program that this compiler wrote, in the cells above all others."""
        pointer, result = self.take(), self.computed(argument)
        if self.live:
            self.emit(Op.SUB, result, program.offset)
            self.disarm(Op.MUL, result)
            self.emit(Op.ADD, result, program.offset)

        def moved(operand: Operand) -> Operand:
            if operand.mode == Mode.CONSTANT:
                return operand
            address = cell(result.value + operand.value)
            self.used = max(self.used, address.value + 1)
            if operand.mode == Mode.DIRECT:
                return address
            self.emit(Op.MOV, pointer, address)
            self.emit(Op.ADD, pointer, result.value)
            return pointed_at(pointer)

        # No instruction has two indirect operands, so one pointer serves.
        for row in program.instructions():
            self.rows.append(Instruction(row.op, *moved(Operand(*row[1:3])), *moved(Operand(*row[3:]))))
        self.emit(Op.MOV, target, result)
