"""Expressions in n: evaluated exactly, screened on arrays, and written as text or code.

>>> condition = call("isprime", 2 * N + 1)
>>> condition.at(5), condition.write("text"), (call("sigma", N) % N).write("text")
(1, '2*n + 1 is prime', 'sigma(n) mod n')

On arrays, whole numbers are held as floats. NaN stands for any value that a float might not hold exactly or
that no table has; `at` decides those.
"""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np

from nextterm.rules.arithmetic.functions import Function, Undefined, named
from nextterm.rules.arithmetic.operators import (
    ATOM,
    COMPARISON,
    EXACT_FLOATS,
    OPERATORS,
    POWER,
    PRODUCT,
    REMAINDER,
    SUM,
)
from nextterm.rules.evidence import bits
from nextterm.rules.notation import combination, shifted

Style = Literal["text", "python", "pari"]


class Written(NamedTuple):
    text: str
    binding: int
    name: str = ""  # if the text is name + shift
    shift: int = 0

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"


class Expression(ABC):
    @abstractmethod
    def at(self, n: int) -> int:
        """The exact value; a condition gives 1 or 0. Raises OutOfReach."""

    def over(self, numbers: np.ndarray) -> Any:
        return np.full(numbers.shape, np.nan)

    @abstractmethod
    def written(self, style: Style, variable: Written) -> Written: ...

    def write(self, style: Style, variable: str = "n", shift: int = 0) -> str:
        """The expression at `variable` + `shift`."""
        return self.written(
            style, Written(shifted(variable, shift), SUM if shift else ATOM, variable, shift)
        ).text

    def as_line(self) -> tuple[int, int] | None:
        """The slope and the constant, if it is written as a linear function."""
        return None

    def parts(self) -> Iterator[Expression]:
        """Itself and everything inside it."""
        yield self
        for value in vars(self).values():
            if isinstance(value, Expression):
                yield from value.parts()

    own_cost = 0.0

    @cached_property
    def cost(self) -> float:
        """Bits that it takes to state it."""
        return sum(part.own_cost for part in self.parts())

    def __add__(self, other: Expression | int) -> Expression:
        other = lifted(other)
        if isinstance(self, Number) and isinstance(other, Number):
            return Number(self.value + other.value)
        if isinstance(other, Number) and other.value <= 0:
            return Operation("-", self, Number(-other.value)) if other.value else self
        if self == Number(0):
            return other
        match other:
            case Operation("*", Number(factor), rest) if factor < 0:
                return self - -factor * rest
        return Operation("+", self, other)

    def __sub__(self, other: Expression | int) -> Expression:
        other = lifted(other)
        return self + -other.value if isinstance(other, Number) else Operation("-", self, other)

    def __mul__(self, other: Expression | int) -> Expression:
        other = lifted(other)
        if Number(0) in (self, other):
            return Number(0)
        return self if other == Number(1) else other if self == Number(1) else Operation("*", self, other)

    def __rmul__(self, other: int) -> Expression:
        return Number(other) * self

    def __floordiv__(self, other: Expression | int) -> Expression:
        return self if lifted(other) == Number(1) else apply("//", self, other)

    def __truediv__(self, other: Expression | int) -> Expression:
        return self if lifted(other) == Number(1) else apply("/", self, other)

    def __mod__(self, other: Expression | int) -> Expression:
        return apply("%", self, other)

    def __pow__(self, other: Expression | int) -> Expression:
        return apply("^", self, other)


@dataclass(frozen=True)
class Variable(Expression):
    own_cost = 0.5

    def at(self, n: int) -> int:
        return n

    def over(self, numbers: np.ndarray) -> Any:
        return numbers

    def written(self, style: Style, variable: Written) -> Written:
        return variable

    def as_line(self) -> tuple[int, int]:
        return 1, 0


@dataclass(frozen=True)
class Number(Expression):
    value: int

    @property
    def own_cost(self) -> float:  # type: ignore[override]
        return bits(self.value)

    def at(self, n: int) -> int:
        return self.value

    def over(self, numbers: np.ndarray) -> Any:
        return np.float64(self.value if abs(self.value) < EXACT_FLOATS else np.nan)

    def written(self, style: Style, variable: Written) -> Written:
        return Written(str(self.value), ATOM if self.value >= 0 else PRODUCT)

    def as_line(self) -> tuple[int, int]:
        return 0, self.value


@dataclass(frozen=True, eq=False)
class Block(Variable):
    """The values of many expressions at once, so that one call of `over` screens them all."""

    values: np.ndarray

    def over(self, numbers: np.ndarray) -> Any:
        return self.values


@dataclass(frozen=True)
class Operation(Expression):
    sign: str
    left: Expression
    right: Expression

    @property
    def own_cost(self) -> float:  # type: ignore[override]
        return OPERATORS[self.sign].cost

    def at(self, n: int) -> int:
        left = self.left.at(n)
        if (self.sign, left) in (("and", 0), ("or", 1)):
            return left
        right = self.right.at(n)
        if right <= 0 and self.sign in ("//", "%", "/"):
            raise Undefined("languages agree on positive divisors only")
        return int(OPERATORS[self.sign].exact(left, right))

    def over(self, numbers: np.ndarray) -> Any:
        on_arrays = OPERATORS[self.sign].on_arrays
        return on_arrays(self.left.over(numbers), self.right.over(numbers)) if on_arrays else numbers * np.nan

    def as_line(self) -> tuple[int, int] | None:
        match self.sign, self.left.as_line(), self.right.as_line():
            case "+", (a, b), (c, d):
                return a + c, b + d
            case "-", (a, b), (c, d):
                return a - c, b - d
            case "*", (a, b), (c, d) if not a * c:
                return a * d + b * c, b * d
        return None

    def written(self, style: Style, variable: Written) -> Written:
        sign, binding = self.sign, OPERATORS[self.sign].binding
        if variable.name and (sign in "+-" or self.as_line()):
            return _written_sum(self, style, variable)
        if sign == "*" and self.left == self.right:
            return (self.left**2).written(style, variable)
        if (
            sign == "="
            and self.right == Number(0)
            and isinstance(self.left, Call)
            and self.left.function.name in _PHRASES
        ):
            return Not(self.left).written(style, variable)
        left, right = self.left.written(style, variable), self.right.written(style, variable)
        if sign == "*" and self.left == Number(-1):
            return Written(f"-{right.at_least(POWER)}", SUM)
        needs = {ATOM: (SUM, SUM), POWER: (ATOM, ATOM), COMPARISON: (REMAINDER, REMAINDER)}.get(binding)
        if sign == "divides" and style != "text":
            needs = (POWER, PRODUCT)
        needs = needs or (binding, binding + (sign not in ("+", "and", "or")))
        text = getattr(OPERATORS[sign], style).format(left.at_least(needs[0]), right.at_least(needs[1]))
        if style == "text" and sign in ("//", "%"):
            return Written(text, ATOM if sign == "//" else REMAINDER)
        return Written(text, binding)


def _summands(expression: Expression, sign: int = 1) -> Iterator[tuple[int, Expression]]:
    match expression:
        case Operation("+" | "-" as operator, left, right):
            yield from _summands(left, sign)
            yield from _summands(right, sign if operator == "+" else -sign)
        case Operation("*", Number(factor), rest) if factor < 0:
            yield from _summands(-factor * rest, -sign)
        case _:
            yield sign, expression


def _written_sum(expression: Expression, style: Style, variable: Written) -> Written:
    """With its linear summands and the variable's shift gathered into one multiple and one constant."""
    parts: list[tuple[int, Written]] = []
    slope = constant = place = 0
    for sign, summand in _summands(expression):
        if line := summand.as_line():
            place = len(parts) if line[0] else place
            slope += sign * line[0]
            constant += sign * (line[1] + line[0] * variable.shift)
        else:
            part = summand.written(style, variable)
            parts.append((sign, Written(part.text, SUM) if part.text.startswith("-") else part))
    parts.insert(place, (slope, Written(variable.name, ATOM)))
    parts = [part for part in (*parts, (constant, Written("", ATOM))) if part[0]]
    if added := [part for part in parts if part[0] > 0]:
        parts.insert(0, parts.pop(parts.index(added[0])))
    # A leading minus would bind before a floor division or a remainder.
    text = combination((factor, part.at_least(PRODUCT if added else POWER)) for factor, part in parts)
    return Written(text, SUM if len(parts) > 1 or not added else ATOM if text.isalnum() else PRODUCT)


_PHRASES = {"isprime": "{} is prime", "issquare": "{} is a square"}
SPELLED_OUT = {
    "square": "{0}^2",
    "cube": "{0}^3",
    "power_of_2": "2^{0}",
    "power_of_3": "3^{0}",
    "self_power": "{0}^{0}",
}


@dataclass(frozen=True)
class Call(Expression):
    function: Function
    argument: Expression

    @property
    def own_cost(self) -> float:  # type: ignore[override]
        return self.function.cost

    def at(self, n: int) -> int:
        return self.function.at(self.argument.at(n))

    def over(self, numbers: np.ndarray) -> Any:
        return self.function.over(np.asarray(self.argument.over(numbers)))

    def written(self, style: Style, variable: Written) -> Written:
        name, argument = self.function.name, self.argument.written(style, variable)
        if style == "text" and name in _PHRASES:
            return Written(_PHRASES[name].format(argument.at_least(SUM)), COMPARISON)
        if style == "text" and name in SPELLED_OUT:
            return Written(SPELLED_OUT[name].format(argument.at_least(ATOM)), POWER)
        arguments = ", ".join([argument.text, *map(str, self.function.parameters)])
        if style == "python" and self.function.is_stream:
            name += "_at"
        return Written(f"{pari_name(self.function) if style == 'pari' else name}({arguments})", ATOM)


def pari_name(function: Function) -> str:
    """PARI's own name, or else one with capitals, since it refuses to define a name of its own again."""
    if own := re.fullmatch(r"(\w+)\(n\)", function.pari or ""):
        return own[1]
    return function.classic.label if function.classic else function.name.title().replace("_", "")


@dataclass(frozen=True)
class Not(Expression):
    condition: Expression
    own_cost = 1.0

    def at(self, n: int) -> int:
        return int(not self.condition.at(n))

    def over(self, numbers: np.ndarray) -> Any:
        return 1 - self.condition.over(numbers)

    def written(self, style: Style, variable: Written) -> Written:
        inner = self.condition.written(style, variable)
        if style == "text" and isinstance(self.condition, Call | Among) and inner.binding == COMPARISON:
            is_equation = isinstance(self.condition, Among) and len(self.condition.choices) == 1
            verb, denied = (" = ", " != ") if is_equation else (" is ", " is not ")
            return Written(denied.join(inner.text.rsplit(verb, 1)), COMPARISON)
        return Written(f"{'!' if style == 'pari' else 'not '}{inner.at_least(ATOM)}", COMPARISON)


@dataclass(frozen=True)
class Among(Expression):
    value: Expression
    choices: tuple[int, ...]

    @property
    def own_cost(self) -> float:  # type: ignore[override]
        return min(max(self.choices) + 1, len(self.choices) * math.log2(max(self.choices) + 2))

    def at(self, n: int) -> int:
        return int(self.value.at(n) in self.choices)

    def over(self, numbers: np.ndarray) -> Any:
        values = self.value.over(numbers)
        choices = np.array(self.choices, dtype=float)
        return (choices.take(choices.searchsorted(values), mode="clip") == values) + 0 * values

    def written(self, style: Style, variable: Written) -> Written:
        value, choices = self.value.written(style, variable).text, ", ".join(map(str, self.choices))
        if len(self.choices) == 1:
            return Written(f"{value} {'=' if style == 'text' else '=='} {choices}", COMPARISON)
        if style == "pari":
            return Written(f"setsearch([{choices}], {value}) > 0", COMPARISON)
        return Written(f"{value} {'is in' if style == 'text' else 'in'} {{{choices}}}", COMPARISON)


N = Variable()


def lifted(value: Expression | int) -> Expression:
    return Number(value) if isinstance(value, int) else value


def apply(sign: str, left: Expression | int, right: Expression | int) -> Expression:
    return Operation(sign, lifted(left), lifted(right))


def call(name: str, argument: Expression = N) -> Expression:
    return Call(named(name), argument)
