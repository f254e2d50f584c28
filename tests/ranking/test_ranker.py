import random

import numpy as np
import pytest

from nextterm.core import Candidate
from nextterm.ranking.features import Merged
from nextterm.ranking.fitting import Settings, TrainingSet
from nextterm.ranking.forest import Forest
from nextterm.ranking.ranker import Ranker
from nextterm.ranking.table import CandidateTable
from nextterm.scoring import calibration


def example(seed, rows=2500):
    """The member "rules" is right as often as its score says, and "number" a third of the time."""
    draw = random.Random(seed)
    answers = [draw.randrange(10**30, 10**31) for _ in range(rows)]
    chances = [draw.choice([0.1, 0.5, 0.98]) for _ in range(rows)]
    rules = [
        [Candidate(a + (draw.random() > p), "linear", p, {"spare": 3})] for a, p in zip(answers, chances)
    ]
    number = [[Candidate(a - (draw.random() > 1 / 3), "network", 0.0)] for a in answers]
    tables = {"rules": CandidateTable.of(rules), "number": CandidateTable.of(number)}
    # The rows end in a term that says nothing about which value is right.
    return Merged([(1, 2, 3)] * rows, tables), answers


@pytest.fixture(scope="module")
def training():
    return TrainingSet([example(0)])


def test_plain_arrays_give_the_fitted_models_output(training):
    model = training.boost(Settings())
    for matrix in (training.matrix[:20], training.matrix):
        np.testing.assert_allclose(
            Forest.of(model).log_odds(matrix), model.decision_function(matrix), atol=1e-9
        )


def test_probabilities_are_true_on_new_rows_with_and_without_a_member(training, tmp_path):
    training.fit(Settings()).save(tmp_path / "ranker.npz")
    ranker, (merged, answers) = Ranker.load(tmp_path / "ranker.npz"), example(1)
    for members in (None, ["rules"]):
        ranked = ranker.rank(merged, members)
        right = [each[0].value == answer for each, answer in zip(ranked, answers)]
        assert calibration([each[0].probability for each in ranked], right)["error"] < 0.05
        assert all(sum(chance for _, chance in each) <= 1 + 1e-9 for each in ranked)


def test_stored_candidates_keep_their_integers(tmp_path):
    values = [-1, -2, 2**63, -(10**5000)]
    CandidateTable.of([[], [Candidate(value, "f", 1.0) for value in values]]).save(tmp_path / "t.npz", {})
    table, _ = CandidateTable.load(tmp_path / "t.npz")
    assert (table.values, table.row.tolist()) == (values, [1] * 4)


def test_calibration_measures():
    found = calibration([0.99] * 100 + [0.5] * 100, [True] * 100 + [False] * 100)
    assert found["error"] == pytest.approx(0.255)
    assert (found["share_sure"], found["right_when_sure"], found["answered_at_99"]) == (0.5, 1.0, 0.505)
