"""What formulas here have beyond the rules' expressions: k, earlier terms, sums, searches and cases."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from nextterm.classics.divisors import divisors
from nextterm.classics.primitives import OutOfReach
from nextterm.rules.arithmetic.expressions import Expression, N, Number, Operation, Style, Written
from nextterm.rules.arithmetic.functions import Undefined
from nextterm.rules.arithmetic.operators import ATOM, COMPARISON, EITHER, SUM

MOST_BITS = 14_000


@dataclass
class Context:
    """The terms so far, the index of the first, and how many more steps sums and searches may take."""

    terms: list[int]
    start: int
    steps: int

    def spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise OutOfReach("too many steps")


class Point(int):
    """An index n that carries what else an expression may read."""

    k: int
    context: Context


def point(n: int, k: int, context: Context) -> Point:
    made = Point(n)
    made.k, made.context = k, context
    return made


def _context(n: int) -> Context:
    assert isinstance(n, Point)
    return n.context


@dataclass(frozen=True)
class Second(Expression):
    """The variable k: a column, or what a sum or a search runs over."""

    def at(self, n: int) -> int:
        assert isinstance(n, Point)
        return n.k

    def written(self, style: Style, variable: Written) -> Written:
        return Written("k", ATOM)


K = Second()


@dataclass(frozen=True)
class Term(Expression):
    index: Expression

    def at(self, n: int) -> int:
        context, index = _context(n), self.index.at(n)
        if not context.start <= index < n:
            raise Undefined("not an earlier term")
        return context.terms[index - context.start]

    def written(self, style: Style, variable: Written) -> Written:
        return Written(f"a({self.index.written(style, variable).text.replace('n - ', 'n-')})", ATOM)


@dataclass(frozen=True)
class Binomial(Expression):
    top: Expression
    bottom: Expression

    def at(self, n: int) -> int:
        top, bottom = self.top.at(n), self.bottom.at(n)
        if top < 0 or min(bottom, top - bottom) * top.bit_length() > MOST_BITS:
            raise OutOfReach("no such binomial coefficient, or too large a one")
        return math.comb(top, bottom) if bottom >= 0 else 0

    def written(self, style: Style, variable: Written) -> Written:
        top, bottom = self.top.written(style, variable), self.bottom.written(style, variable)
        if style == "python":
            return Written(
                f"(math.comb({top.text}, {bottom.text}) if {bottom.at_least(SUM)} >= 0 else 0)", ATOM
            )
        return Written(f"binomial({top.text}, {bottom.text})", ATOM)


@dataclass(frozen=True)
class Concatenation(Expression):
    left: Expression
    right: Expression

    def at(self, n: int) -> int:
        left, right = self.left.at(n), self.right.at(n)
        if min(left, right) < 0 or right.bit_length() > MOST_BITS:
            raise OutOfReach("a negative number, or too long a one")
        return left * 10 ** len(str(right)) + right

    def written(self, style: Style, variable: Written) -> Written:
        forms = {"text": "concat({}, {})", "python": 'int("%d%d" % ({}, {}))', "pari": "eval(Str({}, {}))"}
        texts = (each.written(style, variable).text for each in (self.left, self.right))
        return Written(forms[style].format(*texts), ATOM)


@dataclass(frozen=True)
class Cases(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression

    def at(self, n: int) -> int:
        return (self.then if self.condition.at(n) else self.otherwise).at(n)

    def written(self, style: Style, variable: Written) -> Written:
        test, then, otherwise = (
            each.written(style, variable).text for each in (self.condition, self.then, self.otherwise)
        )
        if style == "text":
            return Written(f"{then} if {test}, otherwise {otherwise}", EITHER)
        form = "({1} if {0} else {2})" if style == "python" else "if({0}, {1}, {2})"
        return Written(form.format(test, then, otherwise), ATOM)


@dataclass(frozen=True)
class Total(Expression):
    """The sum of `body` for k from `first` to `last`, or for those of them that divide `last`."""

    body: Expression
    first: int
    last: Expression
    over_divisors: bool = False

    def indices(self, n: int) -> range | list[int]:
        last = self.last.at(n)
        if last < self.first - 1 + self.over_divisors:
            raise Undefined("no such sum")
        return divisors(last) if self.over_divisors else range(self.first, last + 1)

    def at(self, n: int) -> int:
        indices, total = self.indices(n), 0
        _context(n).spend(len(indices))
        inner = point(n, 0, _context(n))
        for inner.k in indices:
            total += self.body.at(inner)
        return total

    def written(self, style: Style, variable: Written) -> Written:
        body, last = self.body.written(style, variable), self.last.written(style, variable)
        if style == "text":
            span = f"k|{last.at_least(ATOM)}" if self.over_divisors else f"k={self.first}..{last.text}"
            return Written(f"Sum_{{{span}}} {body.at_least(SUM + 1)}", COMPARISON)
        if style == "pari":
            head = f"sumdiv({last.text}, k" if self.over_divisors else f"sum(k={self.first}, {last.text}"
            return Written(f"{head}, {body.text})", ATOM)
        only = f" if {last.at_least(ATOM)} % k == 0" * self.over_divisors
        return Written(f"sum({body.text} for k in range({self.first}, {last.text} + 1){only})", ATOM)


@dataclass(frozen=True)
class Least(Expression):
    """The least k above `floor` that meets the condition and, if `unused`, is no earlier term."""

    condition: Expression
    floor: Expression
    unused: bool

    def at(self, n: int) -> int:
        context = _context(n)
        used = set(context.terms[: n - context.start]) if self.unused else ()
        inner = point(n, self.floor.at(n) + 1, context)
        while inner.k in used or not self.condition.at(inner):
            context.spend(1)
            inner.k += 1
        return inner.k

    def written(self, style: Style, variable: Written) -> Written:
        test, floor = (each.written(style, variable).text for each in (self.condition, self.floor))
        if style == "text":
            new = " not yet in the sequence" * self.unused
            return Written(f"the least k > {floor}{new} such that {test}", EITHER)
        if style == "python":
            new = "k not in terms and " * self.unused
            return Written(f"next(k for k in range(({floor}) + 1, 10**18) if {new}({test}))", ATOM)
        new = "!setsearch(Set(terms), k) && " * self.unused
        return Written(f"(() -> for(k = ({floor}) + 1, oo, if({new}({test}), return(k))))()", ATOM)


def rewritten(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """The expression with `change` applied to every part, the innermost first."""
    inner = {name: part for name, part in vars(expression).items() if isinstance(part, Expression)}
    changed = {name: rewritten(part, change) for name, part in inner.items()}
    return change(replace(expression, **changed) if inner else expression)  # type: ignore[type-var]


def _folded(part: Expression) -> Expression:
    match part:
        case Operation(
            "+" | "-" as outer, Operation("+" | "-" as inner, rest, Number(first)), Number(second)
        ):
            return rest + ((first if inner == "+" else -first) + (second if outer == "+" else -second))
    return part


def reindexed(expression: Expression, shift: int) -> Expression:
    """The same formula for a sequence whose indices are lower by `shift`."""

    def change(part: Expression) -> Expression:
        if isinstance(part, Term):
            return Term(_folded(part.index - shift))
        return N + shift if part == N else _folded(part)

    return rewritten(expression, change)
