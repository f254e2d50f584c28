"""The operations of formulas: as Python computes them, on arrays of floats, and in writing."""

import inspect
import keyword
import math
import operator
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from nextterm.core import InputError

SUM, PRODUCT, SIGN, POWER, ATOM = range(5)  # how tightly a text binds
MOST_BITS = 400_000
LARGEST_FACTORIAL = 30_000
MOST_ARGUMENTS = 4
_PASCAL_ROWS = 512


@dataclass(frozen=True, eq=False)
class Operation:
    """`size` is its weight in the enumeration. `on_arrays` gives NaN or infinity where it is undefined."""

    name: str
    arity: int
    size: int
    exact: Callable[..., Any]
    on_arrays: Callable[..., Any]
    template: str = ""  # a call of its name, unless given
    binding: int = ATOM
    symmetric: bool = False
    whole: bool = False  # it takes whole numbers only
    is_users: bool = False

    def __repr__(self) -> str:
        return self.name


def _power(base: float, exponent: float) -> float:
    if isinstance(base, int) and abs(base) > 1 and base.bit_length() * exponent > MOST_BITS:
        raise OverflowError("too large a power")
    return base**exponent


def _bounded(function: Callable[..., int]) -> Callable[..., int]:
    def bounded(n: int, *chosen: int) -> int:
        if min([n, *chosen, *(n - k for k in chosen)]) > LARGEST_FACTORIAL:
            raise OverflowError("too large a product")
        return function(n, *chosen)

    return bounded


@cache
def _pascal() -> np.ndarray:
    table = np.zeros((_PASCAL_ROWS, _PASCAL_ROWS))
    table[:, 0] = 1
    for n in range(1, _PASCAL_ROWS):
        table[n, 1:] = table[n - 1, 1:] + table[n - 1, :-1]
    return table


def _choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    known = (n >= 0) & (k >= 0) & (n < _PASCAL_ROWS) & (k < _PASCAL_ROWS)
    return np.where(
        known, _pascal()[np.where(known, n, 0).astype(int), np.where(known, k, 0).astype(int)], np.nan
    )


_FACTORIALS = np.array([*(float(math.factorial(n)) for n in range(171)), np.nan])


def _factorial(n: np.ndarray) -> np.ndarray:
    return _FACTORIALS[np.where((n >= 0) & (n <= 170), n, -1).astype(int)]


def _gcd(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.gcd(np.asarray(a).astype(np.int64), np.asarray(b).astype(np.int64)).astype(float)


def _modulo(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.where(abs(a) < 2.0**53, a - b * np.floor(a / b), np.nan)


def _periodic(function: Callable[..., Any]) -> Callable[..., Any]:
    """Far from zero these give noise, and slowly."""
    return lambda angle: function(np.where(abs(angle) < 1e4, angle, np.nan))


ADD = Operation("add", 2, 1, operator.add, np.add, "{} + {}", SUM, symmetric=True)
SUB = Operation("sub", 2, 1, operator.sub, np.subtract, "{} - {}", SUM)
MUL = Operation("mul", 2, 1, operator.mul, np.multiply, "{}*{}", PRODUCT, symmetric=True)
DIV = Operation("div", 2, 1, operator.truediv, np.divide, "{}/{}", PRODUCT)
POW = Operation("pow", 2, 1, _power, np.power, "{}**{}", POWER)
NEG = Operation("neg", 1, 1, operator.neg, np.negative, "-{}", SIGN)
SQUARE = Operation("square", 1, 1, lambda x: x * x, np.square, "{}**2", POWER)
SQRT = Operation("sqrt", 1, 1, math.sqrt, np.sqrt)
EXP = Operation("exp", 1, 2, math.exp, np.exp)
LOG = Operation("log", 1, 2, math.log, np.log)
FLOORDIV = Operation("floordiv", 2, 2, operator.floordiv, lambda a, b: np.floor(a / b), "{}//{}", PRODUCT)
FLOOR = Operation("floor", 1, 2, math.floor, np.floor)
CEIL = Operation("ceil", 1, 2, math.ceil, np.ceil)
ROUND = Operation("round", 1, 2, round, np.rint)
RADIANS = Operation("radians", 1, 2, math.radians, np.radians)
PI = Operation("pi", 0, 2, lambda: math.pi, lambda: np.float64(math.pi), "pi")

OPERATIONS = {
    operation.name: operation
    for operation in (
        *(ADD, SUB, MUL, DIV, SQUARE, SQRT, NEG, POW, FLOORDIV),
        Operation("mod", 2, 2, operator.mod, _modulo, "{}%{}", PRODUCT),
        Operation("gcd", 2, 2, math.gcd, _gcd, symmetric=True, whole=True),
        Operation("lcm", 2, 2, math.lcm, lambda a, b: abs(a * b) / _gcd(a, b), symmetric=True, whole=True),
        Operation("comb", 2, 2, _bounded(math.comb), _choose, whole=True),
        Operation("factorial", 1, 2, _bounded(math.factorial), _factorial, whole=True),
        Operation("abs", 1, 2, abs, np.abs),
        Operation("max", 2, 2, max, np.maximum, symmetric=True),
        Operation("min", 2, 2, min, np.minimum, symmetric=True),
        *(EXP, LOG, FLOOR, CEIL, ROUND),
        Operation("sin", 1, 2, math.sin, _periodic(np.sin)),
        Operation("cos", 1, 2, math.cos, _periodic(np.cos)),
        Operation("tan", 1, 3, math.tan, _periodic(np.tan)),
        Operation("atan", 1, 3, math.atan, np.arctan),
        Operation("asin", 1, 3, math.asin, np.arcsin),
        Operation("log2", 1, 3, math.log2, np.log2),
        Operation("log10", 1, 3, math.log10, np.log10),
        RADIANS,
    )
}
_SIGNS = {
    "+": "add",
    "-": "sub",
    "*": "mul",
    "/": "div",
    "**": "pow",
    "^": "pow",
    "//": "floordiv",
    "%": "mod",
}
_IMPLIED = {"pow": "square", "sub": "neg"}

Functions = Mapping[str, Callable[..., float]] | Iterable[Callable[..., float]]


def is_free_name(name: str) -> bool:
    return name.isidentifier() and not keyword.iskeyword(name) and name not in {*OPERATIONS, "pi"}


def _users_operation(name: str, function: Callable[..., float]) -> Operation:
    if not is_free_name(name):
        raise InputError(f"a function cannot be named {name!r}; pass a dict of names and functions")
    try:
        parameters = inspect.signature(function).parameters.values()
    except TypeError, ValueError:
        raise InputError(f"the arguments of {name} cannot be counted; wrap it in a lambda") from None
    arity = sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters)
    if not 1 <= arity <= MOST_ARGUMENTS:
        raise InputError(f"the function {name} must take 1 to {MOST_ARGUMENTS} arguments")

    def exact(*arguments: float) -> float:
        try:
            value = function(*(int(x) if isinstance(x, float) and x.is_integer() else x for x in arguments))
        except Exception as error:  # The search passes it numbers that its author never meant.
            raise ValueError(name) from error
        return int(value) if isinstance(value, int | np.integer) else float(value)

    def on_floats(*arguments: float) -> float:
        try:
            return float(exact(*arguments))
        except ArithmeticError, ValueError, TypeError:
            return math.nan

    return Operation(name, arity, 1, exact, np.vectorize(on_floats, otypes=[float]), is_users=True)


def choose_operations(names: str | Iterable[str] | None, functions: Functions = ()) -> list[Operation]:
    """The operations with these names or signs, by default all, and the user's functions."""
    listed = names.replace(",", " ").split() if isinstance(names, str) else names
    asked = set(OPERATIONS) if listed is None else {_SIGNS.get(name, name.lower()) for name in listed}
    if not isinstance(functions, Mapping):
        functions = {getattr(function, "__name__", ""): function for function in functions}
    if unknown := asked - OPERATIONS.keys() - {name.lower() for name in functions}:
        raise InputError(f"there is no operation {min(unknown)!r}; choose among {', '.join(OPERATIONS)}")
    if not asked and not functions:
        raise InputError("the list of operations is empty")
    asked |= {implied for name, implied in _IMPLIED.items() if name in asked}
    own = [_users_operation(name, function) for name, function in functions.items()]
    return own + [operation for name, operation in OPERATIONS.items() if name in asked]
