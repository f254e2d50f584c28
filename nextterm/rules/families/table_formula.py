"""Triangles and arrays whose T(n,k) is one operation on two of n, k, n-k and n+k, up to an affine map."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice, product
from math import comb, gcd, lcm, perm
from operator import and_, floordiv, mod, mul, or_, xor
from typing import NamedTuple

from nextterm.core import Candidate, Effort, Language, Terms
from nextterm.rules import notation, programs
from nextterm.rules.evidence import bits, information, propose
from nextterm.rules.tables.layout import TriangleRule, first_column
from nextterm.transforms import normal_form
from nextterm.triangles import Triangle

ORDER = 14

KEY_TERMS = 15
SEARCH = 12.0


class Operation(NamedTuple):
    """In the texts, x and y stand for the arguments, and X and Y for the same in brackets."""

    value: Callable[[int, int], int]
    text: str
    python: str
    pari: str

    @property
    def loda(self) -> str:
        # LODA's writer takes its functions from PARI and its operators from Python.
        return self.pari.replace("\\", "//").replace("Y!", "factorial(y)")


OPERATIONS = (
    Operation(lambda x, y: x, "X", "X", "X"),
    Operation(mul, "X*Y", "X*Y", "X*Y"),
    Operation(comb, "binomial(x,y)", "comb(x, y)", "binomial(x, y)"),
    Operation(pow, "X^Y", "X**Y", "X^Y"),
    Operation(perm, "Y!*binomial(x,y)", "perm(x, y)", "Y!*binomial(x, y)"),
    Operation(floordiv, "floor(X/Y)", "(X//Y)", "(X\\Y)"),
    Operation(mod, "(X mod Y)", "(X%Y)", "(X%Y)"),
    Operation(gcd, "gcd(x,y)", "gcd(x, y)", "gcd(x, y)"),
    Operation(lcm, "lcm(x,y)", "lcm(x, y)", "lcm(x, y)"),
    Operation(min, "min(x,y)", "min(x, y)", "min(x, y)"),
    Operation(max, "max(x,y)", "max(x, y)", "max(x, y)"),
    Operation(xor, "(X XOR Y)", "(X^Y)", "bitxor(x, y)"),
    Operation(and_, "(X AND Y)", "(X&Y)", "bitand(x, y)"),
    Operation(or_, "(X OR Y)", "(X|Y)", "bitor(x, y)"),
    Operation(lambda x, y: abs(x - y), "abs(X-Y)", "abs(X-Y)", "abs(X-Y)"),
    Operation(lambda x, y: -(-x // y), "ceiling(X/Y)", "(-(-X//Y))", "ceil(X/Y)"),
    Operation(lambda x, y: x // gcd(x, y), "numerator(X/Y)", "(X//gcd(x, y))", "(X/gcd(x, y))"),
    Operation(lambda x, y: 0 ** (x % y), "[Y divides X]", "int(X%Y == 0)", "(X%Y == 0)"),
    Operation(lambda x, y: comb(x, y) ** 2, "binomial(x,y)^2", "comb(x, y)**2", "binomial(x, y)^2"),
    Operation(lambda x, y: comb(x, y) % 2, "(binomial(x,y) mod 2)", "(comb(x, y)%2)", "(binomial(x, y)%2)"),
)


class Argument(NamedTuple):
    """rows*n + columns*k + shift, with n and k counted from 0."""

    rows: int
    columns: int
    shift: int

    def at(self, n: int, k: int) -> int:
        return self.rows * n + self.columns * k + self.shift

    def text(self, row_offset: int, column_offset: int) -> str:
        shift = self.at(-row_offset, -column_offset)
        return notation.combination([(self.rows, "n"), (self.columns, "k"), (shift, "")], space="")


ARGUMENTS = [Argument(*way, shift) for shift in (0, 1, 2) for way in ((1, 0), (0, 1), (1, -1), (1, 1))]


class Formula(NamedTuple):
    operation: Operation
    x: Argument
    y: Argument

    def values(self, cells: Iterator[tuple[int, int]]) -> Iterator[int]:
        return (self.operation.value(self.x.at(n, k), self.y.at(n, k)) for n, k in cells)


@cache
def _index() -> dict[Terms, list[Formula]]:
    cells = list(islice(Triangle.read(()).positions_ahead(), KEY_TERMS))
    arguments = {argument: [argument.at(*cell) for cell in cells] for argument in ARGUMENTS}
    index: dict[Terms, list[Formula]] = {}
    for operation, x, y in product(OPERATIONS, ARGUMENTS, ARGUMENTS):
        try:
            values = tuple(map(operation.value, arguments[x], arguments[y]))
        except ZeroDivisionError:
            continue
        # A function of the row alone, or of the column alone, is no table.
        if x[:2] != y[:2] and len(set(values)) > 1:
            index.setdefault(normal_form(values)[0], []).append(Formula(operation, x, y))
    return index


@dataclass(frozen=True)
class TableFormula(TriangleRule):
    formula: Formula
    scale: int
    shift: int

    def extend(self, count: int) -> list[int]:
        values = self.formula.values(islice(self.triangle.positions_ahead(), count))
        return [self.scale * value + self.shift for value in values]

    def _written(self, template: str, row_offset: int, column_offset: int) -> str:
        x, y = (argument.text(row_offset, column_offset) for argument in self.formula[1:])
        slots = {"x": x, "y": y, "X": notation.bracketed(x), "Y": notation.bracketed(y)}
        return notation.combination([(self.scale, notation.filled(template, slots)), (self.shift, "")])

    def describe(self, offset: int = 0) -> str:
        column = first_column(offset)
        formula = self._written(self.formula.operation.text, offset, column)
        formula = re.sub(r"^\(([^()]*)\)$", r"\1", formula)
        return f"Triangle: T(n,k) = {formula} for {column} <= k <= {notation.shifted('n', column - offset)}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        operation = self.formula.operation
        template = {"python": operation.python, "pari": operation.pari, "loda": operation.loda}[language]
        formula = self._written(template, 0, 0)
        return programs.table_program(language, formula, offset)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if len(terms) < KEY_TERMS or max(map(abs, terms[:KEY_TERMS])).bit_length() > 64:
        return
    key, affine = normal_form(terms[:KEY_TERMS])
    fitting = []
    for formula in _index().get(key, ()):
        values = tuple(formula.values(islice(Triangle.read(()).positions_ahead(), len(terms))))
        scale, rest = divmod(affine.scale, normal_form(values[:KEY_TERMS])[1].scale)
        shift = terms[0] - scale * values[0]
        if not rest and all(term == scale * value + shift for term, value in zip(terms, values)):
            fitting.append(TableFormula(Triangle.read(terms), formula, scale, shift))
    for rule in sorted(fitting, key=lambda rule: bits(rule.scale - 1, rule.shift))[:1]:
        size = SEARCH + bits(rule.scale - 1, rule.shift)
        yield from propose(rule, "table_formula", information(terms) - size, spare=len(terms) - 2, size=size)
