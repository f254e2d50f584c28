from itertools import product

import numpy as np
import pytest

from nextterm.neural.batching import by_length
from nextterm.neural.beam import Beam, beam_search


@pytest.mark.parametrize("seed", range(4))
def test_a_wide_beam_finds_the_likeliest_outputs(seed):
    # Two rows, each a Markov chain over three tokens of which 0 stops. The cache is the token before the last.
    table = np.log(np.random.default_rng(seed).dirichlet(np.ones(3), size=(2, 3, 3)))

    def step(rows, tokens, cache):
        last = tokens[:, -1] if tokens.shape[1] else np.zeros(len(rows), int)
        return table[rows, cache[0], last], (last,)

    def log_probability(row, tokens):
        return sum(table[row, a, b, c] for a, b, c in zip((0, 0, *tokens), (0, *tokens), tokens))

    outputs = [[*start, 0] for length in range(4) for start in product((1, 2), repeat=length)]
    for row, found in enumerate(beam_search(step, (np.zeros(2, int),), [0], np.array([4, 4]), Beam(8))):
        assert [each.tokens for each in found] == sorted(outputs, key=lambda t: -log_probability(row, t))[:8]
        assert found[0].log_probability == pytest.approx(log_probability(row, found[0].tokens))


def test_batches_hold_every_example_once_with_little_padding():
    lengths = np.random.default_rng(0).integers(1, 300, 500).tolist()
    batches = by_length(lengths, 1000, np.random.default_rng(0))
    assert sorted(member for batch in batches for member in batch.members) == list(range(500))
    assert all(lengths[m] <= batch.steps <= 1.125 * lengths[m] for batch in batches for m in batch.members)
