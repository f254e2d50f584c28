"""Well-known sequences, computed here so that they need no data.

>>> by_number(45).term(10)
55
>>> by_number(40).name, by_number(40).offset, by_number(40).terms(5)
('prime', 1, [2, 3, 5, 7, 11])
"""

from nextterm.classics import counting, digits, divisors, recursive, sets  # noqa: F401  (they register)
from nextterm.classics.primitives import OutOfReach
from nextterm.classics.registry import CLASSICS, Classic

__all__ = ["CLASSICS", "Classic", "OutOfReach", "by_number"]


def by_number(number: int) -> Classic:
    """The classic with this OEIS number. `CLASSICS` is keyed by the numbers that there are."""
    return CLASSICS[number]
