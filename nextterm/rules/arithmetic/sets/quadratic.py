"""Conditions from algebraic number theory: quadratic forms, power residues, sums of powers."""

from collections.abc import Iterator
from functools import cache
from itertools import product

import numpy as np
from flint import fmpz

from nextterm.classics.primitives import factor, primes_through
from nextterm.rules.arithmetic import properties
from nextterm.rules.arithmetic.expressions import Call, Expression, N, Not, apply
from nextterm.rules.arithmetic.functions import with_parameters
from nextterm.rules.arithmetic.sets.screens import Sample, Screen
from nextterm.rules.arithmetic.stored import stored

TABLED = 1 << 12  # numbers below this are in the tables of this module
_DISCRIMINANTS = np.array([sign * d for d in range(3, 12_000) for sign in (-1, 1) if sign * d % 4 < 2])
_RADICANDS = np.array([sign * c for c in range(2, 101) for sign in (1, -1)])
MOST_DISCRIMINANTS = 24


def _represents(a: int, b: int, c: int) -> Expression:
    return Call(with_parameters(properties.form_represents, a, b, c, array_reach=1 << 22, reach=1 << 26), N)


def _reduced_form(p: int, discriminant: int) -> tuple[int, int, int]:
    """The one reduced form of this discriminant, up to the sign of b, that represents the odd prime."""
    b = int(fmpz(discriminant % p).sqrtmod(p)) if discriminant % p else 0
    a, b = p, b if b % 2 == discriminant % 2 else p - b
    while True:
        b = (b + a) % (2 * a) - a
        c = (b * b - discriminant) // (4 * a)
        if a <= c:
            return a, abs(b), c
        a, b = c, -b


def splitting_conditions(primes: list[int]) -> Iterator[Expression]:
    """Conditions on how the odd primes split in a quadratic field."""
    split, inert = _DISCRIMINANTS, _DISCRIMINANTS[:400]
    for p in primes[:20]:
        symbols = np.full(p, -1)
        symbols[np.arange(p) ** 2 % p], symbols[0] = 1, 0
        split, inert = split[symbols[split % p] >= 0], inert[symbols[inert % p] <= 0]
    split = split[np.sqrt(abs(split)) % 1 + (split < 0) > 0]
    for d, sign in [*((int(d), ">=") for d in split[:2]), *((int(d), "<=") for d in inert[:3])]:
        symbol = Call(with_parameters(properties.kronecker, d, least=1), N)
        yield apply(sign, symbol, 0)
    forms = []
    for discriminant in split[split < 0][:MOST_DISCRIMINANTS].tolist():
        # Only the first primes chose the discriminant, and a later one may be inert.
        if any(fmpz(discriminant).jacobi(p) < 0 for p in primes[-9:]):
            continue
        form = _reduced_form(primes[-1], discriminant)
        if all(_reduced_form(p, discriminant) == form for p in primes[-2:-10:-1]):
            forms.append(form)
    # A larger discriminant with a single form for all the primes is the narrower condition.
    for a, b, c in forms[:1] + forms[1:][-2:]:
        if b:
            yield from (_represents(a, b, c), _represents(a, -b, c))
            yield apply("or", _represents(a, b, c), _represents(a, -b, c))
        else:
            yield _represents(a, b, c)


@stored
def residual_indices() -> np.ndarray:
    """[p, radicand]: `properties.residual_index`, from discrete logarithms."""
    table = np.zeros((TABLED + 1, len(_RADICANDS)), dtype=np.int16)
    for p in primes_through(TABLED - 1).tolist():
        root = next(g for g in range(1, p) if all(pow(g, (p - 1) // q, p) > 1 for q, _ in factor(p - 1)))
        logarithms, power = np.zeros(p, dtype=np.int64), 1
        for exponent in range(p - 1):
            logarithms[power], power = exponent, power * root % p
        table[p] = np.gcd(logarithms[_RADICANDS % p], p - 1) * (_RADICANDS % p > 0)
    return table


def _rows(numbers: np.ndarray) -> np.ndarray:
    return np.minimum(numbers, TABLED).astype(np.intp)


def power_residue_screens(primes: np.ndarray) -> Iterator[Screen]:
    """For odd primes below TABLED."""
    indices = residual_indices()[_rows(primes)]
    radicand_costs = 7 + 1.5 * np.log2(abs(_RADICANDS))
    steady = np.flatnonzero((indices == indices[-1]).all(axis=0))
    yield Screen(
        radicand_costs[steady],
        lambda others: (residual_indices()[_rows(others.numbers)][:, steady] == indices[-1, steady]).T,
        lambda index: apply(
            "=",
            Call(with_parameters(properties.residual_index, int(_RADICANDS[steady[index]])), N),
            int(indices[-1, steady[index]]),
        ),
    )

    def solvable(numbers: np.ndarray, columns: np.ndarray, degrees: np.ndarray) -> np.ndarray:
        rows = _rows(numbers)
        return residual_indices()[rows, columns[..., None]] % np.gcd(degrees[..., None], rows - 1) == 0

    # High degrees are tried with 2 alone.
    pairs = np.array([*product(range(len(_RADICANDS)), range(3, 9)), *product([0], range(9, 65))]).T
    last = solvable(primes[-3:], *pairs)
    for wanted in (True, False):
        kept = pairs[:, (last == wanted).all(axis=1)]
        kept = kept[:, (solvable(primes[-9:-3], *kept) == wanted).all(axis=1)]
        kept = kept[:, (solvable(primes, *kept) == wanted).all(axis=1)]

        def condition(index: int, kept: np.ndarray = kept, wanted: bool = wanted) -> Expression:
            radicand, degree = int(_RADICANDS[kept[0, index]]), int(kept[1, index])
            residue = Call(with_parameters(properties.is_power_residue, radicand, degree, least=2), N)
            return residue if wanted else Not(residue)

        yield Screen(
            radicand_costs[kept[0]] + np.log2(kept[1]),
            lambda others, kept=kept, wanted=wanted: solvable(others.numbers, *kept) == wanted,  # type: ignore[misc]
            condition,
        )


@cache
def _sum_shapes() -> list[tuple[int, ...]]:
    """Coefficients of small quadratic forms, and then counts and exponents of powers."""
    forms = [(a, b, c) for a in range(1, 8) for b in range(-a, a + 1) for c in range(a, 21)]
    return [*forms, *product(range(2, 13), range(2, 7))]


@stored
def represented_numbers() -> np.ndarray:
    """[n, shape]: whether n has that shape."""
    table = np.zeros((TABLED + 1, len(_sum_shapes())), dtype=bool)
    x, y = np.indices((80, 80)).reshape(2, -1)
    for column, shape in zip(table.T, _sum_shapes()):
        if len(shape) == 3:
            values = shape[0] * x * x + shape[1] * x * y + shape[2] * y * y
        else:
            powers, values = np.arange(1, 65) ** shape[1], np.zeros(1, dtype=np.int64)
            for _ in range(shape[0]):
                values = np.flatnonzero(np.bincount(_rows(values[:, None] + powers).ravel()))
        column[_rows(values)] = True
    return table


def representation_screen(members: np.ndarray) -> Screen:
    """For numbers below TABLED."""
    columns = np.flatnonzero(represented_numbers()[_rows(members)].all(axis=0))

    def passes(others: Sample) -> np.ndarray:
        return represented_numbers()[_rows(others.numbers)][:, columns].T

    def condition(index: int) -> Expression:
        shape = _sum_shapes()[columns[index]]
        if len(shape) == 3:
            return _represents(*shape)
        return Call(with_parameters(properties.sum_of_powers, *shape, reach=1 << 17), N)

    return Screen(np.full(len(columns), 14.0), passes, condition)
