"""Expression trees: their values, their cost in bits, and their text as Python."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from nextterm.formula.operations import ATOM, CEIL, FLOOR, POWER, RADIANS, SIGN, Operation

BITS_A_SIZE = 2.0


class Variable(NamedTuple):
    name: str
    column: int


class Node(NamedTuple):
    operation: Operation
    arguments: tuple[Any, ...]  # expressions


Expression = Node | Variable | int | float


def node(operation: Operation, *arguments: Expression) -> Node:
    return Node(operation, arguments)


def parts(expression: Expression) -> Iterator[Expression]:
    """Itself and everything inside it."""
    yield expression
    if isinstance(expression, Node):
        for argument in expression.arguments:
            yield from parts(argument)


def size(expression: Expression) -> int:
    return sum(1 for _ in parts(expression))


def is_constant(expression: Expression) -> bool:
    return not any(isinstance(part, Variable) for part in parts(expression))


def bits(expression: Expression) -> float:
    """What it takes to state the expression. Fewer bits are what "simpler" means."""
    if isinstance(expression, Node):
        operation, arguments = expression
        own = BITS_A_SIZE * operation.size + sum(map(bits, arguments))
        own += operation in (FLOOR, CEIL)  # rounding to the nearest is commoner
        # Degrees are turned into radians to be passed on as an angle, not for the sake of the factor.
        is_angle = any(isinstance(each, Node) and each.operation is RADIANS for each in arguments)
        return own + 6 * (is_angle and operation.name not in ("sin", "cos", "tan"))
    if isinstance(expression, Variable):
        return 1.5
    if isinstance(expression, int):
        is_round = abs(expression) > 10 and expression % 10 == 0
        return bits(expression // 10) + 2.5 if is_round else 1 + 1.3 * math.log2(abs(expression) + 1)
    _, digits, exponent = Decimal(repr(expression)).normalize().as_tuple()
    return 3 + bits(int("".join(map(str, digits)))) + math.log2(1 + abs(int(exponent)))


def _value(expression: Expression, point: Sequence[float]) -> float:
    if isinstance(expression, Node):
        return expression.operation.exact(*(_value(argument, point) for argument in expression.arguments))
    return point[expression.column] if isinstance(expression, Variable) else expression


def value_at(expression: Expression, point: Sequence[float]) -> float | None:
    """What Python gives for the expression's text, or None where that is no real number."""
    try:
        value = _value(expression, point)
    except ArithmeticError, ValueError, TypeError:
        return None
    return value if isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)) else None


def values_over(expression: Expression, columns: np.ndarray) -> np.ndarray:
    """Approximate values at many points at once. `columns` is (variables, points)."""
    if isinstance(expression, Variable):
        return columns[expression.column]
    if not isinstance(expression, Node):
        return np.full(columns.shape[1], float(expression))
    arguments = [values_over(argument, columns) for argument in expression.arguments]
    if not arguments:
        return np.full(columns.shape[1], expression.operation.on_arrays())
    if expression.operation.whole and not all(are_whole(argument) for argument in arguments):
        return np.full(columns.shape[1], np.nan)
    return expression.operation.on_arrays(*arguments)


def are_whole(values: np.ndarray) -> Any:
    """Along the last axis: whether all are whole numbers that a float holds exactly."""
    return ((values == np.rint(values)) & (abs(values) < 2.0**53)).all(axis=-1)


def _binding(expression: Expression) -> int:
    if isinstance(expression, Node):
        return expression.operation.binding
    return ATOM if isinstance(expression, Variable) or expression >= 0 else SIGN


def write(expression: Expression) -> str:
    """One line of Python, with the names of the `math` module."""
    if not isinstance(expression, Node):
        return expression.name if isinstance(expression, Variable) else repr(expression)
    operation, arguments = expression
    if not operation.template:
        return f"{operation.name}({', '.join(map(write, arguments))})"
    binding = operation.binding
    needs = {POWER: (ATOM, SIGN), SIGN: (POWER,), ATOM: (0, 0)}.get(binding, (binding, binding + 1))
    texts = [
        write(each) if _binding(each) >= need else f"({write(each)})" for each, need in zip(arguments, needs)
    ]
    return operation.template.format(*texts)


def steps(expression: Expression) -> list[str]:
    """Assignments of one operation each. The last gives `result`."""
    named: dict[Expression, Variable] = {}
    taken = {part.name for part in parts(expression) if isinstance(part, Variable)}
    lines = []

    def name(part: Expression) -> Expression:
        if not isinstance(part, Node) or not part.arguments:
            return part
        if part not in named:
            step = write(Node(part.operation, tuple(map(name, part.arguments))))
            label = "result" if part is expression else f"step{len(named) + 1}"
            named[part] = Variable(label + "_" * (label in taken), -1)
            lines.append(f"{named[part].name} = {step}")
        return named[part]

    name(expression)
    return lines or [f"result = {write(expression)}"]
