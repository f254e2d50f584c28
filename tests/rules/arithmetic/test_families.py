"""Sequences made independently of the library must be continued, described and exported."""

import json
import random
from functools import cache
from itertools import count, groupby, islice
from math import isqrt, prod
from pathlib import Path

import mpmath
import pytest
import sympy
from sympy import divisor_count, divisor_sigma, factorint, isprime, prime, totient

from nextterm.rules.engine import all_families, find_rules

AHEAD = 6
MODULES = "classics combinations sets constants floors iterations morphic multiplicative regular"
WEAK = "common echo trend"


def among(names):
    return [family for family in all_families() if family.name in names.split()]


def of_n(function, start=1):
    return lambda length: [int(function(n)) for n in range(start, start + length)]


def such_that(condition, start=1):
    return lambda length: list(islice(filter(condition, count(start)), length))


def iterated(step, first):
    def terms(length):
        found = [first]
        while len(found) < length:
            found.append(int(step(found[-1])))
        return found

    return terms


def digits(number, base=10):
    return lambda length: sympy.ntheory.digits(int(number() * base ** (length + 3)), base)[1 : length + 1]


def continued_fraction(number):
    def terms(length):
        x, found = +number(), []
        while len(found) < length:
            found.append(int(x))
            x = 1 / (x - int(x))
        return found

    return terms


def engel(number):
    def terms(length):
        x, found = +number(), []
        while len(found) < length:
            found.append(int(mpmath.ceil(1 / x)))
            x = x * found[-1] - 1
        return found

    return terms


def tribonacci_word(length):
    word = [0]
    while len(word) < length:
        word = [letter for old in word for letter in ([0, 1], [0, 2], [0])[old]]
    return word[:length]


def digit_sum(n):
    return sum(map(int, str(n)))


def said(n):
    return "".join(f"{len(list(run))}{digit}" for digit, run in groupby(str(n)))


# kind: how to make the terms, how many are given, the family, words of its description from a(1), has LODA
KINDS = {
    "primes": (of_n(prime), 6, "classic", "a(n) = prime(n)", True),
    "later primes": (of_n(prime, 7), 6, "classic", "a(n) = prime(n+6)", True),
    "one and the primes": (
        of_n(lambda n: prime(n) if n else 1, 0),
        10,
        "classic",
        "prime(n-1) for n >= 2",
        True,
    ),
    "partitions": (of_n(sympy.partition, 0), 8, "classic", "partitions(n-1)", True),
    "sigma": (of_n(divisor_sigma), 6, "classic", "a(n) = sigma(n)", True),
    "twin primes": (such_that(lambda k: isprime(k) and isprime(k + 2)), 6, "classic", "A001359", True),
    "affine": (of_n(lambda n: 5 - 3 * sympy.bell(n)), 9, "classic", "5 - 3*bell(n)", True),
    "look and say": (iterated(said, 1), 6, "classic", "look_and_say(n)", False),
    "digits of pi": (digits(lambda: mpmath.pi), 6, "classic", "pi_digits(n)", False),
    "product": (of_n(lambda n: prime(n) * prime(n + 1)), 6, "combination", "prime(n + 1)*prime(n)", True),
    "composition": (of_n(lambda n: divisor_sigma(2 * n + 1), 0), 12, "combination", "sigma(2*n - 1)", True),
    "digit rule": (of_n(lambda n: digit_sum(2**n)), 12, "combination", "digit_sum(2^n)", True),
    "convolution": (
        of_n(lambda n: sum(totient(d) * prime(n // d) for d in sympy.divisors(n))),
        20,
        "combination",
        "Sum_{k|n}",
        True,
    ),
    "signature": (of_n(lambda n: divisor_count(n**2)), 20, "combination", "tau(n^2)", True),
    "large primes": (such_that(isprime, 10**4), 8, "set", "k >= 10007 such that k is prime", True),
    "residue": (
        such_that(lambda k: k % 10 == 7 and isprime(k)),
        8,
        "set",
        "k mod 10 = 7 and k is prime",
        True,
    ),
    "cousins": (
        such_that(lambda k: isprime(k) and isprime(k + 4)),
        20,
        "set",
        "k is prime and k + 4 is prime",
        True,
    ),
    "polynomial": (such_that(lambda k: isprime(k * k + 1)), 15, "set", "k^2 + 1 is prime", True),
    "digit sum": (such_that(lambda k: digit_sum(k) == 10), 15, "set", "digit_sum(k) = 10", True),
    "divisors": (such_that(lambda k: divisor_count(k) == 4), 15, "set", "tau(k) = 4", True),
    "no digit": (
        such_that(lambda k: 3 not in sympy.ntheory.digits(k, 7)[1:]),
        60,
        "set",
        "digit_count(k, 7, 3) = 0",
        True,
    ),
    "quadratic form": (
        such_that(
            lambda k: (
                isprime(k)
                and any(isqrt(k - 14 * y * y) ** 2 == k - 14 * y * y for y in range(isqrt(k // 14) + 1))
            )
        ),
        40,
        "set",
        "(k, 1, 0, 14)",
        False,
    ),
    "square root": (digits(lambda: mpmath.sqrt(7)), 8, "constant", "decimal digits of sqrt(7)", True),
    "golden ratio": (digits(lambda: mpmath.phi), 12, "constant", "(sqrt(5) + 1)/2", True),
    "cube root": (digits(lambda: mpmath.cbrt(7)), 40, "constant", "decimal digits", True),
    "algebraic": (
        digits(lambda: mpmath.findroot(lambda x: x**5 - x - 1, 1)),
        60,
        "constant",
        "x^5 - x - 1 = 0",
        False,
    ),
    "small constant": (digits(lambda: mpmath.pi / 8 - mpmath.log(2) / 4), 60, "constant", "log(2)", False),
    "transcendental": (
        digits(lambda: mpmath.findroot(lambda x: mpmath.cos(x) - x, 1)),
        60,
        "constant",
        "cos(x)",
        False,
    ),
    "binary": (digits(lambda: mpmath.sqrt(3), 2), 80, "constant", "base-2 digits of sqrt(3)", True),
    "continued fraction": (
        continued_fraction(lambda: mpmath.log(3)),
        30,
        "constant",
        "fraction of log(3)",
        False,
    ),
    "engel": (engel(lambda: mpmath.pi), 25, "constant", "Engel expansion of Pi", False),
    "beatty": (of_n(lambda n: isqrt(7 * n * n)), 60, "floor", "floor(sqrt(7)*n)", True),
    "rounded power": (of_n(lambda n: mpmath.nint(mpmath.pi**n)), 12, "floor", "round(Pi^n)", False),
    "iteration": (
        iterated(lambda k: k + digit_sum(k), 7),
        10,
        "iteration",
        "a(n-1) + digit_sum(a(n-1)), a(1) = 7",
        True,
    ),
    "collatz": (
        iterated(lambda k: 3 * k + 1 if k % 2 else k // 2, 27),
        6,
        "iteration",
        "collatz(a(n-1))",
        True,
    ),
    "said": (iterated(said, 3), 6, "iteration", "said_aloud(a(n-1)), a(1) = 3", False),
    "generator": (
        iterated(lambda k: (37 * k + 11) % 1009, 5),
        15,
        "iteration",
        "(37*a(n-1) + 11) mod 1009",
        True,
    ),
    "morphism": (tribonacci_word, 40, "morphic", "0 -> 0,1; 1 -> 0,2; 2 -> 0", False),
    "multiplicative": (
        of_n(lambda n: prod((p * p + 2) ** e for p, e in factorint(n).items())),
        60,
        "multiplicative",
        "a(p) = p^2 + 2",
        False,
    ),
    "additive": (
        of_n(lambda n: sum(e * (p * p + 2) for p, e in factorint(n).items())),
        60,
        "multiplicative",
        "is additive",
        False,
    ),
    "regular": (of_n(lambda n: int(f"{n:b}", 7) + n), 50, "regular", "a(2*n+2) = 7*a(n+1)", True),
}


@cache
def found(kind):
    make, given, *_ = KINDS[kind]
    with mpmath.workdps(300):
        terms = make(given + AHEAD)
    return terms, find_rules(tuple(terms[:given]), among=among(MODULES))[0]


@pytest.mark.parametrize("kind", KINDS)
def test_the_best_rule_continues_and_describes_the_terms(kind):
    terms, best = found(kind)
    assert best.rule.extend(AHEAD) == terms[-AHEAD:]
    assert best.family == KINDS[kind][2]
    assert KINDS[kind][3] in best.rule.describe(offset=1)


@pytest.mark.parametrize("kind", KINDS)
def test_programs_give_every_term_from_any_offset(kind, language, run):
    terms, best = found(kind)
    for offset in (0, 5):
        program = best.rule.code(language, offset)
        assert bool(program) == (language != "loda" or KINDS[kind][4])
        if program:
            assert run(program, range(offset, offset + len(terms))) == terms, program


@pytest.mark.parametrize(
    "kind",
    [
        "a large fit must lose to a named rule",
        "digits of a constant",
        "primes in a residue class",
        "multiplicative",
    ],
)
def test_shared_cases(kind):
    lines = (Path(__file__).parents[2] / "cases" / "sequences.jsonl").read_text().splitlines()
    case = next(case for case in map(json.loads, lines) if case["kind"] == kind)
    best = find_rules(tuple(map(int, case["input"].split(","))))[0]
    assert best.rule.extend(len(case["next"])) == list(map(int, case["next"]))


def test_a_cubic_is_not_taken_for_a_rule_on_digits():
    terms = tuple(32 * n**3 - 16 * n**2 + 120 * n - 60 for n in range(1, 10))
    assert not find_rules(terms, among=among("classics combinations"))


def test_primes_that_split_in_a_field_only_at_first():
    split = [p for p in sympy.primerange(400) if p % 4 == 1]
    assert find_rules((*split, 419, 431, 439), among=among("sets"))[0].rule is None


def test_random_terms_convince_no_family():
    generator = random.Random(0)
    for length in (8, 15, 40, 100):
        rows = [[generator.randrange(top) for _ in range(length)] for top in (2, 10, 1000)]
        for row in [*rows, sorted(generator.sample(range(10 * length), length))]:
            assert all(each.score < 8 for each in find_rules(tuple(row), among=among(MODULES)))


@pytest.mark.parametrize(
    ("terms", "family", "value"),
    [
        ((7, 3, 7, 7, 1, 7, 9, 7, 4), "common", 7),
        ((5, 81, 2, 64, 19, 7, 33, 5, 81, 2, 64), "repeat", 19),
        ((1, 2, 4, 3, 6, 5, 7, 9, 8, 10, 11, 13, 12, 14, 15, 17), "unused", 16),
        (tuple(n * n // 3 + (n % 7 == 1) for n in range(24)), "trend", 192),
        (
            tuple(hash(tuple(sorted(factorint(n).values()))) % 97 for n in range(1, 70)),
            "echo",
            hash((1, 1, 1)) % 97,
        ),
    ],
)
def test_weak_candidates_have_no_rule(terms, family, value):
    candidates = [each for each in find_rules(terms, among=among(WEAK)) if each.family == family]
    assert candidates[0].value == value
    assert candidates[0].rule is None and candidates[0].score < 0


@pytest.mark.parametrize("length", [1, 2, 5, 7, 9, 30, 10_000])
@pytest.mark.parametrize(
    "term",
    [
        lambda n: 0,
        lambda n: -n * n + n % 3,
        lambda n: 10**5000 + n * n,
        lambda n: 10**400 * (n % 3),
        lambda n: 2**47 + 9 * n + n * n % 7,
    ],
)
def test_extreme_rows_get_a_candidate(term, length):
    candidates = find_rules(tuple(map(term, range(length))), among=among(f"{MODULES} {WEAK}"))
    assert candidates
    assert all(type(each.value) is int for each in candidates)


@pytest.mark.parametrize("language", ["pari"], indirect=True)
def test_programs_reach_far_into_a_continued_fraction(language, run):
    terms, best = found("continued fraction")
    program = best.rule.code(language)
    assert run(program, range(10_000, 10_001)) == best.rule.extend(10_001 - len(terms) + AHEAD)[-1:]
