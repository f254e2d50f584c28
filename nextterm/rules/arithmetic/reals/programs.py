"""Real terms in exported programs: as decimals in Python, and as integer roots in LODA."""

import re
from collections.abc import Callable
from decimal import Decimal, localcontext

from flint import arb, ctx

from nextterm.rules.arithmetic.programs import python_program
from nextterm.rules.arithmetic.reals import decimals
from nextterm.rules.arithmetic.reals.relations import find_equation
from nextterm.rules.arithmetic.reals.terms import ONE, X

SURD_BITS = 600  # a relation between powers that holds this far is taken to be exact
HIGHEST_ROOT = 24


def in_python(text: str) -> str:
    """A term in PARI's notation as an expression in the functions of `decimals`.

    >>> in_python("2*Pi^x")
    'Decimal(2)*pi()**x'
    """
    text = text.replace("zeta'", "zeta_slope").replace("-real(eint1(-", "(ei(").replace("^", "**")
    text = re.sub(r"\b(Pi|Euler|Catalan)\b", lambda name: f"{name[1].lower()}()", text)
    return re.sub(r"\b\d+\b", r"Decimal(\g<0>)", text)


def decimal_program(main: str, *imported: Callable[..., object]) -> str:
    """`main`, after the functions of `decimals` that it calls."""
    called = [vars(decimals)[name] for name in re.findall(r"\b(\w+)\(", main) if name in vars(decimals)]
    return python_program([Decimal, localcontext, *imported, *called], main)


def floor_of_multiple(number: arb, multiplier: str) -> str | None:
    """floor(number*multiplier) in integers, if the positive number is a quadratic surd or a pure root.

    The number must be good to more than SURD_BITS, and the multiplier must not be negative.
    """
    with ctx.workprec(2 * SURD_BITS):
        for powers in (
            [X**degree, ONE] if degree else [X**2, X, ONE]
            for degree in (1, 2, 0, *range(3, HIGHEST_ROOT + 1))
        ):
            equation = find_equation(powers, [each.at(number) for each in powers], SURD_BITS)
            if equation is None or equation.cost > SURD_BITS / 4:
                continue
            factors = [factor for factor, _ in equation.summands]
            factors = factors if factors[0] > 0 else [-factor for factor in factors]
            if len(factors) == 2:
                degree = int(powers[0].text.removeprefix("x^"))
                return f"nrt({-factors[1]}*({multiplier})^{degree} // {factors[0]}, {degree})"
            a, b, c = factors
            root = f"sqrtint({b * b - 4 * a * c}*({multiplier})^2)"
            signed = f"+ {root}" if 2 * a * number + b > 0 else f"- {root} - (({multiplier}) > 0)"
            return f"(({-b}*({multiplier}) {signed}) // {2 * a})"
    return None
