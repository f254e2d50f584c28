"""Reversible changes to a sequence, shared by the rules, the look-up and the program matchers.

>>> squares = (1, 4, 9, 16)
>>> Differences().apply(squares)
(3, 5, 7)
>>> Differences().restore(squares, [9, 11])
[25, 36]
>>> Differences().describe(offset=1)
'b(n) = a(n+1) - a(n)'

`lift(transform, terms, rule)` turns a rule for the image into a rule for the terms.
"""

from nextterm.transforms.base import Transform
from nextterm.transforms.convolutions import Binomial, DivisorSums, Euler, InverseEuler, Moebius
from nextterm.transforms.lifting import Chain, Interleaved, Lifted, lift
from nextterm.transforms.running import Differences, PairSums, PartialSums, Ratios
from nextterm.transforms.selections import Absolute, Drop, Section, Signs, Spaced
from nextterm.transforms.series import ExponentialLogarithm, Logarithm, Reciprocal, SeriesSquare
from nextterm.transforms.sets import Complement, Places, RunLengths
from nextterm.transforms.tabular import Column, Diagonal, Mirrored, RowSums
from nextterm.transforms.values import Affine, Exponents, NthPrime, PrimeIndex, Rebase, Roots, normal_form
from nextterm.transforms.weights import (
    Factorial,
    Monomial,
    Over,
    Plus,
    Position,
    Power,
    Primes,
    Times,
    Weight,
)

__all__ = [
    "Absolute", "Affine", "Binomial", "Chain", "Column", "Complement", "Diagonal", "Differences",
    "DivisorSums", "Drop", "Euler", "ExponentialLogarithm", "Exponents", "Factorial", "Interleaved",
    "InverseEuler", "Lifted", "Logarithm", "Mirrored", "Moebius", "Monomial", "NthPrime", "Over", "PairSums",
    "PartialSums", "Places", "Plus", "Position", "Power", "PrimeIndex", "Primes", "Ratios", "Rebase",
    "Reciprocal", "Roots", "RowSums", "RunLengths", "Section", "SeriesSquare", "Signs", "Spaced", "Times",
    "Transform", "Weight", "lift", "normal_form",
]  # fmt: skip
