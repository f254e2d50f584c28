"""Outer operations that can be undone on the outputs, so that the search need only find what is inside."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nextterm.formula.expression import Expression, node, values_over
from nextterm.formula.operations import ADD, DIV, EXP, LOG, MUL, POW, SQRT, SQUARE, SUB, Operation


class Layer(NamedTuple):
    """`undo(outputs, other)` gives the inside. `other` is the second operand, if there is one."""

    operation: Operation
    undo: Callable[[np.ndarray, np.ndarray], np.ndarray]
    inside_first: bool = True

    def bounds(self, low: np.ndarray, high: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        ends = self.undo(low, other), self.undo(high, other)
        return np.minimum(*ends), np.maximum(*ends)


UNARY = (
    Layer(SQRT, lambda y, _: y * abs(y)),
    Layer(EXP, lambda y, _: np.log(y)),
    Layer(LOG, lambda y, _: np.exp(y)),
    Layer(SQUARE, lambda y, _: np.sign(y) * np.sqrt(abs(y))),
)
BINARY = (
    Layer(MUL, lambda y, f: y / f),
    Layer(DIV, lambda y, f: y * f),
    Layer(DIV, lambda y, f: f / y, inside_first=False),
    Layer(ADD, lambda y, f: y - f),
    Layer(SUB, lambda y, f: y + f),
    Layer(POW, lambda y, f: y ** (1 / f)),
    Layer(POW, lambda y, f: np.log(y) / np.log(f), inside_first=False),
)

Frame = tuple[tuple[Layer, Expression], ...]  # layers with their other operands, the outermost first


def framed(frame: Frame, inside: Expression) -> Expression:
    for layer, other in reversed(frame):
        operands = (inside, other) if layer.inside_first else (other, inside)
        inside = node(layer.operation, *operands[: layer.operation.arity])
    return inside


def inner_bounds(
    frame: Frame, low: np.ndarray, high: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    for layer, other in frame:
        if layer.operation is EXP:
            # A rounded 0 or 1 allows values down to zero, whose logarithm would spoil every fit.
            low = np.where(low > 0, low, high / 1000)
        low, high = layer.bounds(low, high, values_over(other, columns))
    return low, high
