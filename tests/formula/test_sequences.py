import math
import random
import shutil
import subprocess
from itertools import count

import numpy as np
import pytest
import sympy
from sympy import prime, totient

from nextterm import cache
from nextterm.core import InputError
from nextterm.formula.sequences.catalogue import load_catalogue, read_counts, write_counts
from nextterm.formula.sequences.enumeration import enumerate_space, step_costs
from nextterm.formula.sequences.fitting import count_steps
from nextterm.formula.sequences.matching import Row
from nextterm.formula.sequences.nodes import Context, point
from nextterm.formula.sequences.preparing import prepare
from nextterm.formula.sequences.vocabulary import spaces
from nextterm.methods import load_method
from nextterm.rules.arithmetic.expressions import Number


def closed(term, length, first=1):
    return [int(term(n)) for n in range(first, first + length)]


def recursive(terms, following, length):
    """`following` gets n, counted from 1, and the terms so far."""
    while len(terms) < length:
        terms = [*terms, int(following(len(terms) + 1, terms))]
    return terms


def triangle(cell, rows):
    return [cell(n, k) for n in range(rows) for k in range(n + 1)]


def least(holds, first=1):
    return next(k for k in count(first) if holds(k))


SEQUENCES = {
    "composition": closed(lambda n: 3 * totient(prime(n) + n) - 7, 50),
    "beside a partner": closed(lambda n: math.gcd(n, prime(n) + 1) * n + totient(n), 50),
    "floor": closed(lambda n: 3**n // (n + 1), 25, first=0),
    "digits": closed(lambda n: sum(map(int, str(n * n))) * n, 50),
    "partial sums": recursive([5], lambda n, a: a[-1] + prime(n) % n, 50),
    "sum": closed(lambda n: sum(n * n // k for k in range(1, n + 1)), 40),
    "divisor sum": closed(lambda n: sum(d ** (n // d) for d in sympy.divisors(n)), 30),
    "binomial sum": closed(
        lambda n: sum(math.comb(n, k) ** 2 * math.comb(2 * n + k, k) for k in range(n + 1)), 18, first=0
    ),
    "triangle": triangle(lambda n, k: math.gcd(n + 1, k + 1) * (n - k), 11),
    "earlier terms": recursive([7], lambda n, a: a[-1] + math.gcd(n, a[-1]), 70),
    "nested": recursive([1, 1], lambda n, a: a[a[-1] - 1] + a[n - a[-1] - 1], 70),
    "cases": recursive([1000], lambda n, a: a[-1] + n if a[-1] % 2 else a[-1] // 2, 60),
    "least": closed(lambda n: least(lambda k: sympy.isprime(k * k + n)), 70),
    "least unused": recursive([1], lambda n, a: least(lambda k: k not in a and sympy.isprime(k + a[-1])), 60),
}


@pytest.fixture(scope="module")
def method():
    return load_method("formula", "normal")


def best(method, terms):
    return method.propose([tuple(terms)])[0][0]


@pytest.mark.parametrize("name", SEQUENCES)
def test_the_rule_gives_terms_that_it_has_not_seen(method, name):
    terms = SEQUENCES[name]
    candidate = best(method, terms[:-3])
    assert candidate.value == terms[-3] and candidate.score > 0
    assert candidate.rule.extend(3) == terms[-3:]


@pytest.mark.parametrize("name", SEQUENCES)
@pytest.mark.parametrize("offset", [0, 3])
def test_the_python_program_gives_all_terms(method, name, offset):
    terms, program = SEQUENCES[name], {}
    exec(best(method, terms[:-3]).rule.code("python", offset), program)
    assert [program["a"](offset + at) for at in range(len(terms))] == terms


@pytest.mark.skipif(not shutil.which("gp"), reason="PARI/GP is not installed")
@pytest.mark.parametrize("name", SEQUENCES)
def test_the_pari_program_gives_all_terms(method, name):
    terms = SEQUENCES[name]
    program = f"{best(method, terms[:-3]).rule.code('pari', 2)}\nprint(vector({len(terms)}, i, a(i + 1)))"
    printed = subprocess.run(["gp", "-q"], input=program, capture_output=True, text=True)
    assert (printed.stdout.strip(), printed.stderr) == (str(terms), "")


def test_the_description_follows_the_offset(method):
    rule = best(method, SEQUENCES["earlier terms"]).rule
    assert "gcd(n, a(n-1))" in rule.describe(1) and "a(1) = 7" in rule.describe(1)
    assert "gcd(n + 1, a(n-1))" in rule.describe(0) and "a(0) = 7" in rule.describe(0)


def test_a_formula_must_give_every_term(method):
    terms = list(SEQUENCES["composition"])
    terms[40] += 1
    assert method.propose([tuple(terms)]) == [[]]


def test_noise_and_extreme_rows_get_nothing(method):
    chance = random.Random(0)
    noise = [tuple(chance.randrange(top) for _ in range(60)) for top in (2, 10, 1000, 10**30)]
    rows = [*noise, (5,), (0,) * 50, tuple(10**5000 + n for n in range(30)), tuple(range(1_000_000))]
    assert method.propose(rows) == [[]] * len(rows)


@pytest.mark.parametrize("name", ["recurrence", "least"])
def test_the_compiled_values_are_the_exact_ones(name):
    shelf, chance = load_catalogue(read_counts())[name], random.Random(1)
    terms = [chance.randint(1, 14) for _ in range(30)]
    for n, k in [(15, 4), (29, 17)]:
        at = point(n, k, Context(terms, 1, 0))
        variables = [np.array([float(leaf.at(at))]) for leaf in shelf.leaves if not isinstance(leaf, Number)]
        values = shelf.evaluated(variables, np.array([np.nan, *terms]))[:, 0]
        known = np.flatnonzero(~np.isnan(values)).tolist()
        assert len(known) > len(values) / 2
        for row in known:
            assert shelf.expression(row).at(at) == values[row]


def test_fitting_makes_the_steps_of_found_formulas_cheaper(method, tmp_path):
    rows = [tuple(SEQUENCES["earlier terms"])] * 2 + [tuple(range(0, 150, 3))]
    counts, formulas = count_steps(method.search, rows)
    assert formulas == 1 and counts["recurrence"]["gcd"] == 1
    write_counts(tmp_path / "counts.json", {"recurrence": {"xor": 500}})
    space, tables = spaces()["recurrence"], load_catalogue(read_counts())["recurrence"].tables()
    xor = [step.name for step in space.steps].index("xor")
    fitted = read_counts(tmp_path / "counts.json")["recurrence"]
    assert step_costs(space, fitted)[xor] < step_costs(space, {})[xor]
    before, after = (
        (enumerate_space(space, each, tables).recipes[:, 0] == xor).sum() for each in ({}, fitted)
    )
    assert after > 5 * before


@pytest.mark.parametrize("text", ["", "[]", '{"version": 0, "counts": {}}', '{"version": 1, "counts": 3}'])
def test_other_files_are_not_taken_for_counts(tmp_path, text):
    (tmp_path / "counts.json").write_text(text)
    with pytest.raises(InputError, match="no step counts"):
        read_counts(tmp_path / "counts.json")


def test_preparing_for_a_row_builds_the_shelves_that_it_needs_and_no_other(monkeypatch):
    built = []

    def arrays(stem, *rest, real=cache.arrays):
        built.append(stem.name)
        return real(stem, *rest)

    monkeypatch.setattr(cache, "arrays", arrays)
    prepare(Row(tuple(random.Random(0).sample(range(10_000), 30))))
    assert {"arithmetic", "sum", "steep"} <= set(built)
    assert not {"divisor_powers", "power_sum", "binomial_sum"} & set(built)
