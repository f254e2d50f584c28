import math
import random
import re
import subprocess
import sys
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextterm.core import InputError
from nextterm.grammar import (
    ExhaustiveWalker,
    Float,
    GrammarError,
    Int,
    RandomWalker,
    RnnWalker,
    build,
    build_grammar,
    optimize,
)
from nextterm.grammar.network import Policy
from nextterm.neural.numpy_ops import log_softmax

ARITHMETIC = build_grammar(
    """
    S = (T "+" S) / (T "*" S) / T   # a comment
    T = ("(" S ")") / "x" / int
    """,
    types={"int": Int(-2, 2)},
)


def texts(derivations):
    return [derivation.text for derivation in derivations]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('a = b "x"', "'b' is not defined"),
        ('a = "x" / ("y" missing)*', "'missing' is not defined; 'a' uses"),
        ('a = "x" loop\nloop = "(" loop ")"', "'loop' can never end"),
        ('a = "x" / b\nb = ("y" b)+', "'b' can never end"),
        ('a = "x"\na = "y"', "'a' is defined twice"),
        ('a = "x"\nb = ("y"', "line 2"),
        ('a = "x" | "y"', "line 1"),
        ("", "no rules"),
    ],
)
def test_bad_grammars_are_refused_by_name(rules, message):
    with pytest.raises(GrammarError, match=message):
        build_grammar(rules)


def test_impossible_limits_and_ranges_are_refused():
    with pytest.raises(GrammarError, match="'S' has no string"):
        RandomWalker(ARITHMETIC, max_depth=1)
    for make in (lambda: Int(2, 1), lambda: Float(0, math.inf), lambda: Float(0, 1, log=True)):
        with pytest.raises(InputError):
            make()


def test_the_exhaustive_walker_agrees_with_a_regular_expression():
    walker = ExhaustiveWalker(build_grammar("""s = "a"? ('b' / "ca")+ "a"* """))
    words = ("".join(word) for length in range(6) for word in product("abc", repeat=length))
    expected = [word for word in words if re.fullmatch("a?(b|ca)+a*", word)]
    found = texts(walker.sample(len(expected)))
    assert sorted(found) == sorted(expected)
    assert list(map(len, found)) == sorted(map(len, found))


def test_ambiguous_and_left_recursive_rules_give_each_string_once():
    walker = ExhaustiveWalker(build_grammar('s = s s / "x"'), max_depth=4)
    assert texts(walker) == ["x" * count for count in range(1, 9)]
    assert walker.parse("xxxxx").text == "xxxxx"


@given(st.integers(-150, 150), st.integers(0, 200))
def test_an_int_covers_its_range(low, width):
    kind = Int(low, low + width)
    values = list(kind.shortest_first())
    assert sorted(values) == list(range(low, low + width + 1))
    assert values == sorted(values, key=lambda value: len(str(value)))
    assert [kind.bin_of(kind.draw(random.Random(0), part)) for part in range(kind.bins)] == [
        *range(kind.bins)
    ]


@given(st.floats(-1e6, 1e6), st.floats(0, 1e6), st.integers(0, 99))
def test_a_float_stays_in_its_range_and_reads_back(low, width, seed):
    kind = Float(low, low + width)
    value = kind.draw(random.Random(seed))
    assert kind.read(str(value)) == value


@pytest.mark.parametrize("kind", [RandomWalker, ExhaustiveWalker, RnnWalker])
def test_walkers_keep_to_the_depths_and_follow_their_seed(kind):
    walker = kind(ARITHMETIC, min_depth=4, max_depth=6, random_state=1)
    derivations = walker.sample(60)
    assert len(derivations) == 60
    for derivation in derivations:
        assert 4 <= derivation.depth <= 6
        assert walker.parse(derivation.text) == derivation
        assert isinstance(build(derivation, {"x": 3}), int)
    walker.reset(1)
    assert walker.sample(60) == derivations


def test_a_grammar_that_explodes_still_ends():
    walker = RandomWalker(build_grammar('s = s s s s s / s s s / "x"'), max_depth=100)
    assert max(len(text) for text in texts(walker.sample(5))) < 1000


def test_optimize_evaluates_each_string_once_and_survives_errors():
    asked = []

    def reciprocal(text):
        asked.append(text)
        return 1 / int(text)

    grammar = build_grammar("s = n", types={"n": Int(-3, 3)})
    trials = optimize(reciprocal, RandomWalker(grammar), nb_iter=50, maximize=False)
    strings, scores = trials
    assert asked == strings and sorted(map(int, strings)) == list(range(-3, 4))
    assert trials.best == ("-1", -1.0)
    assert list(trials.errors) == ["0"] and scores[strings.index("0")] == math.inf


def test_the_rnn_learns_from_examples_and_from_scores():
    walker = RnnWalker(build_grammar("word = " + "letter " * 8 + '\nletter = "a" / "b" / "c" / "d"'))
    walker.fit(["abababab", "cdcdcdcd"], epochs=40)
    assert sum(text in ("abababab", "cdcdcdcd") for text in texts(walker.sample(100))) > 25
    with pytest.raises(GrammarError, match="'abc' is not a string"):
        walker.fit(["abc"])

    def likeness(text):
        return sum(mine == wanted for mine, wanted in zip(text, "dacbbcad"))

    walker.reset()
    chance = optimize(likeness, RandomWalker(walker.grammar), nb_iter=400).best[1]
    assert optimize(likeness, walker, nb_iter=200).best[1] > chance


@pytest.mark.parametrize(
    "text", ["open('f')", "x.real", "[x for x in x]", "x[0]", "lambda: 1", "f(**x)", "1 +"]
)
def test_only_allowed_names_and_plain_syntax_are_built(text):
    with pytest.raises(GrammarError):
        build(text, {"x": 1, "f": dict})


def test_the_policys_gradients_are_the_slopes_of_its_loss():
    random = np.random.default_rng(0)
    policy = Policy(tokens=4, slots=3, units=5, learning_rate=0.1, chance=random)
    for weight in policy.weights:
        weight += random.normal(0, 0.3, weight.shape)
    previous, slots = random.integers(5, size=(6, 2)), random.integers(3, size=(6, 2))
    targets = random.random((6, 2, 4), np.float32) * [1, 1, 0, 1]

    def loss():
        state, total = np.zeros((2, 5)), 0
        for *inputs, target in zip(previous, slots, targets):
            logits, state = policy.step(*inputs, state)
            total -= (log_softmax(logits[:, [0, 1, 3]]) * target[:, [0, 1, 3]]).sum()
        return total / previous.size

    for weight, gradient in zip(policy.weights, policy.gradients(previous, slots, targets), strict=True):
        direction, before = random.normal(0, 1e-3, weight.shape), loss()
        weight += direction
        assert loss() - before == pytest.approx((gradient * direction).sum(), rel=0.1, abs=3e-6)
        weight -= direction


def test_the_example_finds_a_pipeline():
    example = Path(__file__).parents[2] / "examples" / "pipeline_search.py"
    output = subprocess.check_output([sys.executable, example, "--iterations", "2"], text=True)
    assert float(output.split()[0]) > 0.5 and "make_pipeline(" in output
