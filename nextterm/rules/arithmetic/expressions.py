"""Expressions in n: evaluated exactly, screened on arrays, and written as text or code.

>>> condition = call("isprime", 2 * N + 1)
>>> condition.at(5), condition.write("text"), (call("sigma", N) % N).write("text")
(1, '2*n + 1 is prime', 'sigma(n) mod n')

On arrays, whole numbers are held as floats. NaN stands for any value that a float might not hold exactly or
that no table has; `at` decides those.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from nextterm.classics.divisors import divisors
from nextterm.classics.primitives import OutOfReach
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

Style = Literal["text", "python", "pari"]


class Written(NamedTuple):
    text: str
    binding: int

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

    def write(self, style: Style, variable: str = "n") -> str:
        return self.written(style, Written(variable, ATOM if variable.isalpha() else SUM)).text

    def parts(self) -> Iterator["Expression"]:
        """Itself and everything inside it."""
        yield self
        for value in vars(self).values():
            if isinstance(value, Expression):
                yield from value.parts()

    own_cost = 0.0

    @property
    def cost(self) -> float:
        """Bits that it takes to state it."""
        return sum(part.own_cost for part in self.parts())

    def __add__(self, other: "Expression | int") -> "Expression":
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

    def __sub__(self, other: "Expression | int") -> "Expression":
        other = lifted(other)
        return self + -other.value if isinstance(other, Number) else Operation("-", self, other)

    def __mul__(self, other: "Expression | int") -> "Expression":
        other = lifted(other)
        if Number(0) in (self, other):
            return Number(0)
        return self if other == Number(1) else other if self == Number(1) else Operation("*", self, other)

    def __rmul__(self, other: int) -> "Expression":
        return Number(other) * self

    def __floordiv__(self, other: "Expression | int") -> "Expression":
        return self if lifted(other) == Number(1) else apply("//", self, other)

    def __truediv__(self, other: "Expression | int") -> "Expression":
        return self if lifted(other) == Number(1) else apply("/", self, other)

    def __mod__(self, other: "Expression | int") -> "Expression":
        return apply("%", self, other)

    def __pow__(self, other: "Expression | int") -> "Expression":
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

    def written(self, style: Style, variable: Written) -> Written:
        sign, binding = self.sign, OPERATORS[self.sign].binding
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


_PHRASES = {"isprime": "{} is prime", "issquare": "{} is a square"}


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
        arguments = ", ".join([argument.text, *map(str, self.function.parameters)])
        if style == "python" and self.function.is_stream:
            name += "_at"
        return Written(f"{pari_name(self.function) if style == 'pari' else name}({arguments})", ATOM)


def pari_name(function: Function) -> str:
    """PARI refuses to define a name of its own again, and has no names with capitals like these."""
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
        if style == "text" and isinstance(self.condition, Call) and inner.binding == COMPARISON:
            return Written(" is not ".join(inner.text.rsplit(" is ", 1)), COMPARISON)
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


@dataclass(frozen=True)
class Convolution(Expression):
    """Sum of left(k)*right(n/k) over the divisors of n, or else of left(k)*right(n+1-k) for k = 1..n."""

    left: Expression
    right: Expression
    over_divisors: bool
    own_cost = 4.0

    def at(self, n: int) -> int:
        if n < 1:
            raise Undefined("a convolution starts at 1")
        if self.over_divisors:
            return sum(self.left.at(d) * self.right.at(n // d) for d in divisors(n))
        if n > 1000:
            raise OutOfReach("too long a sum")
        return sum(self.left.at(k) * self.right.at(n + 1 - k) for k in range(1, n + 1))

    def written(self, style: Style, variable: Written) -> Written:
        n = variable.at_least(ATOM)
        quotient = Written(f"{n} // k" if style == "python" else f"{n}/k", PRODUCT)
        other = quotient if self.over_divisors else Written(f"{n}+1-k", SUM)
        factors = ((self.left, Written("k", ATOM)), (self.right, other))
        body = "*".join(each.written(style, at).at_least(POWER) for each, at in factors if each != Number(1))
        texts = {
            "text": (f"Sum_{{k=1..{n}}} {body}", f"Sum_{{k|{n}}} {body}"),
            "python": tuple(
                f"sum({body} for k in range(1, {n} + 1){only})" for only in ("", f" if {n} % k == 0")
            ),
            "pari": (f"sum(k=1, {n}, {body})", f"sumdiv({n}, k, {body})"),
        }
        return Written(texts[style][self.over_divisors], COMPARISON if style == "text" else ATOM)


N = Variable()


def lifted(value: Expression | int) -> Expression:
    return Number(value) if isinstance(value, int) else value


def apply(sign: str, left: Expression | int, right: Expression | int) -> Expression:
    return Operation(sign, lifted(left), lifted(right))


def call(name: str, argument: Expression = N) -> Expression:
    return Call(named(name), argument)
