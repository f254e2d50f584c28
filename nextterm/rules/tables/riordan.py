"""Riordan arrays: the series of each column is that of the one before it times a fixed series."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import factorial

from flint import fmpq, fmpq_poly

from nextterm.core import Candidate, Terms
from nextterm.rules.evidence import propose, surprises
from nextterm.rules.tables.layout import TriangleRule, heading
from nextterm.triangles import Triangle

SEARCH = 6.0
# T(n,k) is the coefficient of the series times this. Rows and columns count from `first`.
KINDS = {
    "ordinary": lambda n, k: 1,
    "exponential": lambda n, k: factorial(n) // factorial(k),
    "exponential, times k!,": lambda n, k: factorial(n),
    "exponential, by antidiagonals,": lambda n, k: factorial(n - k),
}


@dataclass(frozen=True)
class Riordan(TriangleRule):
    """The lines are columns or, if `mirrored`, diagonals. With `first` 1, a line 0 with the series 1 is implied."""

    kind: str
    mirrored: bool
    first: int

    def _line(self, number: int) -> Terms:
        return self.triangle.diagonal(number) if self.mirrored else self.triangle.column(number)

    def _weight(self, number: int, place: int) -> int:
        return KINDS[self.kind](number + place + self.first, number + self.first)

    def _series(self, number: int, length: int) -> fmpq_poly:
        terms = self._line(number)[:length] if number >= 0 else (1,)
        return fmpq_poly([fmpq(term, self._weight(number, place)) for place, term in enumerate(terms)])

    def holds(self, number: int) -> bool:
        """Whether this line follows from the two before it."""
        length = len(self._line(number))
        last, middle, earliest = (self._series(number - back, length) for back in range(3))
        return earliest[0] != 0 and last.mul_low(earliest, length) == middle.mul_low(middle, length)

    def extend(self, count: int) -> list[int]:
        row, column = self.triangle.next_position
        values = []
        for ahead in range(column, min(column + count, row + 1)):
            number = row - ahead if self.mirrored else ahead
            if number + self.first < 2:
                break
            place = row - number
            last, middle, earliest = (self._series(number - back, place + 1) for back in range(3))
            if not earliest[0]:
                break
            value = (middle * middle - last * earliest)[place] / earliest[0] * self._weight(number, place)
            if value.q != 1:
                break
            values.append(int(value))
        return values

    def describe(self, offset: int = 0) -> str:
        line = "diagonal" if self.mirrored else "column"
        ratio = f"the first {line}'s" if self.first else "one fixed series"
        claim = f"the {self.kind} g.f. of each {line} is that of the {line} before it times {ratio}"
        return f"{heading(self.triangle)}, a Riordan array: {claim}"


def riordan_candidates(terms: Terms, triangle: Triangle, smoothness: float) -> Iterator[Candidate]:
    rows = len(triangle.rows)
    for mirrored in (False, True):
        number = triangle.next_diagonal if mirrored else len(triangle.partial)
        for kind in KINDS if number else ():
            for first in (1, 0) if number > 1 else (1,):
                rule = Riordan(triangle, kind, mirrored, first)
                lines = range(2 - first, rows)
                if all(map(rule.holds, lines)):
                    places = [
                        n * (n + 1) // 2 + (n - k if mirrored else k) for k in lines for n in range(k, rows)
                    ]
                    score = sum(surprises(terms)[place + triangle.skipped] for place in places) - SEARCH
                    spare = sum(terms[place + triangle.skipped] != 0 for place in places)
                    yield from propose(rule, "triangle", score, spare=spare, smoothness=smoothness)
                    return
