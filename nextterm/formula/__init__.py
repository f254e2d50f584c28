"""Finds the formula that turns inputs into outputs.

>>> best = find_formula([1, 2, 3, 4, 5, 6], [4, 7, 12, 19, 28, 39])[0]
>>> str(best), best(10)
('x**2 + 3', 103)
"""

from nextterm.formula.findings import Formula
from nextterm.formula.search import find_formula

__all__ = ["Formula", "find_formula"]
