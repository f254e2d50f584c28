"""Each family is given sequences drawn from its own kind, computed here by other means than its rules use."""

import random
import shutil
import subprocess
from fractions import Fraction
from functools import cache, partial
from itertools import accumulate, count, islice
from math import comb, factorial, gcd, prod
from operator import mul

import pytest

from nextterm.loda.machine import Machine
from nextterm.loda.syntax import parse
from nextterm.rules.engine import all_families, find_rules
from nextterm.rules.families.automata import SPACES, Automaton
from nextterm.rules.families.table_formula import OPERATIONS, Argument, Formula, TableFormula
from nextterm.triangles import Triangle

AHEAD = 4
SEEDS = range(3)
OFFSETS = (0, 1, -3)  # one for each seed
FAMILIES = {family.name: family for family in all_families()}
KINDS = {}


def kind(family, given, *, loda=True):
    """Registers a function from a random generator to an endless sequence."""

    def register(function):
        KINDS[function.__name__] = function, family, given, loda
        return function

    return register


def recurring(initial, step):
    terms = list(initial)
    yield from terms
    for n in count(len(terms)):
        terms.append(step(terms, n))
        yield terms[-1]


def by_rows(cell, length=lambda n: n + 1):
    return (cell(n, k) for n in count() for k in range(length(n)))


def product_of_powers(exponent):
    """The coefficients of Product_{k>=1} 1/(1-x^k)^exponent(k)."""
    series = [1] + [0] * 60
    for k in range(1, len(series)):
        for _ in range(abs(exponent(k))):
            for n in range(k, len(series))[:: 1 if exponent(k) > 0 else -1]:
                series[n] += series[n - k] if exponent(k) > 0 else -series[n - k]
    return series


@kind("polynomial", 10)
def polynomial(draw):
    weights = [draw.randint(1, 20) * draw.choice((1, -1)) for _ in range(draw.randint(2, 6))]
    return (sum(weight * comb(n, k) for k, weight in enumerate(weights)) for n in count())


@kind("polynomial", 12)
def polynomial_after_strays(draw):
    slope = draw.randint(2, 99)
    return (slope * n * n - 1 + 7 * (n < 2) for n in count())


@kind("polynomial", 24)
def quasipolynomial(draw):
    period, scale = draw.randint(2, 4), draw.randint(2, 9)
    return (scale * (n * n // period) + n % period for n in count())


@kind("linear", 20)
def linear(draw):
    weights = [draw.randint(1, 9) * draw.choice((1, -1)) for _ in range(draw.randint(2, 5))]
    start = [draw.randint(1, 50) for _ in range(len(weights) + draw.randint(0, 3))]
    return recurring(start, lambda a, n: sum(map(mul, weights, reversed(a))))


@kind("linear", 8, loda=False)
def huge_coefficient(draw):
    ratio = draw.getrandbits(15_000)
    return (3 * ratio**n for n in count())


@kind("small_linear", 20)
def linear_with_few_terms(draw):
    weights = [draw.randint(6, 9), *(draw.randint(-2, 2) for _ in range(9)), 1]
    return recurring(
        [draw.randint(1, 10**6) for _ in weights], lambda a, n: sum(map(mul, weights, reversed(a)))
    )


@kind("coxeter", 16)
def coxeter_growth(draw):
    q, m = draw.randint(2, 9), draw.randint(9, 12)
    start = [1, *((q + 1) * q**n for n in range(m))]
    start[m] -= comb(q + 1, 2)
    return recurring(start, lambda a, n: (q - 1) * sum(a[1 - m :]) - comb(q, 2) * a[-m])


@kind("cyclotomic", 50)
def restricted_partitions(draw):
    parts = [1, draw.randint(2, 6), draw.randint(7, 11), draw.randint(12, 17)]
    return product_of_powers(parts.count)


@kind("holonomic", 18)
def holonomic(draw):
    weight = draw.randint(2, 9)
    return (sum(comb(n, k) * comb(2 * k, k) * weight**k for k in range(n + 1)) for n in count())


@kind("holonomic", 14)
def holonomic_with_a_polynomial_added(draw):
    slope, added = draw.randint(1, 5), draw.randint(1, 9)
    return recurring([1], lambda a, n: (slope * n + 1) * a[-1] + added * n)


@kind("nonlinear", 7, loda=False)
def iterated_quadratic(draw):
    slope, shift = draw.randint(0, 3), draw.randint(1, 5)
    return recurring([draw.randint(2, 5)], lambda a, n: a[-1] ** 2 + slope * a[-1] + shift)


@kind("nonlinear", 16)
def somos(draw):
    p, q = draw.randint(1, 4), draw.randint(1, 4)
    return recurring([1] * 5, lambda a, n: (p * a[-1] * a[-4] + q * a[-2] * a[-3]) // a[-5])


@kind("series_equation", 22, loda=False)
def algebraic_series(draw):
    p, q = draw.randint(1, 3), draw.randint(1, 3)

    def power(a, exponent, n):
        return a[n] if exponent == 1 else sum(a[k] * power(a, exponent - 1, n - k) for k in range(n + 1))

    return recurring([1], lambda a, n: p * power(a, 2, n - 1) + q * power(a, 3, n - 1))


@kind("series_equation", 18, loda=False)
def differential_series(draw):
    p, q = draw.randint(1, 4), draw.randint(1, 4)
    return recurring([1], lambda a, n: p * a[-1] + q * sum(comb(n - 1, k) * a[k] * a[~k] for k in range(n)))


@kind("series_equation", 40, loda=False)
def mahler_series(draw):
    weight = draw.randint(1, 3)
    return recurring([1], lambda a, n: sum(a[k] * a[~k] for k in range(n)) + weight * (n % 2) * a[n // 2])


@kind("eta", 40)
def eta_quotient(draw):
    powers = {1: -draw.randint(1, 4), 2: draw.randint(1, 3), draw.choice((3, 4, 6)): -draw.randint(1, 3)}
    return product_of_powers(lambda k: -sum(power for d, power in powers.items() if k % d == 0))


@kind("triangle", 41)
def triangle_recurrence(draw):
    p, q, r = draw.randint(1, 3), draw.randint(0, 3), draw.randint(1, 3)

    @cache
    def cell(n, k):
        return (
            (p * k + q * n + 1) * cell(n - 1, k) + r * cell(n - 1, k - 1)
            if 0 <= k <= n > 0
            else int(n == k == 0)
        )

    return by_rows(cell)


@kind("triangle", 50)
def triangle_with_borders(draw):
    slope, base = draw.randint(2, 5), draw.randint(2, 4)

    @cache
    def cell(n, k):
        return slope * n * n + 1 if k == 0 else base**n if k == n else cell(n - 1, k) + cell(n - 1, k - 1)

    return by_rows(cell)


@kind("triangle", 55, loda=False)
def triangle_with_longer_rows(draw):
    middle = draw.randint(1, 5)

    @cache
    def cell(n, k):
        return cell(n - 1, k) + middle * cell(n - 1, k - 1) + 2 * cell(n - 1, k - 2) if n else int(k == 0)

    return by_rows(cell, lambda n: 2 * n + 1)


@kind("table_formula", 40)
def array_formula(draw):
    operation, scale = draw.choice((gcd, pow, int.__floordiv__, int.__xor__)), draw.choice((1, 3, -2))
    return by_rows(lambda n, k: scale * operation(n - k + 1, k + 1) + 1)


@kind("sections", 24)
def interleaved(draw):
    base, slope = draw.randint(2, 5), draw.randint(2, 9)
    return (factorial(n // 2) * base ** (n // 2) if n % 2 else slope * n * n + 1 for n in count())


@kind("transformed", 26)
def spaced_with_signs(draw):
    step, base = draw.randint(2, 3), draw.randint(2, 4)
    return (0 if n % step else (-base) ** (n // step) * comb(2 * n // step, n // step) for n in count())


@kind("transformed", 10)
def power_of_polynomial(draw):
    base, shift = draw.choice((2, 3, 10)), draw.randint(1, 9)
    return (base ** (n * n + shift) for n in count())


@kind("transformed", 11)
def products_of_recurrence(draw):
    weight = draw.randint(1, 4)
    return accumulate(recurring([1, draw.randint(2, 9)], lambda a, n: weight * a[-1] + a[-2]), mul)


@kind("transformed", 14)
def written_in_a_base(draw):
    slope = draw.randint(3, 30)
    return (int(f"{slope * n * n + 1:b}") for n in count())


@kind("transformed", 14)
def primes_at_polynomial_places(draw):
    slope, shift = draw.randint(3, 6), draw.randint(1, 3)
    return islice((p for p in count(2) if all(p % d for d in range(2, p))), shift, None, slope)


@kind("transformed", 30)
def divisor_sums(draw):
    base = draw.randint(2, 5)
    return (sum(base**d + d for d in range(1, n + 1) if n % d == 0) for n in count(1))


@kind("transformed", 16)
def necklaces(draw):
    colours = draw.randint(2, 7)
    return recurring(
        [colours],
        lambda a, n: (
            (colours ** (n + 1) - sum(d * a[d - 1] for d in range(1, n + 1) if (n + 1) % d == 0)) // (n + 1)
        ),
    )


@kind("transformed", 16)
def euler_transform(draw):
    slope, shift = draw.randint(1, 3), draw.randint(1, 3)
    return product_of_powers(lambda k: slope * k + shift)


@kind("regular", 60)
def divide_and_conquer(draw):
    base, p, q = draw.randint(2, 3), draw.randint(2, 4), draw.randint(1, 5)
    return recurring([0], lambda a, n: p * a[n // base] + q * (n % base) + n // base)


@kind("morphic", 70, loda=False)
def morphic_word(draw):
    images = {0: [0, 1, *draw.choices((0, 1, 2), k=2)], 1: [2, *draw.choices((0, 1), k=2)], 2: [1, 0]}
    word = [0]
    while len(word) < 80:
        word = [letter for old in word for letter in images[old]]
    return word


@kind("fractions", 12, loda=False)
def parts_of_sums(draw):
    exponent, sign, part = draw.randint(1, 4), draw.choice((1, -1)), draw.choice(("numerator", "denominator"))
    return (
        getattr(total, part)
        for total in accumulate(Fraction(sign**k, (2 * k + 1) ** exponent) for k in count())
    )


@kind("fractions", 12, loda=False)
def parts_of_products(draw):
    slope = draw.randint(3, 6)
    return (prod(Fraction(slope * k - 1, slope * k) for k in range(1, n + 1)).numerator for n in count(1))


@kind("automata", 24, loda=False)
def elementary_automaton(draw):
    number, read = (
        draw.choice((30, 86, 110, 124)),
        draw.choice((sum, lambda row: int("".join(map(str, row)), 2))),
    )

    def following(rows, n):
        padded = [0, 0, *rows[-1], 0, 0]
        return [number >> 4 * p + 2 * q + r & 1 for p, q, r in zip(padded, padded[1:], padded[2:])]

    return map(read, recurring([[1]], following))


@kind("automata", 24, loda=False)
def grid_automaton(draw):
    number, steps = draw.choice((614, 686, 750)), ((0, 1), (1, 0), (0, -1), (-1, 0))

    def following(stages, n):
        square, on = range(-n, n + 1), stages[-1]
        index = lambda i, j: 2 * sum((i + p, j + q) in on for p, q in steps) + ((i, j) in on)  # noqa: E731
        return {(i, j) for i in square for j in square if number >> index(i, j) & 1}

    return map(len, recurring([{(0, 0)}], following))


@cache
def found(name, seed):
    """The terms, with AHEAD more than were shown, and the family's best rule for those shown."""
    generate, family, given, _ = KINDS[name]
    terms = list(islice(generate(random.Random(f"{name} {seed}")), given + AHEAD))
    return terms, find_rules(tuple(terms[:given]), among=[FAMILIES[family]])[0].rule


def run_python(program, offset, length):
    scope = {}
    exec(program, scope)
    return [scope["a"](offset + place) for place in range(length)]


def run_pari(program, offset, length):
    script = f"{program}for(i = 0, {length - 1}, print(a(i + {offset})))\n"
    result = subprocess.run(["gp", "-q", "-f"], input=script, capture_output=True, text=True, check=True)
    assert not result.stderr
    return list(map(int, result.stdout.split()))


@cache
def machine():
    return Machine()


def run_loda(program, offset, length):
    return list(machine().evaluate(parse(program), length, offset).terms)


each_kind = partial(pytest.mark.parametrize, "name")
needs_gp = pytest.mark.skipif(not shutil.which("gp"), reason="needs PARI/GP")
LANGUAGES = [("python", run_python), pytest.param("pari", run_pari, marks=needs_gp)]


@each_kind(KINDS)
@pytest.mark.parametrize("seed", SEEDS)
def test_the_family_continues_its_kind(name, seed):
    terms, rule = found(name, seed)
    assert rule.extend(AHEAD) == terms[-AHEAD:]


@each_kind(KINDS)
def test_no_other_family_puts_a_wrong_value_on_top(name):
    terms, _ = found(name, 0)
    assert find_rules(tuple(terms[:-AHEAD]))[0].value == terms[-AHEAD]


def check_programs(name, language, run):
    for seed, offset in zip(SEEDS, OFFSETS):
        terms, rule = found(name, seed)
        values = run(rule.code(language, offset), offset, len(terms))
        assert values == terms and {type(value) for value in values} == {int}, rule.describe(offset)


@each_kind(KINDS)
@pytest.mark.parametrize(("language", "run"), LANGUAGES)
def test_programs_give_every_term(name, language, run):
    check_programs(name, language, run)


@each_kind([name for name, (*_, loda) in KINDS.items() if loda])
def test_loda_gives_every_term(name):
    check_programs(name, "loda", run_loda)


@pytest.mark.parametrize(("language", "run"), LANGUAGES)
def test_every_reading_of_an_automaton_and_every_table_formula_has_a_true_program(language, run):
    # Odd numbers switch the background on.
    rules = [Automaton(space, reading, 107, 0) for space in SPACES for reading in space.readings]
    x, y = Argument(1, 0, 1), Argument(0, 1, 1)
    rules += [TableFormula(Triangle.read(()), Formula(each, x, y), -2, 3) for each in OPERATIONS]
    for rule in rules:
        assert run(rule.code(language, 2), 2, 12) == rule.extend(12), rule.describe()
