"""Convolutions of two expressions, as an expression."""

from dataclasses import dataclass

from nextterm.classics.divisors import divisors
from nextterm.classics.primitives import OutOfReach
from nextterm.rules.arithmetic.expressions import Expression, Number, Style, Written
from nextterm.rules.arithmetic.functions import Undefined
from nextterm.rules.arithmetic.operators import ATOM, COMPARISON, POWER, PRODUCT, SUM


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
        other = quotient if self.over_divisors else Written(f"{n} + 1 - k", SUM)
        factors = ((self.left, Written("k", ATOM)), (self.right, other))
        body = (
            "*".join(each.written(style, at).at_least(POWER) for each, at in factors if each != Number(1))
            or "1"
        )
        texts = {
            "text": (f"Sum_{{k=1..{n}}} {body}", f"Sum_{{k|{n}}} {body}"),
            "python": tuple(
                f"sum({body} for k in range(1, {n} + 1){only})" for only in ("", f" if {n} % k == 0")
            ),
            "pari": (f"sum(k=1, {n}, {body})", f"sumdiv({n}, k, {body})"),
        }
        return Written(texts[style][self.over_divisors], COMPARISON if style == "text" else ATOM)
