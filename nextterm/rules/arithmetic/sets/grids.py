"""Families of conditions with small coefficients: primality of forms, divisibility and order."""

from collections.abc import Iterator
from functools import cache

from nextterm.rules.arithmetic.expressions import Expression, N, Number, apply, call
from nextterm.rules.arithmetic.sets.features import Selection
from nextterm.rules.arithmetic.sets.screens import Axis, Constants, Grid


def _either_sign(limit: int) -> list[int]:
    return [0, *(sign * number for number in range(1, limit + 1) for sign in (1, -1))]


def _prime(value: Expression) -> Expression:
    return call("isprime", value)


def _polynomials() -> Iterator[Expression]:
    yield from (N**power for power in (3, 4, 5, 6, 8))
    yield from (N**power + sign * N for power in (3, 4, 5) for sign in (1, -1))
    yield from (N**power + sign * N**2 for power in (3, 4) for sign in (1, -1))
    yield from (N**power + (N + 1) ** power for power in (3, 4))
    yield from (N**3 + N**2 + N, N**4 + N**3 + N**2 + N, N**4 - N**3 + N**2 - N, N * (N + 1) / 2)


@cache
def polynomial_grids() -> list[Grid]:
    """These need no table of functions, so they serve for numbers of any size."""
    slopes = Constants(range(1, 37), (42, 48, 50, 60, 64, 90, 100, 120, 210, 1000))
    small = Constants(range(1, 11))
    return [
        Grid(lambda a, b: _prime(a * N + b), (slopes, Constants(_either_sign(64), (99, 100, 210)))),
        Grid(lambda a, b: _prime((N + b) / a), (Constants(range(2, 25)), Constants(_either_sign(16)))),
        Grid(
            lambda a, b, c: _prime(a * N**2 + b * N + c),
            (Constants(range(1, 7)), Constants(_either_sign(7)), Constants(_either_sign(23), (41,))),
        ),
        Grid(
            lambda a, power, c: _prime(a * power + c),
            (small, Axis([N**2, *_polynomials()]), Constants(_either_sign(10))),
        ),
        Grid(lambda power, c: _prime((power + c) / 2), (Axis([N**2, N**3, N**4]), Constants((1, -3, 3, -5)))),
    ]


@cache
def exponential_grid() -> Grid:
    powers = Axis([Number(base) ** N for base in range(2, 13)])
    return Grid(
        lambda a, power, c: _prime(a * power + c),
        (Constants(range(1, 22)), powers, Constants(_either_sign(15))),
    )


@cache
def function_grids() -> list[Grid]:
    """These read the table of functions."""
    names = (
        "prime primepi sigma phi reverse digit_sum next_prime aliquot_sum tau bigomega omega sopf sopfr gpf "
        "digit_product binary_weight previous_prime digit_square_sum"
    )
    of_n = [N, *map(call, names.split())]
    of_neighbours = [
        call(name, N + step)
        for name in ("sigma", "phi", "tau", "gpf", "bigomega", "prime")
        for step in (1, -1)
    ]
    others = [
        call(name)
        for name in ["lpf", "rad", "psi", "derivative", "carmichael_lambda", "cototient", "binary_reverse"]
    ]
    nested = [call(outer, call(inner)) for outer in ("sigma", "phi", "tau") for inner in ("sigma", "phi")]
    basic = Selection(of_n)
    wide = Selection([*of_n, N + 1, N - 1, 2 * N, 3 * N, N**2, *of_neighbours, *others, *nested])
    nearby = Constants(_either_sign(2))
    return [
        Grid(
            lambda left, b, right, c: _prime(left + b * right + c),
            (basic, Constants((1, -1, 2, -2)), basic, nearby),
        ),
        Grid(lambda left, right, c: _prime(left * right + c), (basic, basic, Constants((1, -1, 2, -2)))),
        Grid(
            lambda a, value, c: _prime(a * value + c),
            (Constants(range(1, 7)), basic, Constants(_either_sign(12))),
        ),
        Grid(lambda left, right: apply("divides", left, right), (Constants(range(3, 13)), wide)),
        Grid(lambda left, right: apply("divides", left, right), (wide, wide)),
        Grid(lambda left, right: apply("<", left, right), (wide, wide)),
        Grid(
            lambda left, a, right, c: apply("=", left, a * right + c),
            (wide, Constants((1, 2, 3)), wide, Constants((0, 1, 2))),
        ),
    ]
