"""The classics against SymPy and their plain definitions. The tests of exported code compare all with PARI."""

from itertools import combinations, count, islice
from math import gcd

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sympy.functions.combinatorial import numbers

from nextterm.classics import CLASSICS, OutOfReach, by_number
from nextterm.classics.primitives import factor, is_prime
from nextterm.rules.arithmetic.functions import TABLE_SIZE, function_table, tabled_functions

BY_NAME = {classic.name: classic for classic in CLASSICS.values()}

FUNCTIONS = {
    "prime": sympy.prime,
    "primepi": sympy.primepi,
    "next_prime": sympy.nextprime,
    "previous_prime": sympy.prevprime,
    "composite": sympy.composite,
    "tau": sympy.divisor_count,
    "sigma": sympy.divisor_sigma,
    "sigma_5": lambda n: sympy.divisor_sigma(n, 5),
    "phi": sympy.totient,
    "mu": sympy.mobius,
    "omega": sympy.primenu,
    "bigomega": sympy.primeomega,
    "carmichael_lambda": sympy.reduced_totient,
    "unitary_sigma": lambda n: sum(d for d in sympy.divisors(n) if gcd(d, n // d) == 1),
    "gcd_sum": lambda n: sum(gcd(n, k) for k in range(n)),
    "partitions": sympy.partition,
    "bell": sympy.bell,
    "catalan": sympy.catalan,
    "fibonacci": sympy.fibonacci,
    "lucas": sympy.lucas,
    "motzkin": lambda n: numbers.motzkin(n + 1),
    "zigzag": numbers.andre,
    "derangements": sympy.subfactorial,
    "double_factorial": sympy.factorial2,
    "secant": lambda n: abs(sympy.euler(2 * n)),
    "bernoulli_numerator": lambda n: sympy.bernoulli(2 * n).p,
    "harmonic_denominator": lambda n: sympy.harmonic(n).q,
    "lower_wythoff": lambda n: int(n * (1 + 5**0.5) / 2),
    "pi_digits": lambda n: str(sympy.pi.evalf(80)).replace(".", "")[n - 1],
    "digit_sum": lambda n: sum(map(int, str(n))),
    "reverse": lambda n: str(n)[::-1],
    "in_binary": lambda n: f"{n:b}",
    "in_base_8": lambda n: f"{n:o}",
}

CONDITIONS = {
    "semiprime": lambda k: sympy.primeomega(k) == 2,
    "squarefree": lambda k: all(k % (d * d) for d in range(2, k + 1)),
    "abundant": sympy.is_abundant,
    "lesser_twin_prime": lambda k: sympy.isprime(k) and sympy.isprime(k + 2),
    "perfect_power": lambda k: k == 1 or sympy.perfect_power(k),
    "five_smooth": lambda k: 30**20 % k == 0,
    "palindromic_prime": lambda k: str(k) == str(k)[::-1] and sympy.isprime(k),
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_functions(name):
    classic = BY_NAME[name]
    assert classic.terms(50) == [int(FUNCTIONS[name](classic.offset + n)) for n in range(50)]


@pytest.mark.parametrize("name", CONDITIONS)
def test_sets(name):
    assert BY_NAME[name].terms(40) == list(islice(filter(CONDITIONS[name], count(1)), 40))


def test_each_ulam_number_is_a_sum_of_two_in_one_way():
    terms = BY_NAME["ulam"].terms(60)
    sums = [a + b for a, b in combinations(terms, 2)]
    assert terms[2:] == [k for k in range(3, terms[-1] + 1) if sums.count(k) == 1]


def test_names_are_distinct():
    assert len(BY_NAME) == len(CLASSICS) > 200


@pytest.mark.parametrize(("number", "index"), [(40, 0), (40, 10**9), (5150, 31), (5, 2**300 + 1)])
def test_what_is_undefined_or_too_costly_is_refused(number, index):
    with pytest.raises(OutOfReach):
        by_number(number).term(index)


@given(st.integers(1, 10**12))
def test_factors_and_primality(n):
    assert factor(n) == sorted(sympy.factorint(n).items())
    assert is_prime(n) == sympy.isprime(n)


def test_the_table_of_functions_agrees_with_exact_values():
    indices = [*range(12), *np.random.default_rng(0).integers(TABLE_SIZE, size=20).tolist()]
    for column, function in enumerate(tabled_functions()):
        for n in indices:
            tabled = function_table()[n, column]
            is_held = n >= function.least and abs(function.at(n)) < 2**24
            assert tabled == function.at(n) if is_held else np.isnan(tabled), (function.name, n)
