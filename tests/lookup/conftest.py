import random

import pytest

from nextterm.lookup import Known, build_index
from nextterm.methods.lookup import load


@pytest.fixture
def noise():
    """Makes sequences that resemble nothing else."""
    generator = random.Random(0)
    return lambda length=40, top=10**4: tuple(generator.randint(1, top) for _ in range(length))


@pytest.fixture
def knowing(tmp_path):
    """Makes the method, with an index of the given sequences among unrelated ones."""

    def make(*known):
        generator = random.Random(1)
        others = [
            Known(f"other {number}", tuple(generator.randint(-top, top) for _ in range(30)))
            for number, top in enumerate([2, 9, 100, 10**6] * 20)
        ]
        build_index(tmp_path / "known", [*known, *others])
        return load("full", tmp_path / "known")

    return make
