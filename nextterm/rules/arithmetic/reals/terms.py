"""Real-valued terms in x, in PARI's notation, that can be evaluated to any precision."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass

from flint import arb

from nextterm.rules.arithmetic.operators import ATOM, POWER, PRODUCT, SUM
from nextterm.rules.evidence import bits


@dataclass(frozen=True, eq=False)
class Real:
    text: str
    at: Callable[[arb], arb]  # works at flint's current precision
    cost: float
    binding: int = ATOM

    def at_least(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def _joined(self, sign: str, combine: Callable[[arb, arb], arb], other: Real | int, binding: int) -> Real:
        right = whole(other) if isinstance(other, int) else other
        text = self.at_least(binding + (binding == POWER)) + sign + right.at_least(binding + 1)
        return Real(text, lambda x: combine(self.at(x), right.at(x)), self.cost + right.cost + 1.5, binding)

    def __add__(self, other: Real | int) -> Real:
        return self._joined(" + ", operator.add, other, SUM)

    def __sub__(self, other: Real | int) -> Real:
        return self._joined(" - ", operator.sub, other, SUM)

    def __mul__(self, other: Real | int) -> Real:
        return self._joined("*", operator.mul, other, PRODUCT)

    def __truediv__(self, other: Real | int) -> Real:
        return self._joined("/", operator.truediv, other, PRODUCT)

    def __pow__(self, other: Real | int) -> Real:
        return self._joined("^", operator.pow, other, POWER)

    @property
    def has_x(self) -> bool:
        return bool(re.search(r"\bx\b", self.text))

    def with_variable(self, name: str) -> str:
        return re.sub(r"\bx\b", name if name.isalpha() else f"({name})", self.text)

    @property
    def value(self) -> arb:
        """Of a term without x."""
        return self.at(arb(0))


def whole(value: int) -> Real:
    return Real(str(value), lambda _: arb(value), bits(value), ATOM if value >= 0 else SUM)


def fraction(numerator: int, denominator: int) -> Real:
    return whole(numerator) if denominator == 1 else whole(numerator) / denominator


def function(notation: str, compute: Callable[[arb], arb], cost: float = 4.0) -> Callable[[Real], Real]:
    return lambda inner: Real(notation.format(inner.text), lambda x: compute(inner.at(x)), inner.cost + cost)


X = Real("x", lambda x: x, 0.5)
ONE = Real("1", lambda _: arb(1), 0.5)
PI = Real("Pi", lambda _: arb.pi(), 2.0)
E = Real("exp(1)", lambda _: arb.const_e(), 3.0)
EULER = Real("Euler", lambda _: arb.const_euler(), 4.0)
CATALAN = Real("Catalan", lambda _: arb.const_catalan(), 5.0)
LOG_GLAISHER = Real("(1/12 - zeta'(-1))", lambda _: arb.const_glaisher().log(), 6.0)

sqrt, log, exp = (
    function("sqrt({})", arb.sqrt, 2),
    function("log({})", arb.log, 3),
    function("exp({})", arb.exp, 3),
)
sin, cos, tan = function("sin({})", arb.sin), function("cos({})", arb.cos), function("tan({})", arb.tan)
asin, atan = function("asin({})", arb.asin), function("atan({})", arb.atan)
gamma, zeta = function("gamma({})", arb.gamma), function("zeta({})", arb.zeta)
PHI = (sqrt(whole(5)) + 1) / 2

FUNCTIONS = [
    *(sqrt, log, exp, sin, cos, tan, asin, atan, gamma, zeta),
    *(
        function(f"{name}({{}})", getattr(arb, name), 6)
        for name in ["acos", "sinh", "cosh", "tanh", "asinh", "acosh"]
    ),
    lambda inner: ONE / inner,
    lambda inner: inner**2,
    lambda inner: inner**3,
    lambda inner: inner ** fraction(1, 3),
    lambda inner: inner**inner,
    lambda inner: whole(2) ** inner,
    lambda inner: inner + 1,
    lambda inner: inner - 1,
    lambda inner: ONE - inner,
    function("lambertw({})", arb.lambertw, 6),
    function("psi({})", arb.digamma, 6),
    function("(1 - erfc({}))", arb.erf, 7),
    function("dilog({})", lambda value: value.polylog(2), 7),
    function("agm(1, {})", arb.agm, 7),
    function("(-real(eint1(-({}))))", arb.ei, 7),
    *(function(f"besseli({k}, {{}})", lambda value, k=k: value.bessel_i(k), 7) for k in (0, 1)),  # type: ignore[misc]
    *(function(f"besselj({k}, {{}})", lambda value, k=k: value.bessel_j(k), 7) for k in (0, 1)),  # type: ignore[misc]
]
