"""PARI's real functions on the standard library's decimals, for exported Python programs to carry along.

Each works at the precision of the current context, less some guard digits.
"""

from collections.abc import Callable
from decimal import Decimal, getcontext, localcontext
from itertools import count

Function = Callable[[Decimal], Decimal]


def series(term: Decimal, ratio: Callable[[int], Decimal]) -> Decimal:
    """The sum from `term` on, where term k is the one before it times ratio(k)."""
    total = term
    for k in count(1):
        term *= ratio(k)
        if total + term == total:
            break
        total += term
    return total


def alternating(term: Function) -> Decimal:
    """term(0) - term(1) + ..., accelerated as by Cohen, Rodriguez Villegas and Zagier."""
    length = getcontext().prec * 4 // 3
    scale = (3 + Decimal(8).sqrt()) ** length
    scale = (scale + 1 / scale) / 2
    step, weight, total = Decimal(-1), -scale, Decimal(0)
    for k in map(Decimal, range(length)):
        weight = step - weight
        total += weight * term(k)
        step *= 2 * (k + length) * (k - length) / ((2 * k + 1) * (k + 1))
    return total / scale


def slope(function: Function, x: Decimal) -> Decimal:
    step = Decimal(10) ** (-getcontext().prec // 2)
    with localcontext(prec=getcontext().prec * 3 // 2):
        return (function(x + step) - function(x - step)) / (2 * step)


def solve(function: Function, before: Decimal, x: Decimal) -> Decimal:
    """A root by the secant method, from two numbers near it."""
    earlier = function(before)
    while abs(x - before) > abs(x) * Decimal(10) ** (20 - getcontext().prec):
        value = function(x)
        before, earlier, x = x, value, x - value * (x - before) / (value - earlier)
    return x


def sqrt(x: Decimal) -> Decimal:
    return x.sqrt()


def log(x: Decimal) -> Decimal:
    return x.ln()


def exp(x: Decimal) -> Decimal:
    return x.exp()


def atan(x: Decimal) -> Decimal:
    if abs(x) > Decimal("0.1"):
        return 2 * atan(x / (1 + sqrt(1 + x * x)))
    return series(x, lambda k: -x * x * (2 * k - 1) / (2 * k + 1))


def pi() -> Decimal:
    return 4 * atan(Decimal(1))


def sin(x: Decimal) -> Decimal:
    x %= 2 * pi()
    return series(x, lambda k: -x * x / (2 * k * (2 * k + 1)))


def cos(x: Decimal) -> Decimal:
    return sin(x + pi() / 2)


def tan(x: Decimal) -> Decimal:
    return sin(x) / cos(x)


def asin(x: Decimal) -> Decimal:
    return 2 * atan(x / (1 + sqrt(1 - x * x)))


def acos(x: Decimal) -> Decimal:
    return pi() / 2 - asin(x)


def sinh(x: Decimal) -> Decimal:
    return (exp(x) - exp(-x)) / 2


def cosh(x: Decimal) -> Decimal:
    return (exp(x) + exp(-x)) / 2


def tanh(x: Decimal) -> Decimal:
    return sinh(x) / cosh(x)


def asinh(x: Decimal) -> Decimal:
    return log(x + sqrt(x * x + 1))


def acosh(x: Decimal) -> Decimal:
    return log(x + sqrt(x * x - 1))


def gamma(x: Decimal) -> Decimal:
    """Euler's integral, up to where the rest is negligible."""
    end = 3 * (getcontext().prec + abs(x))
    return end**x * exp(-end) * series(1 / x, lambda k: end / (x + k))


def psi(x: Decimal) -> Decimal:
    return slope(gamma, x) / gamma(x)


def euler() -> Decimal:
    return -psi(Decimal(1))


def zeta(x: Decimal) -> Decimal:
    return alternating(lambda k: (k + 1) ** -x) / (1 - 2 ** (1 - x))


def zeta_slope(x: Decimal) -> Decimal:
    return slope(zeta, x)


def catalan() -> Decimal:
    return alternating(lambda k: 1 / (2 * k + 1) ** 2)


def lambertw(x: Decimal) -> Decimal:
    return solve(lambda w: w + log(w / x), log(1 + x), log(1 + x) * Decimal("0.9"))


def erfc(x: Decimal) -> Decimal:
    return 1 - 2 * exp(-x * x) / sqrt(pi()) * series(x, lambda k: 2 * x * x / (2 * k + 1))


def dilog(x: Decimal) -> Decimal:
    return pi() ** 2 / 6 if x == 1 else series(x, lambda k: x * k * k / (k + 1) ** 2)


def agm(x: Decimal, y: Decimal) -> Decimal:
    for _ in range(getcontext().prec.bit_length() + 8):
        x, y = (x + y) / 2, sqrt(x * y)
    return x


def ei(x: Decimal) -> Decimal:
    return euler() + log(x) + series(x, lambda k: x * k / (k + 1) ** 2)


def besseli(order: Decimal, x: Decimal) -> Decimal:
    """Of the order 0 or 1."""
    return series((x / 2) ** order, lambda k: x * x / (4 * k * (k + order)))


def besselj(order: Decimal, x: Decimal) -> Decimal:
    """Of the order 0 or 1."""
    return series((x / 2) ** order, lambda k: -x * x / (4 * k * (k + order)))
