"""Sequences whose generating function is rational: linear recurrences, polynomials, periods."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import log2

from flint import fmpq_poly, fmpz_poly

from nextterm.core import Candidate, Language, Terms
from nextterm.rules import notation, programs
from nextterm.rules.evidence import bits, net_evidence, propose, spare_equations, surprises
from nextterm.rules.recurrence import Recurrence
from nextterm.streams import StreamingRule

ONE_MINUS_X = fmpz_poly([1, -1])
LONGEST_SHOWN_RECURRENCE = 6  # beyond this many summands the generating function is the shorter statement


@dataclass(frozen=True)
class RationalSeries(StreamingRule):
    """The coefficients of numerator/denominator, in lowest terms and with denominator(0) = 1."""

    terms: Terms
    numerator: fmpz_poly
    denominator: fmpz_poly

    def stream(self, count: int) -> Iterator[int]:
        steps = [
            (-lag, -int(weight)) for lag, weight in enumerate(self.denominator.coeffs()) if lag and weight
        ]
        values, added = [0] * self.denominator.degree() + list(self.terms), len(self.numerator)
        for n in range(len(self.terms), len(self.terms) + count):
            value = sum([weight * values[back] for back, weight in steps])
            values.append(value + int(self.numerator[n]) if n < added else value)
            yield values[-1]

    def _recurrence(self) -> Recurrence:
        start = max(len(self.numerator), self.denominator.degree())
        parts = {
            (lag,): fmpz_poly([weight]) for lag, weight in enumerate(self.denominator.coeffs()) if weight
        }
        return Recurrence((*self.terms, *self.extend(start - len(self.terms))), dict(parts.items()), start)

    def _exceptions(self) -> Terms | None:
        """If the terms follow a polynomial in the end, those before that."""
        order = self.denominator.degree()
        if self.denominator != ONE_MINUS_X**order:
            return None
        return self.terms[: max(len(self.numerator) - order, 0)]

    def _closed_form(self, offset: int) -> tuple[str, str]:
        """That polynomial's numerator and denominator, by Newton's forward differences."""
        order = self.denominator.degree()
        differences, first = self.extend(order), offset + len(self.terms)
        total, binomial = fmpq_poly(), fmpq_poly([1])
        for k in range(order):
            total += differences[0] * binomial
            binomial *= fmpq_poly([-first - k, 1]) / (k + 1)
            differences = [after - before for before, after in pairwise(differences)]
        expanded = notation.polynomial(total.numer(), "n", " ")
        constant, factors = notation.factored(total.numer(), "n")
        is_product = re.search(r"\)[*^]|\*\(", factors)
        product = notation.combination([(constant, factors)])
        return product if is_product and len(product) <= len(expanded) + 2 else expanded, str(total.denom())

    def _generating_function(self, offset: int) -> str:
        # A product of factors 1 - x^k is how such denominators are known.
        rest, factors = self.denominator, []
        for k in range(rest.degree(), 0, -1):
            factor = fmpz_poly([1] + [0] * (k - 1) + [-1])
            while not rest % factor:
                rest //= factor
                factors.append(f"({notation.polynomial(factor, 'x')})")
        sign, others = notation.factored(rest, "x")
        constant, above = notation.factored(self.numerator * sign, "x")
        above = notation.combination([(constant, notation.product([notation.power("x", offset), above]))])
        below = notation.product([*reversed(factors), others])
        return f"G.f.: {above}/{f'({below})' if ')*' in below or '*(' in below else below}"

    def describe(self, offset: int = 0) -> str:
        if (exceptions := self._exceptions()) is not None:
            above, below = self._closed_form(offset)
            formula = above if below == "1" else f"({above})/{below}" if " " in above else f"{above}/{below}"
            if 0 < len(exceptions) <= notation.MOST_INITIAL_VALUES:
                formula += f" for n >= {offset + len(exceptions)}"
            return f"a(n) = {formula}{notation.initial_values(exceptions, offset)}"
        recurrence = self._recurrence()
        if len(recurrence.parts) <= LONGEST_SHOWN_RECURRENCE + 1 and recurrence.start <= len(self.terms):
            return recurrence.describe(offset)
        return self._generating_function(offset)

    def code(self, language: Language, offset: int = 0) -> str | None:
        if (exceptions := self._exceptions()) is None:
            return self._recurrence().code(language, offset)
        formula = programs.quotient(*self._closed_form(offset), language)
        return programs.formula_program(language, exceptions, formula, offset)


def times_series(denominator: fmpz_poly, terms: Terms) -> fmpz_poly:
    """The numerator that goes with a denominator, as far as the terms show it."""
    return denominator.mul_low(fmpz_poly(list(terms)), len(terms))


def rational_candidates(
    terms: Terms, denominator: fmpz_poly, unknowns: int, family: str, search: float
) -> list[Candidate]:
    """Weighs a denominator with constant term 1, of which `unknowns` coefficients were fitted.

    With no unknowns, `search` pays for the whole denominator.
    """
    numerator = times_series(denominator, terms)
    start, order = len(numerator), denominator.degree()
    if start == len(terms):
        return []
    lags, places = [lag for lag in range(order + 1) if denominator[lag]], range(start, len(terms))
    telling = [n for n in places if any(terms[n - lag] for lag in lags if lag <= n)]
    spare, skipped = spare_equations(terms, telling, order, unknowns), max(start - order, 0)
    # With nothing fitted, a zero between other terms could have been anything else, and its surprise counts.
    checks = spare if unknowns else sum(any(terms[max(n - order, 0) : n + 1]) for n in places)
    size = bits(*map(int, denominator.coeffs()[1:])) if unknowns else 0.0
    first_witness = max(start, min(order, len(terms) - spare)) if unknowns else start
    score = net_evidence(surprises(terms)[first_witness:], checks, size, search + 2 * log2(1 + skipped))
    if checks <= 0 < score:
        score /= 3  # any smooth sequence nearly obeys a long recurrence, and some do so exactly for a while
    common = numerator.gcd(denominator)
    common *= common[0]
    rule = RationalSeries(terms, numerator // common, denominator // common)
    return propose(rule, family, score, spare=spare, size=size or search, skipped=skipped, unknowns=unknowns)
