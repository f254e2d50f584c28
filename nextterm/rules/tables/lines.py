"""The next term of a triangle from one line through it: a column, a diagonal, its row or the row sums."""

from collections.abc import Iterator
from dataclasses import dataclass

from nextterm.core import Candidate, Rule, Terms
from nextterm.rules.engine import guess_image
from nextterm.rules.families import holonomic
from nextterm.rules.notation import composed
from nextterm.rules.simplest import simplest_first
from nextterm.rules.tables.layout import TriangleRule, first_column, heading
from nextterm.triangles import Triangle, signed_sum

SEARCH = 2.0
CONVINCING = 12.0
WORTH_PROPOSING = -3.0


@dataclass(frozen=True)
class Line(TriangleRule):
    """The next term is `scale` times the next term of a line, less `known`. It says nothing of later ones."""

    name: str  # with {row} and {column} to be filled in
    inner: Rule
    known: int = 0
    scale: int = 1
    divisor: int = 1

    def extend(self, count: int) -> list[int]:
        values = [self.scale * (value - self.known) for value in self.inner.extend(min(count, 1))]
        return [value // self.divisor for value in values if value % self.divisor == 0]

    def describe(self, offset: int = 0) -> str:
        row, column = self.triangle.next_position
        name = self.name.format(row=row + offset, column=column + first_column(offset))
        return f"{heading(self.triangle)}: {composed(f'term n >= 0 of {name} = b(n)', self.inner.describe())}"


def guess_line(terms: Terms, thorough: bool) -> list[Candidate]:
    """The best rule for a line, if it has one."""
    if len(terms) < 2:
        return []
    found = guess_image(terms)
    if thorough and len(terms) >= 5 and not (found and found[0].score >= CONVINCING):
        found += holonomic.guess(terms, "quick")
    return simplest_first(found)[:1]


def _sum_lines(triangle: Triangle, symmetric: bool) -> Iterator[tuple[str, Terms, tuple[int, int, int]]]:
    """The row sums give the last term of a row, or the middle of a symmetric one."""
    partial, after = triangle.partial, triangle.next_diagonal
    if after == 0:
        yield "the row sums", triangle.row_sums(), (sum(partial), 1, 1)
        sign = (-1) ** len(partial)
        yield "the alternating row sums", triangle.row_sums(-1), (signed_sum(partial, -1), sign, 1)
    elif symmetric and 0 <= after - len(partial) <= 1:
        yield (
            "the sums of the symmetric rows",
            triangle.row_sums(),
            (2 * sum(partial), 1, 1 + after - len(partial)),
        )


def line_candidates(triangle: Triangle, smoothness: float, thorough: bool) -> Iterator[Candidate]:
    after = triangle.next_diagonal
    diagonal = f"diagonal {after} from the right" if after else "the right border"
    lines = [
        ("column {column}", triangle.column(len(triangle.partial)), (0, 1, 1)),
        (diagonal, triangle.diagonal(after), (0, 1, 1)),
    ]
    if thorough:
        lines += [("row {row}", triangle.partial, (0, 1, 1)), *_sum_lines(triangle, triangle.is_symmetric())]
    for name, terms, adjustment in lines:
        for inner in guess_line(terms, thorough):
            assert inner.rule is not None
            # Lines of a true triangle obey rules far more often than chance selections of terms do.
            score = (
                inner.score - SEARCH + min(4 * smoothness, 6.0, 2.0 * max(inner.evidence.get("spare", 0), 0))
            )
            rule = Line(triangle, name, inner.rule, *adjustment)
            evidence = inner.evidence | {"depth": 1, "smoothness": smoothness}
            if score >= WORTH_PROPOSING:
                yield from (
                    Candidate(value, "triangle_line", score, evidence, rule) for value in rule.extend(1)
                )
