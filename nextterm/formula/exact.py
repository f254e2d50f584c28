"""A formula's true value at integers and fractions, where floats would round it.

Rational steps are exact. The others are balls, made narrower until it is certain how they round.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

from flint import arb, ctx, fmpq

from nextterm.core import Number
from nextterm.formula import operations as ops
from nextterm.formula.expression import Expression, Node, Variable, value_at

_LEAST_BITS = 128
_NARROW = arb(2) ** -100  # a ball this narrow that holds an integer is taken to be that integer

_ON_BALLS: dict[str, Callable[..., arb]] = {
    **{name: getattr(arb, name) for name in ("sqrt", "exp", "log", "sin", "cos", "tan", "atan", "asin")},
    **{name: ops.OPERATIONS[name].exact for name in ("add", "sub", "mul", "div", "neg", "square", "abs")},
    "pow": pow,
    "max": arb.max,
    "min": arb.min,
    "pi": arb.pi,
    "log2": lambda x: x.log_base(2),
    "log10": lambda x: x.log_base(10),
    "radians": lambda x: x * arb.pi() / 180,
    "mod": lambda x, y: x - y * _floor(x / y),
}
_ROUNDINGS: dict[ops.Operation, Callable[..., int]] = {
    ops.FLOOR: lambda x: _floor(x),
    ops.CEIL: lambda x: -_floor(-x),
    ops.ROUND: lambda x: round(Fraction(twice, 2)) if (twice := _whole(2 * x)) else _floor(x + 0.5),
    ops.FLOORDIV: lambda x, y: _floor(x / y),
}
_RATIONAL = {
    *_ROUNDINGS,
    *map(ops.OPERATIONS.get, ("add", "sub", "mul", "neg", "square", "abs", "max", "min", "mod")),
}


class _TooWide(Exception):
    pass


def _whole(ball: arb) -> int | None:
    if not ball.is_finite():
        raise ValueError("undefined")
    if not ball.rad() < _NARROW:
        raise _TooWide
    return None if (whole := ball.unique_fmpz()) is None else int(whole)


def _floor(ball: arb) -> int:
    return int(ball.floor().unique_fmpz()) if (whole := _whole(ball)) is None else whole  # type: ignore[arg-type]


def _ball(value: Any) -> arb:
    return value if isinstance(value, arb) else arb(fmpq(value.numerator, value.denominator))


def _applied(operation: ops.Operation, arguments: list[Any]) -> Any:
    if not any(isinstance(each, arb) for each in arguments):
        if operation is ops.DIV:
            return Fraction(*arguments)
        if operation is ops.POW and isinstance(exponent := arguments[1], int):
            base = Fraction(arguments[0])
            return Fraction(*(ops.POW.exact(part, abs(exponent)) for part in base.as_integer_ratio())) ** (
                1 if exponent >= 0 else -1
            )
        if operation in _RATIONAL or operation.whole or operation.is_users:
            return operation.exact(*arguments)
    function = _ROUNDINGS.get(operation) or _ON_BALLS[operation.name]
    return function(*map(_ball, arguments))


def _value(expression: Expression, point: Sequence[Number]) -> Any:
    if isinstance(expression, Variable):
        value = point[expression.column]
    elif isinstance(expression, Node):
        value = _applied(expression.operation, [_value(each, point) for each in expression.arguments])
    else:
        value = Fraction(repr(expression))
    if isinstance(value, float):
        raise TypeError("a user's function has rounded")
    return value.numerator if isinstance(value, Fraction) and value.denominator == 1 else value


def exact_value(expression: Expression, point: Sequence[Number]) -> Number | float | None:
    """A float only if the value is not known to be rational, and None where it is undefined or too large."""
    bits = _LEAST_BITS
    while bits <= 2 * ops.MOST_BITS:
        try:
            with ctx.workprec(bits):
                if not isinstance(value := _value(expression, point), arb):
                    return value
                if (whole := _whole(value)) is not None and (whole or value.is_zero()):
                    return whole
            return near if math.isfinite(near := float(value)) else None
        except _TooWide:
            bits *= 2
        except KeyError, TypeError:
            break
        except ArithmeticError, ValueError:
            return None
    return value_at(expression, [each if isinstance(each, int) else float(each) for each in point])
