"""Equations that are polynomial in x, in a generating function A(x), in its derivatives and in A(x^k)."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from math import factorial
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_poly, fmpz, fmpz_poly, nmod_poly

from nextterm.core import Candidate, Language, Rule, Terms
from nextterm.rules import notation, programs, series_solving
from nextterm.rules.arithmetic.programs import python_program
from nextterm.rules.evidence import bits, net_evidence, propose, surprises
from nextterm.rules.solve import PRIME, Ring, find_relation

MOST_TERMS = 1_000  # that `extend` gives, as each costs a few convolutions
FEWEST_IN_SEED = 3
INTEGRAL_TERMS = 3


class Factor(NamedTuple):
    """A derivative of A, taken at x^power."""

    derivative: int = 0
    power: int = 1

    def describe(self) -> str:
        return "A" + "'" * self.derivative + f"({notation.power('x', self.power)})"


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

    @property
    def _steps(self) -> list[series_solving.Step]:
        return series_solving.steps_of(
            {part: list(map(int, each.coeffs())) for part, each in self.parts.items()}
        )

    def stream(self, count: int) -> Iterator[int]:
        known = list(map(fmpz, [0] * self.function.first + list(self.function.terms)))
        further = series_solving.solution(self._steps, known, self.function.exponential, fmpz.bin_uiui)
        return map(int, islice(further, count))

    def extend(self, count: int) -> list[int]:
        return list(self.stream(min(count, MOST_TERMS - len(self.function))))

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
            "equation": self.describe(offset),
            "known": [0] * first + list(self._seed()),
            "index": notation.shifted("index", first - offset),
        }
        if language == "pari":
            return series_solving.PARI.format(
                steps=json.dumps(self._steps), exponential=int(exponential), **shared
            )
        if language == "loda":
            return None
        main = series_solving.PYTHON.format(steps=self._steps, exponential=exponential, **shared)
        return programs.finished(language, python_program([series_solving.solution], main))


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
