"""The formulas that were found: checked as Python computes them, merged, and put in order."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np

from nextterm.core import InputError, Number
from nextterm.formula import operations as ops
from nextterm.formula.arrays import over_arrays
from nextterm.formula.constants import weighted_sums
from nextterm.formula.exact import exact_value
from nextterm.formula.examples import Examples, Rounding
from nextterm.formula.expression import (
    Expression,
    Node,
    bits,
    is_constant,
    node,
    parts,
    size,
    steps,
    value_at,
    values_over,
    write,
)
from nextterm.formula.frames import framed, inner_bounds
from nextterm.formula.screening import Lead
from nextterm.formula.simplify import simplify
from nextterm.long_integers import any_digits

SUPPORT_BITS = 8.0  # what the outputs must hold beyond the formula's cost
RIVAL_BITS = 8.0  # a formula that costs this much more than the simplest is no rival to it
SIMPLIFYING_BITS = 8.0  # the most that simplifying is expected to save
FEWEST_EXAMPLES, CHECKED_EXACTLY = 3, 200


@dataclass(frozen=True)
class Formula:
    """Call it for its value, which is None where it is undefined. `error` is the root mean square.

    If it is `exact`, integers and fractions give an exact value. Arrays and Series give their like.
    """

    formula: str
    exact: bool
    error: float
    warning: str | None
    variables: tuple[str, ...]
    expression: Expression = field(repr=False)
    needs_floats: bool = field(default=True, repr=False)  # to fit the examples
    between_integers: Expression | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return self.formula

    def _at(self, *arguments: Any) -> Number | float | None:
        point = [x.item() if isinstance(x, np.generic) else x for x in arguments]
        point = [Fraction(x) if isinstance(x, Decimal) and x.is_finite() else x for x in point]
        is_between = any(isinstance(x, float | Fraction) and x % 1 for x in point)
        expression = (is_between and self.between_integers) or self.expression
        if not self.needs_floats and all(isinstance(x, int | Fraction) for x in point):
            return exact_value(expression, point)
        return value_at(expression, [float(x) if isinstance(x, Fraction) else x for x in point])

    @any_digits
    def __call__(self, *arguments: Any) -> Any:
        if len(arguments) != len(self.variables):
            raise InputError(f"the formula takes {len(self.variables)} arguments, not {len(arguments)}")
        return over_arrays(self._at, arguments) if any(map(np.ndim, arguments)) else self._at(*arguments)

    @property
    def steps(self) -> list[str]:
        return steps(self.expression)


class Findings:
    def __init__(
        self, examples: Examples, operations: list[ops.Operation], max_size: int, margin: float
    ) -> None:
        self.examples, self.operations, self.max_size, self.margin = examples, operations, max_size, margin
        self.least_bits = math.inf
        self.roundings_sought = len(examples.roundings)
        self._probes = examples.probes()
        self._fitting: dict[tuple[object, ...], tuple[float, Expression]] = {}  # by values on the probes
        self._tried: set[object] = set()
        self._closest: tuple[float, Expression] = (math.inf, 0)

    def is_supported(self, cost: float) -> bool:
        return (
            len(self.examples.points) >= FEWEST_EXAMPLES and cost + SUPPORT_BITS <= self.examples.information
        )

    def _is_allowed(self, part: Expression) -> bool:
        """A constant may be written in any way, and so may a sum with one or a multiple of one."""
        if not isinstance(part, Node) or part.operation in self.operations or is_constant(part):
            return True
        last = part.arguments[-1]
        if part.operation is ops.POW and isinstance(last, int):
            return ops.MUL in self.operations or (last == 2 and ops.SQUARE in self.operations)
        kin = {ops.SUB: ops.ADD, ops.DIV: ops.MUL, ops.FLOORDIV: ops.DIV}.get(part.operation)
        return kin in self.operations and is_constant(last)

    def _forms(self, expression: Expression) -> list[Expression]:
        """The ways to write it within the limits, the best first."""
        forms = [simplify(expression), expression]
        return [
            form for form in forms if size(form) <= self.max_size and all(map(self._is_allowed, parts(form)))
        ]

    def _signature(self, expression: Expression) -> tuple[object, ...]:
        values = (value_at(expression, point) for point in self._probes)
        return tuple(
            value if value is None or abs(value) > 1e300 else f"{value + 0.0:.9g}" for value in values
        )

    def _in_whole_numbers(self, expression: Expression) -> Expression:
        """A division that is floored or always comes out even is written with //, which is exact at any size."""
        match expression:
            case Node(ops.DIV, operands) | Node(ops.FLOOR, (Node(ops.DIV, operands),)):
                floored = node(ops.FLOORDIV, *operands)
                is_exact = isinstance(value_at(floored, self.examples.points[0]), int)
                if is_exact and self._signature(floored) == self._signature(expression):
                    return floored if self.examples.fits(floored) else expression
        return expression

    def offer(self, expression: Expression, rounding: Rounding) -> bool:
        """Keeps the expression if it fits under this rounding and is a rival to the simplest."""
        for form in self._forms(expression):
            cost = bits(rounding.applied(form))
            # A formula that is far longer than the outputs only writes them down in another way.
            if cost > min(self.least_bits + self.margin, 2 * self.examples.information + 3 * RIVAL_BITS):
                return False
            form = self._in_whole_numbers(rounding.applied(form))
            if size(form) <= self.max_size and self.examples.fits(form):
                self.least_bits = min(self.least_bits, cost)
                if not rounding.operation and self.is_supported(cost) and self.margin < math.inf:
                    # The outputs were not rounded, so constants that fit only when rounded are accidents.
                    self.roundings_sought = 1
                signature = self._signature(form)
                if signature not in self._fitting or cost < self._fitting[signature][0]:
                    self._fitting[signature] = (cost, form)
                return True
        return False

    def offer_as_it_is(self, expression: Expression) -> None:
        values = values_over(expression, self.examples.columns)
        for rounding in self.examples.roundings:
            if ((rounding.low <= values) & (values <= rounding.high)).all() and self.offer(
                expression, rounding
            ):
                return

    def follow(self, lead: Lead) -> None:
        """Solves for the lead's constants under each rounding, unless it fits without one."""
        outline = sum(map(bits, lead.terms)) + bits(framed(lead.frame, 0)) - 1
        # Some terms of a long lead may get the weight zero, so it is given up only for a supported formula.
        is_telling = len(lead.terms) == 1 or self.is_supported(self.least_bits)
        most = self.least_bits + self.margin
        if self.is_supported(most):
            most = self.least_bits  # a longer formula would not fit by chance, so it would be the same one
        if lead in self._tried or (is_telling and outline > most):
            return
        self._tried.add(lead)
        columns, terms = self.examples.columns, (1, *lead.terms)
        basis = np.array([values_over(term, columns) for term in terms])
        logs = bool(lead.frame) and lead.frame[-1][0].operation is ops.EXP
        for rounding in self.examples.roundings[: self.roundings_sought]:
            bounds = inner_bounds(lead.frame, rounding.low, rounding.high, columns)
            around = bits(rounding.applied(framed(lead.frame, 0)))
            # Under an exponential, simplifying can take nearly all of a sum away.
            saved = (3 if logs else 1) * SIMPLIFYING_BITS
            sums = weighted_sums(terms, basis, *bounds, logs, most + saved - around)
            best = sorted((framed(lead.frame, each) for each in sums), key=lambda each: bits(simplify(each)))
            if any(self.offer(each, rounding) for each in best[:4]) and not rounding.operation:
                return

    def approximate(self, expression: Expression) -> None:
        """Keeps the best a*expression + b in case nothing fits, if its error is worth its bits."""
        values, targets = values_over(expression, self.examples.columns), self.examples.targets
        if not (abs(values) < 1e150).all():
            return
        slope = np.nan_to_num(np.mean((values - values.mean()) * targets) / values.var(), posinf=0, neginf=0)
        for digits in (2, 4, 8):
            a = float(f"{slope:.{digits}g}")
            b = float(f"{np.mean(targets - a * values):.{digits}g}")
            for form in (
                self._forms(node(ops.ADD, node(ops.MUL, a, expression), b))[:1] + self._forms(expression)[:1]
            ):
                error = np.sqrt(np.mean((values_over(form, self.examples.columns) - targets) ** 2))
                cost = bits(form) + len(targets) * np.log2(error + 1e-300)
                if cost < self._closest[0] and math.isfinite(self.examples.error(form)):
                    self._closest = (cost, form)

    def _needs_floats(self, expression: Expression) -> bool:
        """Such as floor(log(x)/log(10)), which is 2 at 1000 in floats alone."""
        points = (
            tuple(map(int, point))
            for point in self.examples.points[:CHECKED_EXACTLY]
            if all(isinstance(x, int) for x in point)
        )
        for point in points:
            exact, near = exact_value(expression, point), value_at(expression, point)
            if exact is None or near is None or not math.isclose(exact, near, abs_tol=1e-9):
                return True
        return False

    def _without_floor(self, expression: Expression) -> Expression | None:
        """Where // stands for a division that comes out even, it must not round between the integers."""
        match expression:
            case Node(ops.FLOORDIV, operands) if self.examples.fits(divided := node(ops.DIV, *operands)):
                return divided
        return None

    def formulas(self) -> list[Formula]:
        names = tuple(variable.name for variable in self.examples.variables)
        fitting = sorted(self._fitting.values(), key=lambda each: (each[0], write(each[1])))
        if not fitting:
            closest = self._closest[1]
            return [Formula(write(closest), False, self.examples.error(closest), None, names, closest)]
        count = len(self.examples.points)
        doubt = f"{count} example{'s are' if count > 1 else ' is'} too few to support this formula; give more"
        return [
            Formula(
                write(each),
                True,
                0.0,
                None if self.is_supported(cost) else doubt,
                names,
                each,
                self._needs_floats(each),
                self._without_floor(each),
            )
            for cost, each in fitting
            if cost <= fitting[0][0] + self.margin
        ]
