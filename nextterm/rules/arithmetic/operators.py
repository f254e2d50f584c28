"""The operators of expressions: their exact form, their form on arrays of floats, and their notation."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from nextterm.classics.primitives import OutOfReach
from nextterm.rules.arithmetic.functions import Undefined

EXACT_FLOATS = 2.0**50
MOST_POWER_BITS = 400_000
EITHER, BOTH, COMPARISON, REMAINDER, SUM, PRODUCT, POWER, ATOM = range(8)  # how tightly a text binds


def _power(base: int, exponent: int) -> int:
    if exponent < 0:
        raise Undefined("a negative exponent")
    if abs(base) > 1 and base.bit_length() * exponent > MOST_POWER_BITS:
        raise OutOfReach("too large a power")
    return base**exponent


def _exact_quotient(dividend: int, divisor: int) -> int:
    if dividend % divisor:
        raise Undefined("not a whole number")
    return dividend // divisor


def _bounded(values: np.ndarray) -> np.ndarray:
    return np.where(abs(values) < EXACT_FLOATS, values, np.nan)


def _whole(values: np.ndarray) -> np.ndarray:
    return np.where(values == np.floor(values), _bounded(values), np.nan)


def _truth(compare: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: compare(a, b) + 0 * (a + b)  # the product carries NaN along


def _remainder(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a - np.floor(a / b) * b


class Operator(NamedTuple):
    exact: Callable[[int, int], int]
    on_arrays: Callable[..., Any] | None
    binding: int
    text: str
    python: str
    pari: str
    cost: float = 2.0


def _comparison(compare: Callable[..., Any], text: str, code: str) -> Operator:
    in_code = f"{{}} {code} {{}}"
    return Operator(compare, _truth(compare), COMPARISON, f"{{}} {text} {{}}", in_code, in_code)


def _call(exact: Callable[[int, int], int], text: str, python: str, pari: str) -> Operator:
    return Operator(exact, None, ATOM, text, python, pari, 4.0)


OPERATORS = {
    "+": Operator(operator.add, np.add, SUM, "{} + {}", "{} + {}", "{} + {}", 1.0),
    "-": Operator(operator.sub, np.subtract, SUM, "{} - {}", "{} - {}", "{} - {}", 1.0),
    "*": Operator(operator.mul, lambda a, b: _bounded(a * b), PRODUCT, "{}*{}", "{} * {}", "{}*{}", 1.0),
    "/": Operator(_exact_quotient, lambda a, b: _whole(a / b), PRODUCT, "{}/{}", "{} // {}", "{}/{}"),
    "//": Operator(
        operator.floordiv,
        lambda a, b: _bounded(np.floor(a / b)),
        PRODUCT,
        "floor({}/{})",
        "{} // {}",
        "{}\\{}",
    ),
    "%": Operator(operator.mod, _remainder, PRODUCT, "{} mod {}", "{} % {}", "{}%{}"),
    "^": Operator(_power, lambda a, b: _whole(a**b), POWER, "{}^{}", "{} ** {}", "{}^{}", 1.0),
    "=": _comparison(operator.eq, "=", "=="),
    "!=": _comparison(operator.ne, "!=", "!="),
    "<": _comparison(operator.lt, "<", "<"),
    "<=": _comparison(operator.le, "<=", "<="),
    ">=": _comparison(operator.ge, ">=", ">="),
    "divides": Operator(
        lambda a, b: a != 0 and b % a == 0,
        _truth(lambda a, b: _remainder(b, a) == 0),
        COMPARISON,
        "{} divides {}",
        "({0} != 0 and {1} % {0} == 0)",
        "({0} && {1}%{0} == 0)",
    ),
    "and": Operator(
        operator.and_,
        lambda a, b: np.where((a == 0) | (b == 0), 0, a * b),
        BOTH,
        *("{} and {}", "{} and {}", "{} && {}"),
    ),
    "or": Operator(operator.or_, np.maximum, EITHER, "{} or {}", "{} or {}", "{} || {}"),
    "gcd": _call(math.gcd, "gcd({}, {})", "math.gcd({}, {})", "gcd({}, {})"),
    "lcm": _call(math.lcm, "lcm({}, {})", "math.lcm({}, {})", "lcm({}, {})"),
    "max": _call(max, "max({}, {})", "max({}, {})", "max({}, {})"),
    "min": _call(min, "min({}, {})", "min({}, {})", "min({}, {})"),
    "xor": _call(operator.xor, "({} XOR {})", "({} ^ {})", "bitxor({}, {})"),
    "bitand": _call(operator.and_, "({} AND {})", "({} & {})", "bitand({}, {})"),
    "distance": _call(lambda a, b: abs(a - b), "abs({} - ({}))", "abs({} - ({}))", "abs({} - ({}))"),
}
