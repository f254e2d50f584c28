import importlib
import json
import random
import subprocess
import sys
from math import comb
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextterm.methods.rules import load
from nextterm.rules.engine import all_families, find_rules

CASES = [
    case
    for line in (Path(__file__).parents[1] / "cases" / "sequences.jsonl").read_text("utf-8").splitlines()
    if set((case := json.loads(line))["input"]) <= set("0123456789,-") and "suspect" not in case
]
MOTZKIN = "1 1 2 4 9 21 51 127 323 835 2188 5798 15511 41835"
STIRLING = "1 1 1 1 3 1 1 7 6 1 1 15 25 10 1 1 31 90 65 15 1 1 63 301"


def numbers(text):
    return tuple(map(int, text.replace(",", " ").split()))


def best(text):
    return find_rules(numbers(text))[0]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_listed_cases(case):
    assert best(case["input"]).rule.extend(len(case["next"])) == list(map(int, case["next"]))


@pytest.mark.parametrize(
    ("terms", "following"),
    [
        ("0 0 0 0 0 1 1 2 3 5 8 13", "21 34"),
        ("0 0 0 1 1 2 6 24 120 720", "5040"),
        ("1 0 1 0 2 0 5 0 14 0 42 0 132", "0 429"),
        ("0 1 0 0 0 3 0 0 0 9 0 0 0 27 0 0 0", "81 0"),
        ("1 2 4 8 15 26 42 64", "93"),
        ("1 10 2 20 3 30 4 40", "5 50"),
        ("1 1 1 1 3 1 1 6 6 1 1 10 20 10 1 1 15 50 50 15 1 1 21 105", "175 105 21 1 1 28"),
    ],
)
def test_zeros_and_look_alikes_do_not_mislead(terms, following):
    assert tuple(best(terms).rule.extend(len(numbers(following)))) == numbers(following)


@pytest.mark.parametrize(
    ("terms", "offset", "description"),
    [
        (MOTZKIN, 0, "(n+2)*a(n) = (2*n+1)*a(n-1) + 3*(n-1)*a(n-2), a(0) = a(1) = 1"),
        (MOTZKIN, 1, "(n+1)*a(n) = (2*n-1)*a(n-1) + 3*(n-2)*a(n-2), a(1) = a(2) = 1"),
        ("25 36 49 64 81 100 121", 5, "a(n) = n^2"),
        ("1 3 6 10 15", 1, "a(n) = n*(n+1)/2"),
        ("2 5 10 17 26", 1, "a(n) = n^2 + 1"),
        ("0 0 0 0 1 4 9 16 25", -3, "a(n) = n^2 for n >= 0, a(-3) = a(-2) = a(-1) = 0"),
        ("0 1 1 2 3 5 8 13 21", 0, "a(n) = a(n-1) + a(n-2), a(0) = 0, a(1) = 1"),
        ("-8 27 -64 125 -216 343 -512 729 -1000", 2, "a(n) = (-1)^(n+1)*n^3"),
        (STIRLING, 1, "Triangle: T(n,k) = k*T(n-1,k) + T(n-1,k-1) for n >= 2, T(1,1) = 1"),
        ("1 1 1 1 2 1 1 3 3 1 1 4 6 4 1 1 5", 0, "Triangle: T(n,k) = binomial(n,k) for 0 <= k <= n"),
    ],
)
def test_the_simplest_rule_leads_and_carries_the_offset(terms, offset, description):
    assert best(terms).rule.describe(offset) == description


def test_a_triangle_gives_its_rows_through_a_transform():
    powers = tuple(3**term for term in numbers(STIRLING))
    assert find_rules(powers)[0].rule.row_lengths(8) == [1, 2, 3, 4]
    assert best(MOTZKIN).rule.row_lengths(8) is None


def test_a_symmetric_row_is_completed_and_no_more():
    draw = random.Random(0)
    halves = [[draw.randrange(10**6) for _ in range(n // 2 + 1)] for n in range(9)]
    terms = [half[min(k, n - k)] for n, half in enumerate(halves) for k in range(n + 1)]
    rule = find_rules(tuple(terms[:-3]))[0].rule
    assert rule.extend(10) == terms[-3:]
    assert rule.code("python") is None


def test_a_column_with_a_rule_gives_its_next_term():
    draw = random.Random(0)
    terms = [n**3 + 7 if k == 1 else draw.randrange(10**3) for n in range(11) for k in range(n + 1)]
    assert find_rules(tuple(terms[:-10]))[0].value == 1007


def test_a_riordan_array_with_arbitrary_series():
    draw = random.Random(0)
    column, ratio = ([1] + [draw.randint(1, 30) for _ in range(8)] for _ in range(2))
    columns = [column]
    for _ in range(8):
        columns.append([sum(columns[-1][j] * ratio[i - j] for j in range(i + 1)) for i in range(9)])
    terms = [columns[k][n - k] for n in range(9) for k in range(n + 1)]
    assert find_rules(tuple(terms[:-7]))[0].rule.extend(7) == terms[-7:]


def test_random_terms_get_no_convincing_rule():
    draw = random.Random(0)
    for length in range(6, 60, 3):
        terms = tuple(draw.getrandbits(4 + 2 * n) for n in range(length))
        assert all(candidate.score < 10 for candidate in find_rules(terms))


@pytest.mark.parametrize(
    "term", [lambda n: 0, lambda n: n % 3, lambda n: n**3 - n, lambda n: 0 if n % 2 else comb(n, n // 2)]
)
def test_long_input_is_checked_to_its_end(term):
    terms = [term(n) for n in range(1500)]
    assert find_rules(tuple(terms))[0].rule.extend(2) == [term(1500), term(1501)]
    terms[1400] += 1
    assert not any(candidate.rule for candidate in find_rules(tuple(terms)))


def test_a_long_triangle_keeps_its_rows():
    terms = tuple(comb(n, k) for n in range(40) for k in range(n + 1))
    assert find_rules(terms)[0].rule.row_lengths(len(terms) + 1) == list(range(1, 42))


@settings(max_examples=120)
@given(
    st.lists(
        st.integers(-3, 3) | st.integers(0, 200) | st.integers(-(10**400), 10**400), min_size=1, max_size=30
    ),
    st.sampled_from(["quick", "normal", "full"]),
)
def test_any_terms_give_ordered_candidates_that_their_rules_confirm(terms, effort):
    (candidates,) = load(effort).propose([tuple(terms)])
    scores = [candidate.score for candidate in candidates]
    assert scores and scores == sorted(scores, reverse=True)
    for candidate in candidates:
        if candidate.rule:
            assert candidate.rule.extend(1) == [candidate.value]
            assert "\n" not in candidate.rule.describe(1)


def test_a_familys_constants_are_those_of_its_module_which_is_imported_only_when_asked():
    for family in all_families():
        module = vars(importlib.import_module(f"nextterm.rules.families.{family.name}"))
        flags = [module.get(name, False) for name in ("ALWAYS", "AFTER_TRANSFORMS", "READS_TAIL")]
        assert (family.order, [family.always, family.after_transforms, family.reads_tail]) == (
            module.get("ORDER", 50),
            flags,
        )
    script = "import sys, nextterm; nextterm.predict([7**n + n for n in range(30)]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "nextterm.rules.families.linear" in modules
    assert not {"nextterm.rules.families.sets", "nextterm.lookup", "numba"} & set(modules)
