"""Writes formulas as the OEIS does. PARI reads the same text, and Python once ^ is replaced."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import groupby

from flint import fmpz, fmpz_poly

LONGEST_NUMBER = 40
MOST_INITIAL_VALUES = 12


def number(value: int | Fraction) -> str:
    """A number for a reader, with the middle of a huge one left out."""
    if isinstance(value, Fraction):
        return "/".join(map(number, value.as_integer_ratio())).removesuffix("/1")
    digits = str(fmpz(value))
    if len(digits) <= LONGEST_NUMBER:
        return digits
    return f"{digits[:10]}...{digits[-10:]} ({len(digits.lstrip('-'))} digits)"


def power(base: str, exponent: int) -> str:
    if exponent < 0:
        return f"{base}^({exponent})"
    return "" if exponent == 0 else base if exponent == 1 else f"{base}^{exponent}"


def product(factors: Iterable[str]) -> str:
    """
    >>> product(["A", "A", "", "B"])
    'A^2*B'
    """
    return "*".join(power(factor, len(list(run))) for factor, run in groupby(factors) if factor)


def shifted(variable: str, shift: int) -> str:
    return f"{variable}{shift:+}" if shift else variable


def combination(summands: Iterable[tuple[int, str]], space: str = " ") -> str:
    """
    >>> combination([(-1, "x"), (0, "y"), (3, "z"), (-1, "")])
    '-x + 3*z - 1'
    """
    text = ""
    for coefficient, factor in summands:
        if coefficient:
            sign = f"{space}{'-' if coefficient < 0 else '+'}{space}" if text else "-" * int(coefficient < 0)
            magnitude = "" if abs(coefficient) == 1 and factor else str(fmpz(abs(coefficient)))
            text += sign + product([magnitude, factor])
    return text or "0"


def polynomial(poly: fmpz_poly, variable: str, space: str = "") -> str:
    """Powers of x rise, as in a series, and those of any other variable fall."""
    summands = [(int(value), power(variable, exponent)) for exponent, value in enumerate(poly.coeffs())]
    return combination(summands if variable == "x" else summands[::-1], space)


def bracketed(text: str) -> str:
    return f"({text})" if "+" in text or "-" in text[1:] else text


def filled(template: str, slots: dict[str, str]) -> str:
    """The template with each whole word that names a slot replaced."""
    return re.sub(r"\w+", lambda word: slots.get(word[0], word[0]), template)


def factored(poly: fmpz_poly, variable: str) -> tuple[int, str]:
    """A polynomial as a constant and a product of irreducible factors.

    >>> factored(fmpz_poly([0, -6, -6]), "n")
    (-6, 'n*(n+1)')
    """
    constant, factors = poly.factor()
    texts = []
    for factor, exponent in sorted(
        factors, key=lambda pair: (len(pair[0]), list(map(abs, pair[0].coeffs()[::-1])))
    ):
        if variable == "x" and factor[0] < 0:
            factor, constant = -factor, constant * (-1) ** exponent
        texts.append(power(bracketed(polynomial(factor, variable)), exponent))
    return int(constant), product(texts)


def weighted_sum(summands: Iterable[tuple[fmpz_poly, str]], variable: str) -> str:
    """A sum whose coefficients are polynomials."""
    parts = [(factored(poly, variable), factor) for poly, factor in summands]
    return combination((constant, product([weight, factor])) for (constant, weight), factor in parts)


def initial_values(values: Sequence[int], offset: int) -> str:
    """The clause that ends a recurrence.

    >>> initial_values([1, 1, 2], 0)
    ', a(0) = a(1) = 1, a(2) = 2'
    """
    if len(values) > MOST_INITIAL_VALUES:
        return f" for n >= {offset + len(values)}"
    if len(values) > 4:
        return f", a({offset}..{offset + len(values) - 1}) = {', '.join(map(number, values))}"
    runs = groupby(enumerate(values, offset), key=lambda pair: pair[1])
    return "".join(f", {''.join(f'a({n}) = ' for n, _ in run)}{number(value)}" for value, run in runs)


def _as_operand(formula: str, statement: str) -> str:
    """The formula, in brackets if it needs them in the place of b(n)."""
    outermost, removed = formula, 1
    while removed:
        outermost, removed = re.subn(r"\([^()]*\)", "", outermost)
    if re.search(r"(= |\()b\(n\)($|[ )])", statement):
        return formula
    operators = "" if re.search(r"\^b\(n\)|b\(n\)\^", statement) else "*^!"
    return formula if re.fullmatch(rf"[\w{operators}]*", outermost) else f"({formula})"


def composed(statement: str, about_image: str) -> str:
    """Joins a statement that uses a sequence b to the description of b, which calls it a.

    >>> composed("a(n) = 2^b(n)", "a(n) = n + 1")
    'a(n) = 2^(n + 1)'
    >>> composed("a(n) = 2^b(n)", "a(n) = 3*a(n-1), a(0) = 1")
    'a(n) = 2^b(n), where b(n) = 3*b(n-1), b(0) = 1'
    """
    explicit = re.fullmatch(r"a\(n\) = (.*?)(, where .*)?", about_image)
    if explicit and "b(n)" in statement and not re.search(r"\b[a-z]\d*\(| [a-z]{2,} |;", explicit[1]):
        return statement.replace("b(n)", _as_operand(explicit[1], statement)) + (explicit[2] or "")
    name = next(name for name in "bcuvwyz" if not re.search(rf"\b{name}\(", about_image))
    joint = "where" if re.match(r"a\(", about_image) else f"where {name} obeys:"
    statement, about_image = (
        re.sub(r"\bb\(", f"{name}(", statement),
        re.sub(r"\ba\(", f"{name}(", about_image),
    )
    return f"{statement}, {joint} {about_image}"
