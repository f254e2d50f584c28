"""The steps that formulas are made of, and the spaces of formulas that are searched."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

import numpy as np

from nextterm.classics import OutOfReach, digits
from nextterm.formula.sequences import kernels
from nextterm.formula.sequences.nodes import Binomial, Concatenation, K, Term, Total
from nextterm.rules.arithmetic.expressions import Call, Expression, N, Number, apply, call
from nextterm.rules.arithmetic.functions import Function, in_base, named

TABLE_SIZE = 1 << 16
LISTED = 400  # arguments that are tabled of a function that takes no arrays
SYMMETRIC = frozenset({"+", "*", "gcd", "lcm", "max", "min", "xor", "bitand", "distance", "="})

_FAMILIAR = "prime sigma phi tau"
_KNOWN = (
    "primepi omega bigomega digit_sum reverse gpf lpf mu binary_weight isprime sqrtint next_prime rad sopfr"
)
_RARE = (
    "issquare previous_prime prime_gap digit_length digit_product digital_root first_digit largest_digit "
    "digit_square_sum sigma_2 aliquot_sum cototient psi carmichael_lambda liouville sopf derivative core "
    "largest_proper_divisor largest_exponent square_part_root unitary_sigma prime_shift valuation_2 odd_part "
    "even_part odd_divisor_count binary_length binary_zeros binary_reverse gray_code top_bit stern collatz "
    "composite nonprime semiprime squarefree triangular lower_wythoff upper_wythoff collatz_steps in_binary"
)
_FAST = "factorial fibonacci"
_RARE_FAST = "lucas catalan central_binomial partitions primorial bell double_factorial lcm_up_to pell"


@cache
def functions() -> dict[str, Function]:
    names = f"{_FAMILIAR} {_KNOWN} {_RARE} {_FAST} {_RARE_FAST}".split()
    return {name: named(name) for name in names} | {"ternary_sum": in_base(digits.digit_sum, 3)}


def function_tables() -> np.ndarray:
    """[function, argument], with NaN for what is unknown."""
    with np.errstate(all="ignore"):
        # With one argument too many, a function that takes arrays does not wait for the families' whole table.
        tables = np.array([each.over(np.arange(TABLE_SIZE + 1.0))[:-1] for each in functions().values()])
    for table, function in zip(tables, functions().values()):
        for argument in range(function.least, LISTED) if np.isnan(table[3]) else ():
            if abs(value := function.at(argument)) >= kernels.LARGEST:
                break
            table[argument] = value
    return tables


@dataclass(frozen=True)
class Step:
    """A leaf, a function, an operator, or an operator with a constant on one side.

    `prior` is how often it is expected, relative to the others, before any formula has been found.
    """

    prior: float
    sign: str = ""
    leaf: Expression | None = None
    left: int | None = None
    right: int | None = None

    @property
    def name(self) -> str:
        return self.leaf.write("text") if self.leaf else f"{self.left or ''}{self.sign}{self.right or ''}"

    @property
    def code(self) -> int:
        return -1 if self.leaf else (*kernels.SIGNS, *functions()).index(self.sign)

    @property
    def is_function(self) -> bool:
        return self.sign == "a" or self.sign in functions()

    def applied(self, left: Expression, right: Expression) -> Expression:
        if self.is_function:
            return Term(left) if self.sign == "a" else Call(functions()[self.sign], left)
        special = {"binomial": Binomial, "concat": Concatenation}.get(self.sign)
        return special(left, right) if special else apply(self.sign, left, right)


def _leaves(prior: float, *leaves: Expression) -> list[Step]:
    return [Step(prior, leaf=leaf) for leaf in leaves]


def _signs(prior: float, signs: str) -> list[Step]:
    return [Step(prior, sign) for sign in signs.split()]


def _with(prior: float, sign: str, lefts: Iterable[int] = (), rights: Iterable[int] = ()) -> list[Step]:
    return [Step(prior, sign, left=c) for c in lefts] + [Step(prior, sign, right=c) for c in rights]


def _usual(arithmetic: float = 1, growth: float = 1) -> list[Step]:
    """The common steps, with more or less weight on arithmetic functions and on what grows fast."""
    return [
        *_leaves(1, Number(1), Number(2)),
        *_leaves(0.25, Number(3), Number(10)),
        *_leaves(0.08, *map(Number, range(4, 10))),
        *_signs(5, "+ - *"),
        *_signs(2.5, "// %"),
        *_signs(1.5 * arithmetic, "gcd"),
        *_signs(0.3, "lcm max min xor bitand distance concat = <"),
        *_signs(growth, "^ binomial"),
        *_with(4, "+", rights=[1]),
        *_with(4, "-", rights=[1]),
        *_with(3, "*", lefts=[2]),
        *_with(2, "^", rights=[2]),
        *_with(0.8, "//", rights=[2]),
        *_with(0.6, "%", rights=[2]),
        *_with(growth, "^", lefts=[2]),
        *_with(growth / 4, "^", lefts=[3], rights=[3]),
        *_with(0.5, "*", lefts=[3]),
        *_signs(2 * arithmetic, _FAMILIAR),
        *_signs(0.6 * arithmetic, _KNOWN),
        *_signs(0.12 * arithmetic, f"{_RARE} ternary_sum"),
        *_signs(0.6 * growth, _FAST),
        *_signs(0.08 * growth, _RARE_FAST),
    ]


def _ballot(top: Expression, bottom: Expression) -> Expression:
    return Binomial(top, bottom) - Binomial(top, bottom - 1)


def _factors() -> list[Step]:
    """What the summands of binomial sums are products of."""
    tops = [
        N + K,
        N - K,
        2 * N,
        N + 1,
        N - 1,
        2 * K,
        2 * N - K,
        2 * N + K,
        N + 2 * K,
        3 * N,
        3 * K,
        N + K - 1,
    ]
    tops += [K, N + K + 1, 2 * N + 1, 2 * N - 2 * K, N * K, N**2, K**2, 4 * N, 3 * N - K, 3 * N + K]
    bottoms = [K, N - K, N, 2 * K, K + 1, 2 * K + 1, 3 * K, N - 2 * K]
    bases = [K, N, N - K, K + 1, N + 1, N + K, 2 * K + 1, N - K + 1, 2 * K]
    named_ones = ["factorial", "fibonacci", "catalan", "lucas", "bell", "partitions", "central_binomial"]
    return [
        *_leaves(16, Binomial(N, K)),
        *_leaves(0.1, Number(2), Number(3)),
        *_leaves(8, Number(-1) ** K, Number(-1) ** (N - K)),
        *_leaves(2, K, K + 1, N - K, 2 * K + 1, N - K + 1, N + K, N + 1),
        *_leaves(2, *(Number(base) ** power for base in (2, 3, 4) for power in (K, N - K))),
        *_leaves(0.5, *(Number(base) ** power for base in (5, 6, 8, 9) for power in (K, N - K))),
        *_leaves(1, *(Binomial(top, bottom) for top, bottom in product(tops, bottoms[:3]))),
        *_leaves(0.25, *(Binomial(top, bottom) for top, bottom in product([N, *tops], bottoms[3:]))),
        *_leaves(1, *(base**power for base, power in product(bases, (K, N, N - K)))),
        *_leaves(4, call("factorial", K), call("factorial", N - K)),
        *_leaves(1, *(call(name, index) for name in named_ones[1:] for index in (K, N - K))),
        *_leaves(0.5, *(call(name, K + 1) for name in [*named_ones, "prime", "sigma", "tau", "phi"])),
        *_leaves(0.5, Number(2) ** (K * (N - K)), Number(2) ** K**2, Number(2) ** Binomial(K, Number(2))),
        *_leaves(1, *(_ballot(top, bottom) for top, bottom in product([N, N + 1, *tops[:8]], bottoms[:2]))),
        *_leaves(1, Binomial(N, K) * Binomial(N + 1, K) / (K + 1), Binomial(3 * K, K) / (2 * K + 1)),
        *_signs(100, "*"),
        *_with(4, "^", rights=[2]),
        *_with(1, "^", rights=[3]),
    ]


@dataclass(frozen=True, eq=False)
class Space:
    """The `size` likeliest formulas in some steps, told apart by their values at the indices of `window`.

    With `total`, a formula is the body of that sum. With `is_table`, the window holds rows of a triangle.
    A space without a window reads a row's own terms, and is evaluated anew for each row. One that
    `needs_growth` is not searched for a row whose terms stay small.
    """

    name: str
    steps: list[Step]
    size: int
    window: range = range(0)
    total: Total | None = None
    is_table: bool = False
    needs_growth: bool = False

    @cached_property
    def codes(self) -> np.ndarray:
        return np.array([step.code for step in self.steps])

    def points(self) -> list[list[tuple[int, int]]]:
        """For each term in the window, the pairs (n, k) whose values add up to it."""
        if self.is_table:
            return [[(n, k)] for n in self.window for k in range(n + 1)]
        return [[(n, k) for k in (self.total.indices(n) if self.total else [0])] for n in self.window]


LAST, SECOND_LAST = Term(N - 1), Term(N - 2)


@cache
def spaces() -> dict[str, Space]:
    """The first step of each is the leaf n."""
    cell = [*_leaves(6, N, K, N - K, N + 1, K + 1, N - K + 1), *_leaves(1, N + K, N + 2, K + 2, N - K + 2)]
    parts = [
        *_leaves(10, N),
        *_leaves(20, K),
        *_leaves(6, N - K),
        *_leaves(3, N // K, N % K, 2 * N - K, N - K + 1),
    ]
    powers = [*_leaves(12, N), *_leaves(20, K), *_leaves(8, N - K), *_leaves(5, Binomial(N, K))]
    divisor = [*_leaves(6, N), *_leaves(20, K), *_leaves(12, N // K)]
    earlier = [*_leaves(12, N), *_leaves(20, LAST), *_leaves(8, SECOND_LAST)]
    earlier += [*_leaves(4, N - LAST, N - SECOND_LAST), *_signs(8, "a")]
    sought = [*_leaves(14, N), *_leaves(24, K), *_leaves(8, LAST)]
    over_divisors = Total(K, 1, N, over_divisors=True)
    found = [
        Space("arithmetic", [*_leaves(40, N), *_usual()], 1_600_000, range(8, 32)),
        Space("growth", [*_leaves(40, N), *_usual(0.4, 5)], 1_000_000, range(3, 11)),
        Space("steep", [*_leaves(40, N), *_usual(0.4, 8)], 400_000, range(2, 8)),
        Space("table", [*cell, *_usual(0.4, 3)], 300_000, range(3, 8), is_table=True),
        Space("divisor_sum", [*divisor, *_usual()], 200_000, range(8, 25), over_divisors),
        Space(
            "divisor_powers",
            [*divisor, *_usual(0.3, 6)],
            300_000,
            range(3, 11),
            over_divisors,
            needs_growth=True,
        ),
        Space("sum", [*parts, *_usual()], 800_000, range(7, 18), Total(K, 1, N)),
        Space(
            "power_sum", [*powers, *_usual(0.3, 8)], 800_000, range(2, 8), Total(K, 0, N), needs_growth=True
        ),
        Space(
            "binomial_sum",
            [*_leaves(1, N), *_factors()],
            1_000_000,
            range(2, 9),
            Total(K, 0, N),
            needs_growth=True,
        ),
        Space("recurrence", [*earlier, *_usual()], 6_500),
        Space("least", [*sought, *_usual()], 6_500),
    ]
    return {space.name: space for space in found}


def as_float(expression: Expression, n: int) -> float:
    try:
        value = expression.at(n)
    except OutOfReach:
        return np.nan
    return float(value) if abs(value) < kernels.LARGEST else np.nan
