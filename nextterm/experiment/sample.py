"""A few hundred generated sequences, so that everything runs before there is any data."""

import math
import random
from collections.abc import Callable
from itertools import accumulate, count, islice
from pathlib import Path

from nextterm.core import Terms
from nextterm.formats.writing import write_answers, write_rows

ROWS = 300  # in each of train and test


def _polynomial(draw: random.Random, length: int) -> list[int]:
    coefficients = [draw.randint(-3, 9) for _ in range(draw.randint(1, 4))] + [draw.randint(1, 4)]
    return [sum(c * n**power for power, c in enumerate(coefficients)) for n in range(length)]


def _recurrence(draw: random.Random, length: int) -> list[int]:
    weights = [draw.randint(-2, 3) for _ in range(draw.randint(1, 3))] + [draw.randint(1, 3)]
    terms = [draw.randint(1, 9) for _ in weights]
    while len(terms) < length:
        terms.append(sum(weight * term for weight, term in zip(weights, terms[-len(weights) :])))
    return terms


def _product(draw: random.Random, length: int) -> list[int]:
    step, start, added = draw.randint(1, 4), draw.randint(1, 5), draw.randint(0, 2)
    return list(accumulate(range(length // 2), lambda term, n: term * (step * n + start) + added, initial=1))


def _staircase(draw: random.Random, length: int) -> list[int]:
    gaps = [draw.randint(1, 7) for _ in range(draw.randint(2, 6))]
    return list(accumulate(gaps[n % len(gaps)] for n in range(length)))


def _primes_in_a_class(draw: random.Random, length: int) -> list[int]:
    modulus = draw.randint(3, 30)
    residue = draw.choice([r for r in range(1, modulus) if math.gcd(r, modulus) == 1])
    numbers = count(residue, modulus)
    primes = (n for n in numbers if n > 1 and all(n % d for d in range(2, math.isqrt(n) + 1)))
    return list(islice(primes, length))


def _divisor_sums(draw: random.Random, length: int) -> list[int]:
    power, step, start = draw.randint(0, 3), draw.randint(1, 3), draw.randint(1, 2)
    return [sum(d**power for d in range(1, n + 1) if n % d == 0) for n in range(start, step * length, step)]


def _triangle(draw: random.Random, length: int) -> list[int]:
    left, right = draw.randint(1, 5), draw.randint(1, 5)
    cells = (math.comb(n, k) * left ** (n - k) * right**k for n in count() for k in range(n + 1))
    return list(islice(cells, length + 15))


def _digits_of_a_root(draw: random.Random, length: int) -> list[int]:
    return [int(digit) for digit in str(math.isqrt((4 * draw.randint(0, 50) + 2) * 100 ** (length + 30)))]


def _random_walk(draw: random.Random, length: int) -> list[int]:
    """Nothing can predict these, as with many real rows."""
    return list(accumulate(draw.randint(1, 12) for _ in range(length)))


_KINDS: list[Callable[[random.Random, int], list[int]]] = [
    _polynomial,
    _recurrence,
    _product,
    _staircase,
    _primes_in_a_class,
    _divisor_sums,
    _triangle,
    _digits_of_a_root,
    _random_walk,
]


def generate(rows: int, seed: int = 0) -> list[Terms]:
    """Different sequences of all kinds."""
    draw = random.Random(seed)
    sequences: dict[Terms, None] = {}
    while len(sequences) < rows:
        sequences[tuple(draw.choice(_KINDS)(draw, draw.randint(14, 36)))] = None
    return list(sequences)


def write_benchmark(folder: Path, train: dict[str, Terms], test: dict[str, Terms]) -> None:
    """Writes Kaggle's two files, and the test rows' last terms as the solution."""
    write_rows(folder / "train.csv.gz", train)
    write_rows(folder / "test.csv.gz", {key: terms[:-1] for key, terms in test.items()})
    write_answers(folder / "solution.csv", ((key, terms[-1]) for key, terms in test.items()))


def write_sample(folder: Path) -> Path:
    rows = [(str(number), terms) for number, terms in enumerate(generate(2 * ROWS), 1)]
    write_benchmark(folder, dict(rows[:ROWS]), dict(rows[ROWS:]))
    return folder
