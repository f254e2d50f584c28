import itertools
import random
from collections import Counter

import pytest
import sympy

from exp7_polynomial.generator import draw, expanded, factored, generate, generate_rare_forms
from exp7_polynomial.lines import read_pairs
from exp7_polynomial.splits import pattern, reordered, split
from nextterm.core import InputError
from nextterm.neural.polynomial_encoding import (
    PolynomialEncoding,
    abstracted,
    joined,
    source_pieces,
    target_pieces,
    variable,
)

LINES = generate(20_000)


def printed(expression):
    return str(expression).replace(" ", "")


def test_the_generator_prints_as_sympy_does():
    corners = itertools.combinations_with_replacement(itertools.product((-2, -1, 1, 2), (-3, 0, 1, 3)), 2)
    chance = random.Random(5)
    cases = [(*factors, v) for factors in corners for v in ("x", "cos(a)")] + [
        draw(chance) for _ in range(150)
    ]
    for (a, b), (c, d), name in cases:
        v = sympy.sympify(name)
        product = (a * v + b) * (c * v + d)
        assert factored((a, b), (c, d), name) == factored((c, d), (a, b), name) == printed(product)
        assert expanded((a, b), (c, d), name) == printed(sympy.expand(product))


def test_the_generator_keeps_its_shares_and_lengths():
    names = Counter(variable(left) for left, _ in LINES)
    assert sum(count for name, count in names.items() if "(" in name) == pytest.approx(600, rel=0.15)
    assert names["s"] / names["x"] == pytest.approx(2, rel=0.15)
    assert max(len(side) for pair in LINES for side in pair) == 29


def test_a_pattern_ignores_the_variable_and_the_order_but_no_coefficient():
    assert pattern("(7-2*t)*(3*t+5)") == pattern("(3*sin(x)+5)*(-2*sin(x)+7)")
    assert pattern("-3*x*(x+2)") == pattern("-3*(tan(a)+2)*tan(a)")
    others = ["(7-2*t)*(3*t+5)", "(5-2*t)*(3*t+7)", "(7-2*t)*(3*t-5)", "(3*t+5)**2", "2*t*(3*t+5)"]
    assert len(set(map(pattern, others))) == len(others)


def test_held_out_patterns_are_not_trained_on():
    parts = split(LINES, generate_rare_forms(5000))
    patterns = {name: {pattern(left) for left, _ in pairs} for name, pairs in parts.items()}
    assert [len(parts[name]) for name in ("random", "unseen", "validation")] == [2000, 2000, 500]
    for one, other in itertools.combinations(("train", "unseen", "validation"), 2):
        assert not patterns[one] & patterns[other]
    assert Counter(itertools.chain(*split(LINES).values())) == Counter(LINES)


@pytest.mark.parametrize("pairs", [LINES[:20], [("x**2", "x**2")] * 200])
def test_too_little_data_is_refused(pairs):
    with pytest.raises(InputError, match="too few"):
        split(pairs)


def test_reordering_keeps_the_value_and_the_pattern():
    chance, changed = random.Random(0), 0
    for left, right in LINES[:100] + generate_rare_forms(20):
        other = reordered(abstracted(left), chance).replace("@", variable(left))
        assert printed(sympy.expand(other)) == right
        assert pattern(other) == pattern(left)
        changed += other != left
    assert changed > 60


def test_pieces_spell_the_text_they_came_from():
    for left, right in [*LINES[:3000], ("(1234*x+5)**3/y", "120034*x**3-100*x+10000")]:
        assert "".join(source_pieces(abstracted(left))).replace("@", variable(left)) == left
        assert joined(target_pieces(abstracted(right))).replace("@", variable(left)) == right


@pytest.fixture(scope="module")
def encoding():
    return PolynomialEncoding.of(LINES, [(abstracted(left), abstracted(right)) for left, right in LINES])


@pytest.mark.parametrize(
    ("line", "novelty"),
    [
        ("(x-32)*(8*x+31)", None),
        ("(x+2)*(x+32)", "the term +32"),
        ("(x+2)*(9*x+3)", "the term 9*x"),
        ("20*x*(x+3)", "the term 20*x"),
        ("(x+2)*(x+311)", "a line of this form"),
        ("(x+1)*(y+2)", "a line of this form"),
        ("(x+1)*(x+2)*(x+3)", "a line of this form"),
        ("(x+1", "a line of this form"),
        ("(x+1)**3", "the term 3"),
    ],
)
def test_lines_outside_the_trained_ranges_are_noticed(encoding, line, novelty):
    assert encoding.novelty(line) == novelty


def test_a_file_as_a_spreadsheet_saves_it(tmp_path):
    path = tmp_path / "lines.csv"
    path.write_bytes('\ufeff"n*(n \u2212 11) = n**2 - 11*n";\r\n;\r\n\r\nx**2=x**2'.encode())
    assert read_pairs(path) == [("n*(n-11)", "n**2-11*n"), ("x**2", "x**2")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x*(x+1)", "needs ="),
        ("factored=expanded", "same variable"),
        ("x*(x+1 2)=x**2+12*x", "unknown symbol ' '"),
        ("x=x=x", "unknown symbol '='"),
        ("=x", "nothing stands before"),
        ("x" * 201, "limit of 200"),
    ],
)
def test_a_bad_line_is_refused_by_its_number(tmp_path, line, cause):
    path = tmp_path / "lines.txt"
    path.write_text(f"x**2=x**2\n\n{line}\n")
    with pytest.raises(InputError, match=f"line 3: .*{cause}"):
        read_pairs(path)
