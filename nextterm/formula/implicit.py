"""Outputs that solve a short equation, such as x*r**2 + y*r + z = 0 for r: quotients and roots of quadratics."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import reduce
from itertools import combinations
from math import comb, lcm

import numpy as np

from nextterm.formula.examples import Examples
from nextterm.formula.expression import Expression, node, values_over
from nextterm.formula.operations import ADD, DIV, MUL, NEG, SQRT, SQUARE, SUB
from nextterm.formula.screening import monomials

MOST_SUBSETS = 30_000
EQUATIONS_TRIED = 4
LARGEST_DENOMINATOR = 16
TOLERANCE = 1e-2  # loose, since the outputs may be rounded; each solution is checked

Summand = tuple[int, Expression]  # a power of the output, and its factor


def _roots(summands: Sequence[Summand], weights: Sequence[int]) -> Iterator[Expression]:
    def coefficient(power: int) -> Expression:
        parts: list[Expression] = [
            node(MUL, weight, factor) for (own, factor), weight in zip(summands, weights) if own == power
        ]
        return reduce(lambda left, right: node(ADD, left, right), parts or [0])

    c, b, a = map(coefficient, range(3))
    if a == 0:
        yield node(DIV, node(NEG, c), b)
        return
    root = node(SQRT, node(SUB, node(SQUARE, b), node(MUL, 4, node(MUL, a, c))))
    yield from (node(DIV, node(sign, node(NEG, b), root), node(MUL, 2, a)) for sign in (ADD, SUB))


def solved_equations(examples: Examples) -> Iterator[list[Expression]]:
    """For equations of three, four and five summands, the solutions of those that hold best."""
    columns, outputs = examples.columns[:, examples.screened], examples.targets[examples.screened]
    factors = [1, *monomials(examples.variables, 1), *monomials(examples.variables, 2)]
    for count in range(3, min(5, len(outputs) - 3) + 1):
        summands = [(power, factor) for factor in factors for power in range(3)]
        while comb(len(summands), count) > MOST_SUBSETS:
            summands.pop()
        values = np.array([values_over(factor, columns) * outputs**power for power, factor in summands])
        values /= np.linalg.norm(values[: 3 * (1 + len(columns))], axis=0)
        lengths = np.linalg.norm(values, axis=1)
        if not np.isfinite(units := values / lengths[:, None]).all():
            return
        subsets = np.array(list(combinations(range(len(summands)), count)))
        subsets = subsets[np.ptp(subsets % 3, axis=1) > 0]
        squares, vectors = np.linalg.eigh((units @ units.T)[subsets[:, :, None], subsets[:, None, :]])
        best = [at for at in np.argsort(squares[:, 0])[:EQUATIONS_TRIED] if squares[at, 0] < TOLERANCE**2]
        for at in best:
            weights = vectors[at, :, 0] / lengths[subsets[at]]
            shares = (weights / weights[abs(weights).argmax()]).tolist()
            ratios = [Fraction(share).limit_denominator(LARGEST_DENOMINATOR) for share in shares]
            common = lcm(*(ratio.denominator for ratio in ratios))
            yield [*_roots([summands[each] for each in subsets[at]], [int(r * common) for r in ratios])]
