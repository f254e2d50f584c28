"""Equations that are polynomial in x, in a generating function A(x), in its derivatives and in A(x^k)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from math import factorial
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_poly, fmpz_poly, nmod_poly

from nextterm.core import Candidate, Language, Rule, Terms
from nextterm.rules import notation, programs, series_programs
from nextterm.rules.evidence import bits, net_evidence, propose, surprises
from nextterm.rules.solve import PRIME, Ring, find_relation

MOST_TERMS = 1_000  # each further term costs a few products of whole series
MOST_DELAY = 8  # how many coefficients later than its own a term may first show in the equation
FEWEST_IN_SEED = 3
INTEGRAL_TERMS = 3


class Factor(NamedTuple):
    """A derivative of A, taken at x^power."""

    derivative: int = 0
    power: int = 1

    def describe(self) -> str:
        return "A" + "'" * self.derivative + f"({notation.power('x', self.power)})"

    def code(self, language: Language) -> str:
        text = "A"
        for _ in range(self.derivative):
            text = f"derivative({text})" if language == "python" else f"deriv({text})"
        if self.power == 1:
            return text
        return (
            f"at_power({text}, {self.power})" if language == "python" else f"subst({text}, x, x^{self.power})"
        )


Product = tuple[Factor, ...]


def _evaluate[Series: (fmpq_poly, nmod_poly)](
    products: Sequence[Product], series: Series, length: int, known: dict[Product, Series]
) -> list[Series]:
    """The products as series of `length` coefficients. `known` keeps them for the next call."""

    def value(product: Product) -> Series:
        if product not in known:
            if len(product) > 1:
                known[product] = value(product[:-1]).mul_low(value(product[-1:]), length)
            elif product:
                result = series
                for _ in range(product[0].derivative):
                    result = result.derivative()
                if product[0].power > 1:
                    result = result((series * 0 + 1).left_shift(product[0].power))
                known[product] = result.truncate(length)
            else:
                known[product] = series * 0 + 1
        return known[product]

    return list(map(value, products))


@dataclass(frozen=True)
class GeneratingFunction:
    """The series of the terms, the first of which goes with x^first."""

    terms: Terms
    exponential: bool = False
    first: int = 0

    def __len__(self) -> int:
        return len(self.terms) + self.first

    def divisor(self, exponent: int) -> int:
        return factorial(exponent) if self.exponential else 1

    def exact(self) -> fmpq_poly:
        coefficients = [fmpq(term, self.divisor(n)) for n, term in enumerate(self.terms, self.first)]
        return fmpq_poly(coefficients).left_shift(self.first)


@dataclass(frozen=True)
class SeriesEquation(Rule):
    """The sum of `parts`, each a product times a polynomial in x, is zero."""

    function: GeneratingFunction
    parts: dict[Product, fmpz_poly]

    def _residual(self, series: fmpq_poly, length: int) -> fmpq_poly:
        values = _evaluate(list(self.parts), series, length, {})
        return sum(
            (value * weight for value, weight in zip(values, self.parts.values())), fmpq_poly()
        ).truncate(length)

    def extend(self, count: int) -> list[int]:
        series, values = self.function.exact(), []
        for n in range(len(self.function), min(len(self.function) + count, MOST_TERMS)):
            # This early in the series, the residual is linear in the new term.
            unit, length = (
                fmpq_poly([fmpq(1, self.function.divisor(n))]).left_shift(n),
                n + min(MOST_DELAY, n - 2),
            )
            without = self._residual(series, length)
            slope = self._residual(series + unit, length) - without
            place = next((place for place in range(max(n - MOST_DELAY, 0), length) if slope[place]), None)
            if place is None or without.truncate(place) or (value := -without[place] / slope[place]).q != 1:
                break
            series += unit * value
            values.append(int(value))
        return values

    def _seed(self) -> Terms:
        """The fewest leading terms from which the equation gives the others."""
        terms = self.function.terms
        for length in range(FEWEST_IN_SEED, len(terms)):
            shorter = replace(self, function=replace(self.function, terms=terms[:length]))
            if tuple(shorter.extend(len(terms) - length)) == terms[length:]:
                return terms[:length]
        return terms

    def _sum(self, write: Callable[[Factor], str]) -> str:
        summands = [(weight, notation.product(map(write, part))) for part, weight in self.parts.items()][::-1]
        if notation.weighted_sum(summands, "x").startswith("-"):
            summands = [(-weight, product) for weight, product in summands]
        return notation.weighted_sum(summands, "x")

    def describe(self, offset: int = 0) -> str:
        function = self.function
        name = "E.g.f." if function.exponential else "G.f."
        term = f"a({notation.shifted('n', offset - function.first)})*x^n{'/n!' * function.exponential}"
        equation = f"{self._sum(Factor.describe)} = 0{notation.initial_values(self._seed(), offset)}"
        return f"{name} A(x) = Sum_{{n>={function.first}}} {term} satisfies {equation}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        first, exponential = self.function.first, self.function.exponential
        shared = {
            "initial": ", ".join(map(str, self._seed())),
            "index": notation.shifted("index", -offset),
            "next_power": notation.shifted("len(terms)" if language == "python" else "#terms", first),
            "delay": MOST_DELAY,
        }
        if language == "pari":
            exponent = notation.bracketed(notation.shifted("i", first - 1))
            coefficient = f"known[i]*x^{exponent}" + f"/{exponent}!" * exponential
            summands = self._sum(lambda factor: factor.code(language))
            return series_programs.PARI.format(coefficient=coefficient, summands=summands, **shared)
        if language == "loda":
            return None
        series = "[0] + known" if first else "known"
        lines = (
            ", ".join(
                ["length", str(list(map(int, weight.coeffs()))), *(each.code(language) for each in part)]
            )
            for part, weight in self.parts.items()
        )
        program = series_programs.PYTHON.format(
            imports="from fractions import Fraction\nfrom math import factorial\n\n" * exponential,
            series=f"[Fraction(c, factorial(i)) for i, c in enumerate({series})]" if exponential else series,
            summands="\n".join(f"        product({line})," for line in lines),
            **shared,
        )
        return programs.finished(language, program)


@cache
def _reciprocal_factorial(n: int) -> int:
    return pow(factorial(n), -1, PRIME)


class EquationFitter:
    """Fits equations to one generating function, and shares the products of series between them."""

    def __init__(self, function: GeneratingFunction) -> None:
        self.function = function
        residues = [0] * function.first + [term % PRIME for term in function.terms]
        if function.exponential:
            residues = [residue * _reciprocal_factorial(n) for n, residue in enumerate(residues)]
        self.series = nmod_poly(residues, PRIME)
        self.known: dict[Product, nmod_poly] = {}
        self.columns: dict[Product, list[int]] = {}

    def _blocks(self, ring: Ring, products: Sequence[Product]) -> np.ndarray:
        """The coefficients of each product, and a zero after them."""
        length = len(self.function)
        if ring.exact:
            values = _evaluate(products, self.function.exact(), length, {})
            common = self.function.divisor(length + 2) ** (1 + any(f.power > 1 for p in products for f in p))
            return np.array(
                [[int(value[n] * common) for n in range(length + 1)] for value in values], dtype=object
            )
        for product, residues in zip(products, _evaluate(products, self.series, length, self.known)):
            if product not in self.columns:
                self.columns[product] = [*map(int, residues.coeffs()), *[0] * (length + 1 - len(residues))]
        return np.array([self.columns[product] for product in products])

    def fit(self, products: Sequence[Product], degree: int, search: float) -> list[Candidate]:
        length = len(self.function) - max(factor.derivative for product in products for factor in product)
        places = np.maximum(np.arange(length)[:, None] - np.arange(degree + 1), -1)
        relation = find_relation(lambda ring: np.hstack(list(self._blocks(ring, products)[:, places])))
        if relation is None:
            return []
        weights = [fmpz_poly(relation[low : low + degree + 1]) for low in range(0, len(relation), degree + 1)]
        parts = {product: weight for product, weight in zip(products, weights) if weight}
        if all(product in ((), (Factor(),)) for product in parts):
            return []  # rational, which the linear recurrences weigh better
        used = max(place for place, weight in enumerate(weights) if weight) + 1
        unknowns = used * (max(weight.degree() for weight in weights) + 1) - 1
        terms = self.function.terms
        spare = length - unknowns - terms[unknowns:].count(0)
        size = bits(*(int(coefficient) for weight in parts.values() for coefficient in weight.coeffs()))
        score = net_evidence(surprises(terms), spare, size, search)
        rule = SeriesEquation(self.function, parts)
        if score < 0 or len(rule.extend(INTEGRAL_TERMS)) < INTEGRAL_TERMS:
            return []
        return propose(rule, "series_equation", score, spare=spare, size=size, unknowns=unknowns)
