"""Rules as standalone LODA programs. Each function gives the text of one, or None if it cannot be written.

An expression is text in n, in Python's syntax except that ^ is a power. It may hold:

- integers, `+ - * ^`, `//` and `%` (rounding down), `&`, `|`, and `/`. A quotient must come out whole by the
  end of the sum or product that it stands in, unless that is the argument of `floor`, `ceil` or `round`.
  `round` takes halves upward. An exponent must not be negative.
- comparisons, `x in {1, 4}`, `and`, `or`, `not`, `x if test else y`, and tables such as `[1, 0, 2][n % 3]`
- `sum(f(k) for k in range(1, n + 1) if test)`, and likewise `prod` and `largest` (which is at least 0)
- `nth((f(k) for k in count(start, stride) if test), index)`, with an index from 0
- `gcd`, `min`, `max` and LODA's other operations by name, and the functions in `definitions`, such as
  `binomial`, `factorial`, `abs`, `lcm`, `sqrtint`, `isprime`, `prime`, `sigma` and `digit_sum`
- earlier terms: `a(n-2)`, or any other such as `a(n // 2)`, with which memory ends before term 2,000

A program fails, as any in LODA does, once a number reaches 2^3840.

>>> print(formula("n*(n+1)/2", offset=1), end="")
#offset 1
<BLANKLINE>
mov $1,$0
mov $2,$0
add $2,1
mul $1,$2
div $1,2
mov $0,$1
>>> formula("zeta(n)") is None
True
"""

import ast
from collections.abc import Mapping, Sequence

from nextterm.loda.compiler import Compiler, Inexpressible, Operand, cell, pointed_at
from nextterm.loda.kernel.codes import LAST_CELL, Mode, Op
from nextterm.loda.program import MAX_INDEX, Program
from nextterm.loda.syntax import parse, to_text
from nextterm.long_integers import any_digits

# The index that is asked for, and the index of the term that is being computed
WANTED, CURRENT = cell(0), cell(1)


def _lag(index: ast.expr) -> int | None:
    match index:
        case ast.BinOp(ast.Name("n"), ast.Sub(), ast.Constant(int(lag))):
            return lag
    return None


def _earlier_index(node: ast.AST) -> ast.expr | None:
    match node:
        case ast.Call(ast.Name("a"), [index], []):
            return index
    return None


def _keeps_all_terms(program: Program) -> bool:
    return any(row.target_mode == Mode.INDIRECT for row in program.instructions())


class _Recurrence(Compiler):
    """Terms lie in a table from the cell `table` on: all of them, or a window of the last `given` and one more."""

    def __init__(self, given: int, offset: int, functions: Mapping[str, Program], table: int | None) -> None:
        super().__init__(CURRENT.value + 1, functions)
        self.given, self.offset, self.keeps_all = given, offset, table is not None
        self.table = self.take(given + 1).value if table is None else table
        self.names["n"] = CURRENT

    def at_hand(self, node: ast.expr) -> Operand | None:
        index = _earlier_index(node)
        lag = index and _lag(index)
        if isinstance(lag, int) and not self.keeps_all:
            if not 0 < lag <= self.given or self.names["n"] != CURRENT:
                raise Inexpressible("too few initial terms")
            return cell(self.table + self.given - lag)
        return super().at_hand(node)

    def call(self, target: Operand, name: str, arguments: Sequence[ast.expr]) -> None:
        if name != "a" or len(arguments) != 1:
            return super().call(target, name, arguments)
        self.compute(target, arguments[0])
        self.emit(Op.SUB, target, self.offset)
        self.look_up(target, self.table)

    def write(self, initial: Sequence[int], step: ast.expr, is_recursive: bool) -> None:
        for address, term in enumerate(initial, self.table):
            self.emit(Op.MOV, cell(address), term)
        first = self.offset + self.given
        if is_recursive:
            self._repeat(step, first)
        else:
            self.emit(Op.MOV, CURRENT, WANTED)
            self.emit(Op.MAX, CURRENT, first)
            self.compute(cell(self.table + self.given), step)
        self.emit(Op.SUB, WANTED, self.offset)
        if not self.keeps_all:
            self.emit(Op.MIN, WANTED, self.given)
        self.look_up(WANTED, self.table)

    def _repeat(self, step: ast.expr, first: int) -> None:
        left = self.take()
        self.emit(Op.MOV, CURRENT, first)
        self.emit(Op.MOV, left, WANTED)
        self.emit(Op.SUB, left, first - 1)
        with self.loop(left):
            if self.keeps_all:
                value, pointer = self.computed(step), self.take()
                self.emit(Op.MOV, pointer, CURRENT)
                self.emit(Op.ADD, pointer, self.table - self.offset)
                self.emit(Op.MOV, pointed_at(pointer), value)
            else:
                self.compute(cell(self.table + self.given), step)
            self.emit(Op.SUB, left, 1)
            # The pass that is undone repeats the last term: the next might be undefined or too large.
            onward = self.is_positive(left)
            self.emit(Op.ADD, CURRENT, onward)
            if not self.keeps_all:
                self.emit(Op.MUL, onward, self.given + 1)
                self.emit(Op.ROL, cell(self.table), onward)


def _compile(step: ast.expr, initial: Sequence[int], offset: int, functions: dict[str, Program]) -> Compiler:
    indices = [index for node in ast.walk(step) if (index := _earlier_index(node))]
    if not indices and not initial:
        compiler = Compiler(WANTED.value + 1, functions)
        compiler.names["n"] = WANTED
        compiler.emit(Op.MOV, WANTED, compiler.operand(step))
        return compiler

    def written(table: int | None) -> _Recurrence:
        recurrence = _Recurrence(len(initial), offset, functions, table)
        recurrence.write(initial, step, is_recursive=bool(indices))
        return recurrence

    if None not in map(_lag, indices):
        return written(None)
    if any(map(_keeps_all_terms, functions.values())):
        raise Inexpressible("two tables would grow into each other")
    # A table that grows must lie above all other cells, which a first attempt counts.
    recurrence = written(written(0).used)
    recurrence.used += len(initial) + 1
    return recurrence


@any_digits
def formula(
    expression: str, offset: int = 0, initial: Sequence[int] = (), functions: Mapping[str, str] | None = None
) -> str | None:
    """a(n) = `expression`, a closed form or a recurrence, after the `initial` terms from a(offset) on.

    `functions` names programs from this module, which the expression may call. So sums of a sequence are:

    >>> fibonacci = formula("a(n-1) + a(n-2)", initial=[0, 1])
    >>> sums = formula("sum(b(k) for k in range(n + 1))", functions={"b": fibonacci})
    """
    programs = {name: parse(text) for name, text in (functions or {}).items()}
    try:
        step = ast.parse(expression.replace("^", "**").strip(), mode="eval").body
        compiler = _compile(step, initial, offset, programs)
    except Inexpressible, SyntaxError, RecursionError, MemoryError:  # the last two: nested too deeply
        return None
    if compiler.used > LAST_CELL or abs(offset) > MAX_INDEX:
        return None
    return to_text(Program.of(compiler.rows, offset))


@any_digits
def interleaving(parts: Sequence[str], offset: int = 0) -> str | None:
    """Takes a term in turn from each of `parts`, programs from this module, from their own offsets on."""
    place, step = f"(n - {offset})", len(parts)
    calls = [f"part{i}(div({place}, {step}) + {parse(part).offset})" for i, part in enumerate(parts)]
    choice = " + ".join(f"(mod({place}, {step}) == {i} and {call})" for i, call in enumerate(calls))
    return formula(choice, offset, functions={f"part{i}": part for i, part in enumerate(parts)})


class _FromPython(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        is_xor = isinstance(node.op, ast.BitXor)
        return ast.Call(ast.Name("bitxor"), [node.left, node.right], []) if is_xor else node

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Name({"comb": "binomial", "isqrt": "sqrtint"}.get(node.attr, node.attr))


@any_digits
def from_python(expression: str) -> str:
    """A Python expression, where ^ is no power and functions come from `math`, as one for this module.

    >>> from_python("math.gcd(n ** 2, n ^ 5)")
    'gcd(n ** 2, bitxor(n, 5))'
    """
    return ast.unparse(_FromPython().visit(ast.parse(expression, mode="eval")))
