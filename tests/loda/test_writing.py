import inspect
import math
import random
import subprocess
import sys
from fractions import Fraction

import pytest

from nextterm.classics import CLASSICS
from nextterm.loda.definitions import DEFINITIONS
from nextterm.loda.kernel.codes import Status
from nextterm.loda.syntax import parse
from nextterm.loda.writing import formula, from_python, interleaving

FIBONACCI = formula("a(n-1) + a(n-2)", initial=[0, 1])
CATALAN = formula("sum(a(k) * a(n-1-k) for k in range(n))", initial=[1])
SHARED_WITH_CLASSICS = [classic for classic in CLASSICS.values() if classic.name in DEFINITIONS]


@pytest.fixture
def terms(machine):
    def run(text, count):
        assert "seq" not in text
        result = machine.evaluate(parse(text), count)
        assert not result.message
        return list(result.terms)

    return run


@pytest.mark.parametrize(
    ("expression", "offset", "initial", "expected"),
    [
        ("n^2/2 + n/2", 0, [], [0, 1, 3, 6, 10]),
        ("n", -2, [], [-2, -1, 0]),
        ("-7", 0, [], [-7, -7]),
        ("n // 3 + 10*(n % 3)", -4, [], [18, -1, 9, 19, 0]),
        ("floor(n/2 + 1/3) + 10*ceil(n/3) + 100*round(n/4)", -1, [], [-1, 0, 10, 111, 111, 122]),
        ("binomial(2*n, n)/(n+1)", 0, [], [1, 1, 2, 5, 14]),
        ("120/(n-1)", 0, [7, 8], [7, 8, 120, 60, 40]),
        ("[5, -1, 2][n % 3]", 1, [], [-1, 2, 5, -1]),
        ("a(n-3)", 5, [9, 1, 2, 3], [9, 1, 2, 3, 1, 2, 3, 1]),
        ("((2*n+1)*a(n-1) + 3*(n-1)*a(n-2)) / (n+2)", 0, [1, 1], [1, 1, 2, 4, 9, 21, 51]),
        ("(a(n-1)*a(n-3) + a(n-2)^2) / a(n-4)", 0, [1] * 4, [1, 1, 1, 1, 2, 3, 7, 23, 59]),
        ("a(n // 2) + n % 2", 0, [0], [0, 1, 1, 2, 1, 2, 2, 3]),
        ("a(n - a(n-1)) + a(n - a(n-2))", 1, [1, 1], [1, 1, 2, 3, 3, 4, 5, 5, 6]),
        ("prod(2*k - 1 for k in range(1, n+1))", 0, [], [1, 1, 3, 15, 105]),
        ("12 // n if n else -1", -2, [], [-6, -12, -1, 12]),
        ("n % 5 in {1, 4} or 9", 0, [], [9, 1, 9, 9, 1]),
        ("lcm(n, 6) * sign(n)", -4, [], [-12, -6, -6, -6, 0, 6]),
    ],
)
def test_formula(terms, expression, offset, initial, expected):
    assert terms(formula(expression, offset, initial), len(expected)) == expected


def test_the_last_term_that_is_defined_or_fits_is_reached(machine):
    divides_by_zero = machine.evaluate(parse(formula("a(n-1) + 6 // (4-n)", initial=[0])), 9)
    assert (divides_by_zero.terms, divides_by_zero.status) == ((0, 2, 5, 11), Status.DIVISION_BY_ZERO)
    outgrows = machine.evaluate(parse(formula("a(n-1)^2", initial=[2])), 20)
    assert (outgrows.terms[-1], outgrows.status) == (2**2048, Status.TOO_LARGE)


def test_programs_call_each_other(terms):
    functions = {"b": FIBONACCI, "c": CATALAN}
    sums = formula("sum(b(k) * c(k) for k in range(n + 1))", functions=functions)
    assert terms(sums, 6) == [0, 1, 3, 13, 55, 265]
    assert terms(formula("a(n-1) * b(n)", 1, [1], {"b": sums}), 4) == [1, 3, 39, 2145]
    assert terms(formula("a(n // 2) + b(n)", 0, [0], {"b": FIBONACCI}), 7) == [0, 1, 2, 3, 5, 7, 11]
    mixed = interleaving([CATALAN, formula("24/n", offset=1), FIBONACCI], offset=-2)
    assert parse(mixed).offset == -2
    assert terms(mixed, 12) == [1, 24, 0, 1, 12, 1, 2, 8, 1, 5, 6, 2]


def test_the_numbers_that_meet_a_condition(terms):
    twins = formula("nth((k for k in count(1, 1) if isprime(k) and isprime(k + 2)), n)")
    squares = formula("nth((k^2 for k in count(1, 2) if k % 3), n - 5)", 4, [0])
    assert (terms(twins, 5), terms(squares, 5)) == ([3, 5, 11, 17, 29], [0, 1, 25, 49, 121])


@pytest.mark.parametrize("classic", SHARED_WITH_CLASSICS, ids=lambda classic: classic.name)
def test_definitions_agree_with_the_classics(terms, classic):
    indices = range(classic.offset, classic.offset + 130)
    assert terms(formula(f"{classic.name}(n)", classic.offset), 130) == list(map(classic.term, indices))
    if "base" in inspect.signature(classic.definition).parameters:
        in_base = [classic.definition(n, 3) for n in indices]
        assert terms(formula(f"{classic.name}(n, 3)", classic.offset), 130) == in_base


@pytest.mark.parametrize(
    "arguments",
    [
        ("n +",),
        ("x",),
        ("n * 1.5",),
        ("abs(n, 2)",),
        ("pow(2, n, 7)",),
        ("sum(k for k in range(0, n, 2))",),
        ("a(n-2)", 0, [1]),
        ("a(n-1)", 0, [2**3840]),
        ("a(n-1)", 0, [1] * 2000),
        ("n", 10**19),
        ("a(n // 2) + c(n)", 0, [1], {"c": CATALAN}),
        ("+".join(["n"] * 5000),),
    ],
    ids=lambda arguments: arguments[0][:20],
)
def test_what_cannot_be_written_gives_none(arguments):
    assert formula(*arguments) is None


def random_expression(rng, depth, leaves):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice([*leaves, f"({rng.randint(-5, 9)})"])
    x, y, z = (random_expression(rng, depth - 1, leaves) for _ in range(3))
    k = f"k{depth}"
    body, test = (random_expression(rng, depth - 1, [*leaves, k, k]) for _ in range(2))
    sign = rng.choice(
        ["+", "-", "*", "//", "%", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "and", "or"]
    )
    return rng.choice(
        [
            *[f"({x} {sign} {y})"] * 8,
            f"(-{x})",
            f"(not {x})",
            f"({x} ** ({y} % 4))",
            f"({x} if {y} else {z})",
            f"({x} <= {y} < {z})",
            f"({y} and {x} // {y})",
            f"({x} >= 0 and math.isqrt({x}))",
            f"[{x}, 7, {y}][{z} % 3]",
            f"{rng.choice(['math.gcd', 'math.lcm', 'min', 'max'])}({x}, {y})",
            f"math.{rng.choice(['floor', 'ceil'])}(whole({x}) / {y} - whole({z}) / 3)",
            f"{rng.choice(['sum', 'math.prod'])}({body} for {k} in range({x} % 3, {y} % 5) if {test})",
        ]
    )


@pytest.mark.parametrize("seed", range(8))
def test_random_rules_give_what_python_gives(machine, seed):
    rng, compared = random.Random(seed), 0
    for _ in range(40):
        offset, initial = rng.randint(-3, 3), [rng.randint(-9, 9) for _ in range(rng.randint(0, 3))]
        leaves = ["n", "n", *(f"a(n-{lag + 1})" for lag in range(len(initial)))]
        if initial and rng.random() < 0.3:
            leaves.append(f"a((n - {offset}) // 2 + {offset})")
        source = random_expression(rng, rng.randint(1, 3), leaves)
        code, expected = compile(source, "rule", "eval"), list(initial)
        names = {"math": math, "whole": Fraction, "a": lambda i, e=expected, o=offset: e[i - o]}
        try:
            while len(expected) < 10 and all(abs(term) < 2**70 for term in expected):
                expected.append(int(eval(code, names | {"n": offset + len(expected)})))
        except ZeroDivisionError:
            if len(expected) == len(initial):
                continue
        text = formula(from_python(source.replace("whole", "")), offset, initial)
        assert machine.evaluate(parse(text), len(expected)).terms == tuple(expected), (
            source,
            offset,
            initial,
        )
        compared += 1
    assert compared >= 25


def test_writing_needs_neither_numba_nor_the_rules():
    code = "import sys, nextterm.loda.writing; print({'numba', 'nextterm.rules'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
