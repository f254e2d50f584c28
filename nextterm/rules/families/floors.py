"""Rounded real functions: Beatty sequences, floor(c*n^2), round(c^n), ceiling(n^c) and the like.

The terms confine c to an interval. A constant in it that is much simpler than its width allows makes a rule.
Otherwise the interval still tells which next terms are likely.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise, takewhile
from math import ceil, floor, log2

import numpy as np
from flint import arb, ctx

from nextterm.core import Candidate, Effort, Language, Terms
from nextterm.rules.arithmetic.formulas import definition_of_a, from_index
from nextterm.rules.arithmetic.hunches import hunch
from nextterm.rules.arithmetic.reals.programs import SURD_BITS, decimal_program, floor_of_multiple, in_python
from nextterm.rules.arithmetic.reals.table import simplest_between
from nextterm.rules.arithmetic.reals.terms import Real, X, fraction, function, log, sqrt, whole
from nextterm.rules.evidence import information, propose
from nextterm.rules.notation import shifted
from nextterm.rules.programs import loda_program
from nextterm.streams import StreamingRule

ORDER = 58

LARGEST_SCREENED = 10**13
MOST_SCREENED = 200
MOST_BITS = 40_000
SEARCH_COST = 6.0
ROUNDINGS = {"floor": 0.0, "round": 0.5, "ceil": 1.0}  # what each adds before rounding down
STARTS = (1, 0, 2)
_GROWTHS = [
    *(X, X**2, X**3, sqrt(X), X ** fraction(3, 2), log(X), X * log(X), X * (X + 1) / 2),
    *(whole(2) ** X, whole(10) ** X, function("gamma({} + 1)", lambda x: (x + 1).gamma())(X)),
]
_WHOLE_GROWTHS = (X, X**2, X**3, whole(2) ** X, whole(10) ** X)
_SHAPES: list[Callable[[Real], Real]] = [
    *(lambda c, growth=growth: growth if c.text == "1" else c * growth for growth in _GROWTHS),  # type: ignore[misc]
    lambda c: c**X,
    lambda c: X**c,
]


@dataclass(frozen=True)
class Rounded(StreamingRule):
    """Term i is `real` at start + i, rounded, except for those in `head`."""

    real: Real
    rounding: str
    start: int
    length: int
    head: Terms

    def term(self, place: int) -> int | None:
        with ctx.workprec(64):
            size = self.real.at(arb(self.start + place)).abs_upper().log_base(2).max(arb(0))
        if not size < MOST_BITS:
            return None
        with ctx.workprec(int(float(size)) + 256):
            # A ball cannot show that a value is whole, so what is within 2^-128 of whole is taken to be.
            nudge = arb(2) ** -128 * (-1 if self.rounding == "ceil" else 1)
            value = (
                (self.real.at(arb(self.start + place)) + ROUNDINGS[self.rounding] + nudge)
                .floor()
                .unique_fmpz()
            )
        return None if value is None else int(value)

    def stream(self, count: int) -> Iterator[int]:
        values = map(self.term, range(self.length, self.length + count))
        return takewhile(lambda value: value is not None, values)  # type: ignore[arg-type]

    def _text(self, offset: int) -> str:
        return self.real.with_variable(shifted("n", self.start - offset))

    def describe(self, offset: int = 0) -> str:
        rounding = "ceiling" if self.rounding == "ceil" else self.rounding
        return f"a(n) = {rounding}({self._text(offset)}){from_index(self.head, offset)}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        index, sign = shifted("n", self.start - offset), "-" if self.rounding == "ceil" else "+"
        if language == "loda":
            return self._in_loda(index, offset)
        digits = "150 + 6*({})" if re.search(r"\^x|gamma\(x", self.real.text) else "150"
        if language == "pari":
            body = f"localprec({digits.format(index)}); {self.rounding}({self._text(offset)} {sign} 2.^-128)"
            return definition_of_a(language, self.head, offset, body) + "\n"
        nudged = in_python(f"{self.real.text}{' + 1/2' * (self.rounding == 'round')} {sign} 2^-128")
        rounding = ceil if self.rounding == "ceil" else floor
        main = (
            f"def rounded(x):\n    with localcontext(prec={digits.format('int(x)')}):\n"
            f"        return {rounding.__name__}({nudged})\n\n\n"
        )
        main += definition_of_a(language, self.head, offset, f"rounded(Decimal({index}))")
        return decimal_program(main, rounding)

    def _in_loda(self, index: str, offset: int) -> str | None:
        """For rational functions, and for a root times a whole function."""
        if not re.search(r"[A-Za-z]{2}|\^\(\d+/", self.real.text):
            return loda_program(f"{self.rounding}({self._text(offset)})", offset, self.head)
        growth = next((each for each in _WHOLE_GROWTHS if self.real.text.endswith(f"*{each.text}")), None)
        if growth is None:
            return None
        with ctx.workprec(2 * SURD_BITS):
            constant = self.real.at(arb(1)) / growth.at(arb(1))
        multiplier = f"{'2*' * (self.rounding == 'round')}{growth.with_variable(index)}"
        whole = floor_of_multiple(constant, multiplier)
        forms = {"floor": "{0}", "round": "({0} + 1)//2", "ceil": "{0} + ({1} > 0)"}
        return whole and loda_program(forms[self.rounding].format(whole, multiplier), offset, self.head)


@cache
def _growth_table() -> np.ndarray:
    """[shape, n]: what c, or its logarithm for c^n, is multiplied by."""
    indices = [arb(n) for n in range(MOST_SCREENED + max(STARTS) + 1)]
    with ctx.workprec(64):
        return np.array([[float(growth.at(n)) for n in indices] for growth in (*_GROWTHS, X, log(X))])


def _linearised(values: np.ndarray) -> np.ndarray:
    """[shape, ...]: the values, or their logarithms for the two shapes that are powers."""
    return np.array([values] * len(_GROWTHS) + [np.log(np.maximum(values, 0))] * 2)


def _homogeneous(terms: Terms) -> Iterator[Candidate]:
    screened = np.array(list(takewhile(LARGEST_SCREENED.__gt__, terms[:MOST_SCREENED]))[2:], dtype=float)
    if len(screened) < 6:
        return
    growths = _growth_table()[:, np.array(STARTS)[:, None] + np.arange(2, len(screened) + 3)][:, :, None]
    least = screened - np.array(list(ROUNDINGS.values()))[:, None]
    with np.errstate(all="ignore"):
        low = (_linearised(least)[:, None] / growths[..., :-1]).max(axis=-1)
        high = (_linearised(least + 1)[:, None] / growths[..., :-1]).min(axis=-1)
    for fitting in np.argwhere((low > 0) & (low < high))[:4].tolist():
        shape, start, rounding = fitting[0], STARTS[fitting[1]], list(ROUNDINGS)[fitting[2]]
        ends = np.array([low[*fitting], high[*fitting]])
        bounds = (np.exp(ends) if shape == len(_GROWTHS) else ends) * (1 - 1e-14, 1 + 1e-14)
        constant = simplest_between(*bounds.tolist())
        known_bits = log2(bounds[1] / (bounds[1] - bounds[0]))
        if constant.cost < known_bits + 2:
            rule = Rounded(_SHAPES[shape](constant), rounding, start, len(terms), ())
            if all(rule.term(place) == terms[place] for place in range(len(terms) - 1, 1, -1)):
                skipped = next((place + 1 for place in (1, 0) if rule.term(place) != terms[place]), 0)
                rule, size = Rounded(rule.real, rounding, start, len(terms), terms[:skipped]), rule.real.cost
                # Smooth growth alone foretells most of each term.
                score = min(information(terms), known_bits + 1.5 * len(terms)) - size - SEARCH_COST - skipped
                yield from propose(
                    rule, "floor", score, spare=len(terms) - skipped, size=size, skipped=skipped
                )
                return
        if len(screened) + 2 == len(terms) > 10:
            reach = ends * growths[shape, fitting[1], 0, -1]
            first, last = (np.exp(reach) if shape >= len(_GROWTHS) else reach) + ROUNDINGS[rounding]
            value = floor((first + last) / 2)
            share = (min(last, value + 1) - max(first, value)) / max(last - first, 1e-9)
            yield hunch(value, "floor", share * len(terms) / (len(terms) + 8), spare=len(terms))


def _slopes(values: np.ndarray) -> float:
    """The width of the range of slopes of lines that round down to the values."""
    later, earlier = np.tril_indices(len(values), -1)
    rises, runs = values[later] - values[earlier], later - earlier
    return max(0.0, ((rises + 1) / runs).min() - ((rises - 1) / runs).max())


def _inhomogeneous(steps: Terms) -> Iterator[tuple[int, float]]:
    """Next steps of floor(alpha*n + beta), with their shares."""
    kinds = sorted(set(steps))
    if len(kinds) == 2 and len(steps) >= 16:
        sums = np.cumsum([0, *(step == kinds[1] for step in steps)])
        widths = [_slopes(np.append(sums, sums[-1] + rise)) ** 2 for rise in (0, 1)]
        yield from ((kind, width / sum(widths)) for kind, width in zip(kinds, widths) if width)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    steps = tuple(after - before for before, after in pairwise(terms))
    if len(terms) >= 8 and min(steps[1:]) >= 0 and terms[2] >= 0 and len(set(steps[1:])) > 1:
        yield from _homogeneous(terms)
    for values, base in ((steps, terms[-1]), (terms, 0)):
        recent = values[1:][-MOST_SCREENED:]
        for value, share in _inhomogeneous(recent):
            yield hunch(
                base + value, "floor", share * len(recent) / (len(recent) + 4), spare=len(recent), depth=1
            )
