"""Two simple functions of one index in turn, as in 1^2, 2^3, 3^2, 4^3.

Neither half need be long enough to show its rule alone: that they share the index is the evidence.
"""

from collections.abc import Iterator
from functools import cache
from math import log2
from typing import NamedTuple

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic.expressions import Expression, N, Number, call
from nextterm.rules.arithmetic.formulas import Formula, values_of
from nextterm.rules.derived import Sections
from nextterm.rules.evidence import bits, information, propose

ORDER = 41

FEWEST_TERMS, MOST_TERMS = 5, 12  # longer halves are found as sections
STARTS = 13
SEARCH = 4.0


def _functions(n: Expression) -> list[Expression]:
    """The best known first."""
    return [
        *(n, n**2, n**3, Number(2) ** n, 2 * n, Number(3) ** n, n**4, 3 * n),
        *(call("factorial", n), n**n, call("prime", n), n**5, call("triangular", n)),
    ]


class _Half(NamedTuple):
    formula: Expression
    values: Terms
    cost: float


@cache
def _halves(start: int) -> list[_Half]:
    return [
        _Half(formula, tuple(values_of(formula, range(MOST_TERMS // 2))), 1 + log2(rank))
        for rank, formula in enumerate(_functions(2 * N + start), 1)
    ]


def _half(terms: Terms, start: int) -> _Half | None:
    return next((half for half in _halves(start) if half.values[: len(terms)] == terms), None)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    for start in range(STARTS) if FEWEST_TERMS <= len(terms) <= MOST_TERMS else ():
        even = _half(terms[::2], start)
        if even and (odd := _half(terms[1::2], start + 1)) and even.cost != odd.cost:
            parts = Formula(even.formula, 0, len(terms[::2])), Formula(odd.formula, 0, len(terms[1::2]))
            size = SEARCH + even.cost + odd.cost + bits(start) - 1
            rule, score = Sections(len(terms), parts), information(terms) - size
            yield from propose(rule, "section", score, spare=len(terms) - 2, size=size, depth=1, step=2)
