"""The rule that a sequence expands a real number."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from textwrap import indent

from flint import ctx

from nextterm.core import Language, Rule, Terms
from nextterm.rules.arithmetic.reals.expansions import Digits, Engel, Expansion, Interval, precision
from nextterm.rules.arithmetic.reals.programs import SURD_BITS, decimal_program, floor_of_multiple, in_python
from nextterm.rules.arithmetic.reals.relations import GUARD_BITS, Equation
from nextterm.rules.notation import shifted
from nextterm.rules.programs import loda_program

MOST_BITS = 40_000
BRACKET_BITS = 40

PYTHON_EXPANSION = """\
@cache
def constant(digits):
    with localcontext(prec=digits):
        return Fraction({root})


def a(n):
    x = constant(1 << ({digits}).bit_length())
{term}"""


@dataclass(frozen=True)
class ExpandedRoot(Rule):
    equation: Equation
    expansion: Expansion
    terms: Terms

    def extend(self, count: int) -> list[int]:
        """Nothing unless the root also gives the terms. The precision doubles until there are enough."""
        interval = self.expansion.interval(self.terms)
        given, found = len(self.terms), []
        accuracy = int(precision(interval) * (1 + count / given)) + GUARD_BITS
        for _ in range(4):
            accuracy = min(accuracy, MOST_BITS)
            root = self.equation.root(sum(interval, Fraction(0)) / 2, accuracy)
            if root is None:
                break
            with ctx.workprec(accuracy + GUARD_BITS):
                found = self.expansion.expand(root, given + count)
            if tuple(found[:given]) != self.terms[: len(found)]:
                return []
            if len(found) == given + count or accuracy == MOST_BITS:
                break
            accuracy *= 2
        return found[given:]

    def describe(self, offset: int = 0) -> str:
        near = float(self.expansion.interval(self.terms)[0])
        number = self.equation.closed_form() or f"the root x = {near:.6g}... of {self.equation.left_side} = 0"
        return f"a(n) lists {self.expansion.title()} of {number}"

    def _bracket(self) -> Interval:
        """Short bounds, between which the equation has no other root."""
        intervals = [
            self.expansion.interval(self.terms[:length])
            for length in range(3, len(self.terms[:60]) + 1)
            if self.terms[length - 1] > 1 or not isinstance(self.expansion, Engel)
        ]
        return next((each for each in intervals if precision(each) > BRACKET_BITS), intervals[-1])

    def _in_loda(self, position: str, offset: int) -> str | None:
        root = self.equation.root(self._bracket()[0], SURD_BITS + GUARD_BITS)
        if root is None or not isinstance(self.expansion, Digits):
            return None
        base = self.expansion.base
        with ctx.workprec(2 * SURD_BITS):
            scaled = root * base ** max(0, -self.expansion.point) / base ** max(0, self.expansion.point)
        whole = floor_of_multiple(scaled, f"{base}^({position})")
        return whole and loda_program(f"{whole} % {base}", offset)

    def code(self, language: Language, offset: int = 0) -> str | None:
        position, closed_form = shifted("n", -offset), self.equation.closed_form()
        if language == "loda":
            return self._in_loda(position, offset)
        low, high = sorted(self._bracket())
        digits = f"100 + ({position})*({position if isinstance(self.expansion, Engel) else 3})"
        if language == "pari":
            root = closed_form or f"solve(x={low}, {high}, {self.equation.left_side})"
            return f"a(n) = localprec({digits}); my(x={root}); {self.expansion.pari(position)};\n"
        root = in_python(closed_form or f"solve(lambda x: {self.equation.left_side}, {low}, {high})")
        term = indent(self.expansion.python(position), "    ")
        return decimal_program(PYTHON_EXPANSION.format(root=root, digits=digits, term=term), Fraction, cache)
