"""The lists of terms between which a relation is sought."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from nextterm.rules.arithmetic.reals.terms import (
    CATALAN,
    EULER,
    LOG_GLAISHER,
    ONE,
    PHI,
    PI,
    E,
    Real,
    X,
    asin,
    atan,
    cos,
    exp,
    fraction,
    gamma,
    log,
    sin,
    sqrt,
    tan,
    whole,
    zeta,
)


class Basis(NamedTuple):
    terms: list[Real]
    bits_a_term: int  # more precision would only slow the search
    scalings: int = 1  # places of the point to try; one serves where a factor keeps the relation small


def _powers(base: Real, degree: int, step: int = 1) -> list[Real]:
    return [base**power if power > 1 else base for power in range(degree * step, 0, -step)] + [ONE]


@cache
def simplest_bases() -> list[Basis]:
    """For few digits, or an unusual base."""
    return [Basis(_powers(X, degree), 40) for degree in (2, 3, 4)]


def _further_bases() -> Iterator[Basis]:
    two, three, five = whole(2), whole(3), whole(5)
    log2, log3, root2, root3, root5 = log(two), log(three), sqrt(two), sqrt(three), sqrt(five)
    zeta3, log_silver, log_phi = zeta(three), log(root2 + 1), log(PHI)
    yield Basis(
        [
            ONE,
            X,
            X**2,
            sin(X),
            cos(X),
            X * cos(X),
            X * sin(X),
            tan(X),
            ONE / tan(X),
            ONE / sin(X),
            ONE / cos(X),
            exp(X),
            ONE / exp(X),
        ],
        7,
        2,
    )
    yield Basis(
        [
            ONE,
            X,
            X**2,
            X**3,
            ONE / X,
            log(X),
            X * log(X),
            exp(X),
            X * exp(X),
            sin(X),
            cos(X),
            sin(X * 2),
            cos(X * 2),
            atan(X),
        ],
        6,
        2,
    )
    yield Basis(_powers(X, 8), 22)
    yield Basis(_powers(X, 6, 2), 30)
    yield Basis(
        [
            log(X),
            ONE,
            PI,
            EULER,
            log2,
            log3,
            log(five),
            log(whole(7)),
            log(PI),
            log(log2),
            log_phi,
            log(zeta3),
            log(gamma(fraction(1, 4))),
            log(gamma(fraction(1, 3))),
            LOG_GLAISHER,
            CATALAN / PI,
        ],
        8,
    )
    yield Basis(
        [
            X,
            ONE,
            PI,
            PI**2,
            PI**3,
            PI**4,
            log2,
            log3,
            log2**2,
            PI * log2,
            PI**2 * log2,
            zeta3,
            CATALAN,
            zeta(five),
        ],
        12,
    )
    yield Basis(
        [
            X,
            ONE,
            PI,
            root2,
            root3,
            root5,
            PI * root2,
            PI * root3,
            log2,
            log3,
            log(five),
            root2 * log_silver,
            root5 * log_phi,
            root3 * log(root3 + 2),
        ],
        11,
    )
    yield Basis(
        [X, ONE, PI, E, ONE / E, E**2, EULER, EULER**2, log2, log(PI), EULER * log2, LOG_GLAISHER, PI**2], 10
    )
    yield Basis([X * PI**2, X * PI, X, ONE, PI, PI**2, root2, root3, log2, CATALAN, zeta3], 11)
    yield Basis([X * E**2, X * E, X * log2, X * log3, X, ONE, E, E**2, log2, log3], 10)
    yield Basis([X**2 * PI**2, X**2 * PI, X**2, X * PI, X, ONE, PI, PI**2], 13)
    for inner in (X / PI, X * PI):
        yield Basis(_powers(inner, 4, 2), 24)
    for inner in (exp(X), cos(X)):
        yield Basis(_powers(inner, 6), 10, 2)
    for inner in (tan(X), cos(X * PI / 180), cos(X * PI)):
        yield Basis(_powers(inner, 2, 2), 24, 3)
    yield Basis([asin(X), atan(X), ONE, PI], 16, 2)
    yield Basis(_powers(X, 12), 9, 2)


@cache
def all_bases() -> list[Basis]:
    return [simplest_bases()[-1], *_further_bases()]
