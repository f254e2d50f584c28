"""Gathers like terms and like factors. Products of sums are left as they are, since they are mostly shorter."""

import math
from fractions import Fraction
from functools import reduce

from nextterm.formula.expression import Expression, Node, Variable, bits, is_constant, node, write
from nextterm.formula.operations import ADD, DIV, EXP, LOG, MUL, NEG, OPERATIONS, POW, SQRT, SQUARE, SUB

Factors = frozenset[tuple[Expression, int]]  # bases and their exponents
Terms = dict[Factors, Fraction]

_NONE: Factors = frozenset()
_LARGEST_EXPONENT = 64


def simplify(expression: Expression) -> Expression:
    try:
        return _sum(_terms(expression))
    except ZeroDivisionError, OverflowError:
        return expression


def _atom(expression: Expression) -> Terms:
    return {frozenset({(expression, 1)}): Fraction(1)}


def _scaled(terms: Terms, scale: Fraction | int) -> Terms:
    return {factors: scale * weight for factors, weight in terms.items()}


def _is_sum(expression: Expression) -> bool:
    return isinstance(expression, Node) and expression.operation in (ADD, SUB)


def _terms(expression: Expression) -> Terms:
    if isinstance(expression, Variable):
        return _atom(expression)
    if not isinstance(expression, Node):
        return {_NONE: Fraction(repr(expression))} if expression else {}
    operation, arguments = expression.operation, [_terms(each) for each in expression.arguments]
    if operation in (ADD, SUB):
        left, right = arguments[0], _scaled(arguments[1], 1 if operation is ADD else -1)
        return {
            key: total for key in left | right if (total := left.get(key, 0) + right.get(key, Fraction(0)))
        }
    if operation is NEG:
        return _scaled(arguments[0], -1)
    if operation in (MUL, DIV):
        return _product((arguments[0], 1), (arguments[1], 1 if operation is MUL else -1))
    if operation is SQUARE:
        return _product((arguments[0], 2))
    if operation is EXP:
        return _exponential(arguments[0])
    if operation is POW:
        return _raised(*arguments)
    match whole := node(operation, *map(_sum, arguments)):
        case Node(root, (Node(power, (base, 2)),)) if root is SQRT and power is POW:
            return _atom(node(OPERATIONS["abs"], base))
    return _atom(whole)


def _raised(base: Terms, exponent: Terms) -> Terms:
    power = _sum(exponent)
    if isinstance(power, int) and abs(power) <= _LARGEST_EXPONENT:
        return _product((base, power))
    return _atom(node(POW, _sum(base), power))


def _exponential(exponent: Terms) -> Terms:
    """exp(k*log(b) + rest) is b**k*exp(rest)."""
    powers, rest = [], {}
    for factors, weight in exponent.items():
        logs = [
            base for base, times in factors if times == 1 and isinstance(base, Node) and base.operation is LOG
        ]
        if len(logs) == 1:
            powers.append(_raised(_terms(logs[0].arguments[0]), {factors - {(logs[0], 1)}: weight}))
        else:
            rest[factors] = weight
    if rest:
        powers.append(_atom(node(EXP, _sum(rest))))
    return _product(*((power, 1) for power in powers))


def _as_one_term(terms: Terms) -> Terms:
    """A sum's common denominator joins the weight, so that a product of whole numbers is divided last."""
    if len(terms) <= 1:
        return terms or {_NONE: Fraction(0)}
    return _atom(whole) if _is_sum(whole := _sum(terms)) else _terms(whole)


def _product(*powers: tuple[Terms, int]) -> Terms:
    weight, exponents = Fraction(1), dict[Expression, int]()
    for terms, power in powers:
        [(factors, own)] = _as_one_term(terms).items()
        weight *= Fraction(own) ** power
        for base, times in factors:
            exponents[base] = exponents.get(base, 0) + times * power
    exponents = {base: times for base, times in exponents.items() if times}
    if list(exponents.values()) == [1] and abs(weight) == 1 and _is_sum(only := next(iter(exponents))):
        return _scaled(_terms(only), weight)
    for base in sorted(exponents, key=write):
        # -a*(b - c) reads better as a*(c - b).
        if weight < 0 and exponents[base] % 2 and isinstance(base, Node) and base.operation is SUB:
            flipped = _sum(_scaled(_terms(base), -1))
            weight, exponents[flipped] = -weight, exponents.pop(base) + exponents.get(flipped, 0)
    return {frozenset(exponents.items()): weight} if weight else {}


def _decimal(weight: Fraction) -> float | None:
    """The weight as a decimal, if that is exact and simpler than the fraction."""
    if weight.denominator == 1 or Fraction(repr(decimal := float(weight))) != weight:
        return None
    as_fraction = bits(weight.denominator) + (bits(weight.numerator) + 2 if abs(weight.numerator) > 1 else 0)
    return decimal if bits(decimal) < as_fraction and weight.denominator > 4 else None


def _term(factors: Factors, weight: Fraction) -> Expression:
    decimal = _decimal(weight)
    top, bottom = (decimal, 1) if decimal else (weight.numerator, weight.denominator)
    above: list[Expression] = [top] * (abs(top) != 1)
    below: list[Expression] = [bottom] * (bottom != 1)
    for base, times in sorted(factors, key=lambda factor: _order(factor[0])):
        (above if times > 0 else below).append(base if abs(times) == 1 else node(POW, base, abs(times)))
    if top == -1:
        above = [node(NEG, above[0]), *above[1:]] if above else [-1]

    def multiplied(row: list[Expression]) -> Expression:
        return reduce(lambda left, right: node(MUL, left, right), row or [1])

    return node(DIV, multiplied(above), multiplied(below)) if below else multiplied(above)


def _order(base: Expression) -> tuple[int, int, str]:
    """Constants, then variables as they were given, then the rest."""
    if isinstance(base, Variable):
        return 1, base.column, ""
    return 0 if is_constant(base) else 2, 0, write(base)


def _sum(terms: Terms) -> Expression:
    if sum(weight.denominator > 1 and not _decimal(weight) for weight in terms.values()) > 1:
        weights = terms.values()
        common = Fraction(
            math.gcd(*(w.numerator for w in weights)), math.lcm(*(w.denominator for w in weights))
        )
        return _term(frozenset({(_sum(_scaled(terms, 1 / common)), 1)}), common)

    def place(factors: Factors) -> tuple[object, ...]:
        varying = [(base, times) for base, times in factors if not is_constant(base)]
        return not varying, -sum(times for _, times in varying), sorted((_order(b), -t) for b, t in factors)

    order = sorted(terms, key=place)
    if not order:
        return 0
    first = next((factors for factors in order if terms[factors] > 0), order[0])
    total = _term(first, terms[first])
    for factors in order:
        if factors != first:
            total = node(ADD if terms[factors] > 0 else SUB, total, _term(factors, abs(terms[factors])))
    return total
