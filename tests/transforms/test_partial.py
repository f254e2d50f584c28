"""Transforms that write no code, or restore only some of what follows."""

import random
from itertools import accumulate, chain

import pytest

from nextterm import transforms as t
from nextterm.triangles import Shape

_random = random.Random(3)
ANY = (1, *(_random.randint(-30, 30) for _ in range(54)))
BITS = tuple(_random.randint(0, 1) for _ in range(80))
RISING = tuple(accumulate(_random.randint(1, 3) for _ in range(60)))
STAIRS = tuple(chain.from_iterable([step] * _random.randint(1, 4) for step in range(30)))


@pytest.mark.parametrize(
    ("transform", "terms"),
    [
        (t.Reciprocal(), ANY),
        (t.SeriesSquare(), ANY),
        (t.Logarithm(), ANY),
        (t.ExponentialLogarithm(), ANY),
        (t.Plus(t.Primes()), ANY),
        (t.Plus(t.Monomial(3, 0), -1), ANY),
        (t.Roots(8, 1), tuple(n * (n + 1) // 2 for n in ANY)),
        (t.Complement(), RISING),
        (t.Places(1), BITS),
        (t.RunLengths(), BITS),
        (t.RunLengths(), STAIRS),
        (t.Mirrored(), ANY),
    ],
)
def test_the_rest_of_the_image_restores_the_next_terms(transform, terms):
    for count in range(15, 30):
        given = terms[:count]
        continuation = transform.apply(terms)[len(transform.apply(given)) :][: transform.needed(5)]
        assert transform.restore(given, continuation)[:5] == list(terms[count : count + 5])


@pytest.mark.parametrize(
    ("transform", "places"),
    [
        (t.Column(2), [12, 17, 23]),
        (t.Diagonal(1), [13, 19, 26]),
        (t.RowSums(), [14, 20, 27]),
        (t.RowSums(-1), [14, 20, 27]),
        (t.Column(0, shape=Shape(growth=2), skipped=1), [17, 26]),
    ],
)
def test_a_line_of_a_triangle_restores_just_its_own_terms(transform, places):
    for count in range(11, 28):
        given = ANY[:count]
        continuation = transform.apply(ANY)[len(transform.apply(given)) :]
        assert transform.restore(given, continuation) == ([ANY[count]] if count in places else [])


def test_known_series():
    assert t.Reciprocal().apply((1, -1, -1, 0, 0, 0)) == (1, 1, 2, 3, 5, 8)
    assert t.SeriesSquare().apply((1, 1, 2, 5, 14)) == (1, 2, 5, 14, 42)
    assert t.Logarithm().apply((1, 1, 2, 3, 5, 7)) == (1, 1, 3, 4, 7, 6)
    assert t.ExponentialLogarithm().apply((1, 1, 2, 8, 64)) == (1, 1, 1, 4, 38)
    assert t.Reciprocal().apply((2, 1)) is None
    assert t.SeriesSquare().restore((1, 1), [2]) == []


def test_an_absolute_value_takes_the_sign_of_the_term_before_last():
    assert t.Absolute().apply((3, -1, 4)) == (3, 1, 4)
    assert t.Absolute().restore((3, -1, 4), [5, 9]) == [-5]
    assert t.Absolute().restore((3, -1, 4), [-5]) == []
