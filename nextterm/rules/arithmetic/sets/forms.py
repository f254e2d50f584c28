"""Sparse sets as the values of a form, such as k^2 + 1, whose arguments k make a denser set."""

from collections.abc import Iterator
from math import gcd, isqrt

import numpy as np

from nextterm.classics.primitives import PRIMALITY_BITS
from nextterm.core import Terms
from nextterm.rules.arithmetic import properties
from nextterm.rules.arithmetic.expressions import Call, Expression, N, apply, call
from nextterm.rules.arithmetic.functions import with_parameters

# The form, its arguments, and a condition without which it is not a whole number.
Parametrised = tuple[Expression, list[int], list[Expression]]
_SCALES = np.arange(1.0, 241.0)[:, None]
_ROOT_SHIFTS = np.arange(-3.0, 4.0)


def _multiples(terms: Terms) -> Iterator[Parametrised]:
    if (factor := gcd(*terms)) > 1:
        yield factor * N, [term // factor for term in terms], []


def _squares(terms: Terms) -> Iterator[Parametrised]:
    """(k^2 - shift)/scale, which covers every quadratic with small coefficients."""
    if terms[-1] > 1 << 40 or terms[-1] < len(terms) ** 2:
        return
    shifts = (np.round(np.sqrt(_SCALES * terms[-1])) + _ROOT_SHIFTS) ** 2 - _SCALES * terms[-1]
    roots = np.sqrt(abs(_SCALES[..., None] * np.array(terms[-4:-1], dtype=float) + shifts[..., None]))
    for row, column in np.argwhere((roots == np.floor(roots)).all(axis=2))[:1]:
        scale, shift = int(_SCALES[row, 0]), int(shifts[row, column])
        arguments = [isqrt(max(0, scale * term + shift)) for term in terms]
        if all(k * k == scale * term + shift for k, term in zip(arguments, terms)):
            if (common := gcd(*arguments)) ** 2 % scale == 0 == shift % scale:
                yield common**2 // scale * N**2 - shift // scale, [k // common for k in arguments], []
            else:
                yield (N**2 - shift) / scale, arguments, [apply("divides", scale, N**2 - shift)]


def _powers(terms: Terms) -> Iterator[Parametrised]:
    """scale*k^power + shift."""
    for power in range(3, 7):
        if len(terms) ** power <= terms[-1] < 1 << 14 * power:
            for scale in range(1, 17):
                shift = terms[-1] - scale * round((terms[-1] / scale) ** (1 / power)) ** power
                if abs(shift) < min(1000, terms[0]):
                    arguments = [round(((term - shift) / scale) ** (1 / power)) for term in terms]
                    if all(scale * k**power + shift == term for k, term in zip(arguments, terms)):
                        yield scale * N**power + shift, arguments, []
                        return


def _few_digits(terms: Terms) -> Iterator[Parametrised]:
    if terms[-1] >= 10**15:
        return
    texts = [str(term) for term in terms]
    digits = sorted(set("".join(texts)))
    if 1 < len(digits) <= 6 and len(terms) > 2 * len(digits):
        value_of = {digit: place + (digits[0] != "0") for place, digit in enumerate(digits)}
        arguments = [sum(value_of[d] * len(digits) ** i for i, d in enumerate(text[::-1])) for text in texts]
        allowed, reach = int("".join(digits[::-1])), len(digits) ** 13
        yield Call(with_parameters(properties.spelled_with, allowed, array_reach=reach), N), arguments, []
    elif terms[-1] < 10**9 and all(text == text[::-1] for text in texts):
        halves = [int(text[: (len(text) + 1) // 2]) + 10 ** (len(text) // 2) for text in texts]
        yield call("palindrome"), halves, []


def parametrisations(terms: Terms) -> Iterator[Parametrised]:
    """Ways to write positive, increasing terms as a form of increasing arguments."""
    if terms[-1].bit_length() < PRIMALITY_BITS:
        for find in (_squares, _powers, _few_digits):
            yield from find(terms)
        yield N, list(terms), []
        yield from _multiples(terms)
