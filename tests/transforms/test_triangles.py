from itertools import islice

import pytest

from nextterm.triangles import SHAPES, Shape, Triangle


@pytest.mark.parametrize("shape", SHAPES)
def test_the_next_term_extends_its_column_and_its_diagonal(shape):
    for count in range(1, 40):
        before, after = (Triangle.read(tuple(range(length)), shape, 1) for length in (count, count + 1))
        row, column = before.next_position
        assert before.at(row, column) is None
        assert after.at(row, column) == count
        assert after.column(column) == (*before.column(column), count)
        assert after.diagonal(before.next_diagonal) == (*before.diagonal(before.next_diagonal), count)
        assert list(islice(before.positions_ahead(), 2)) == [(row, column), after.next_position]


def test_rows_sums_and_symmetry():
    triangle = Triangle.read((1, 1, 1, 1, 1, 2, 3, 2, 1, 1), Shape(growth=2))
    assert triangle.rows == ((1,), (1, 1, 1), (1, 2, 3, 2, 1))
    assert (triangle.row_sums(), triangle.row_sums(-1)) == ((1, 3, 9), (1, 1, 1))
    assert triangle.is_symmetric()
    assert not Triangle.read((1, 1, 2)).is_symmetric()
