"""What is indexed of a known sequence besides itself. The index stores places in PARTS."""

from collections.abc import Iterator
from operator import le

from nextterm.core import Terms
from nextterm.triangles import Triangle

_LINES = 12
_SHORTEST = 4
WHOLE, ABSOLUTE, NONZERO, CENTRE, ROW_SUMS, _COLUMNS = range(6)
_DIAGONALS = _COLUMNS + _LINES
PARTS = (
    "",
    "the absolute values of ",
    "the nonzero terms of ",
    "the central terms of the triangle ",
    "the row sums of the triangle ",
    *(f"column {number + 1} of the triangle " for number in range(_LINES)),
    *(f"diagonal {number + 1} from the right of the triangle " for number in range(_LINES)),
)


def part_of(terms: Terms, part: int) -> Terms:
    if part == WHOLE:
        return terms
    if part == ABSOLUTE:
        return tuple(map(abs, terms))
    if part == NONZERO:
        return tuple(filter(None, terms))
    return _line(Triangle.read(terms), part)


def _line(triangle: Triangle, part: int) -> Terms:
    if part == CENTRE:
        centres = (triangle.at(2 * number, number) for number in range(len(triangle.rows) // 2 + 1))
        return tuple(term for term in centres if term is not None)
    if part == ROW_SUMS:
        return triangle.row_sums()
    return triangle.column(part - _COLUMNS) if part < _DIAGONALS else triangle.diagonal(part - _DIAGONALS)


def rises(terms: Terms) -> bool:
    return all(map(le, terms, terms[1:]))


def indexed_parts(terms: Terms) -> Iterator[tuple[int, Terms]]:
    yield WHOLE, terms
    sizes = part_of(terms, ABSOLUTE)
    if sizes != terms:
        yield ABSOLUTE, sizes
    if 3 * terms.count(0) > len(terms) and len(set(terms)) > 8:
        yield NONZERO, part_of(terms, NONZERO)
    if len(terms) >= 15 and max(sizes) > 30 and not rises(sizes[3:]) and _is_table(Triangle.read(sizes)):
        triangle = Triangle.read(terms)
        lines = {_line(triangle, part): part for part in reversed(range(CENTRE, len(PARTS)))}
        yield from ((part, line) for line, part in lines.items() if len(set(line)) >= _SHORTEST)


def _is_table(sizes: Triangle) -> bool:
    """Whether its first lines grow while its last rows do not just follow one another."""
    lines = (sizes.column(1), sizes.column(2), sizes.diagonal(1), sizes.diagonal(2))
    return sum(rises(line[1:]) for line in lines) >= 3 and not rises(sizes.rows[-2] + sizes.rows[-1])
