import random
import shutil
import subprocess
from dataclasses import dataclass
from itertools import accumulate
from math import factorial
from operator import mul

import pytest

from nextterm import transforms as t
from nextterm.core import Rule

LENGTH, GIVEN = 14, 9
_random = random.Random(1)
ANY = tuple(_random.randint(-40, 40) for _ in range(LENGTH))
POSITIVE = tuple(abs(term) + 1 for term in ANY)
CASES = [
    *((transform, ANY) for transform in (
        t.Differences(), t.Differences(3), t.PairSums(), t.PartialSums(), t.Drop(2), t.Signs(),
        t.Signs((1, -1, -1)), t.Moebius(), t.DivisorSums(), t.Euler(), t.InverseEuler(), t.Binomial(),
        t.Binomial(-1), t.Times(t.Position(2)), t.Times(t.Factorial(1)), t.Times(t.Power(-3, 1)),
        t.Plus(t.Position(0), -2), t.Plus(t.Power()), t.Plus(t.Factorial(), -1),
        t.Chain(t.Drop(1), t.InverseEuler()), t.Chain(t.Chain(t.Differences(), t.Moebius()), t.Binomial()),
    )),
    (t.Ratios(), tuple(accumulate(POSITIVE, mul))),
    (t.Spaced(3, 1), tuple(term if place % 3 == 1 else 0 for place, term in enumerate(POSITIVE))),
    (t.Over(t.Factorial(1)), tuple(term * factorial(place + 1) for place, term in enumerate(ANY))),
    (t.Over(t.Power(2)), tuple(term << place for place, term in enumerate(ANY))),
    (t.Affine(-3, 5), tuple(5 - 3 * term for term in ANY)),
    (t.Rebase(10, 2), tuple(int(f"{term:b}") for term in POSITIVE)),
    (t.Rebase(3, 10), POSITIVE),
    (t.NthPrime(), POSITIVE),
    (t.PrimeIndex(), t.NthPrime().apply(POSITIVE)),
    (t.Roots(), tuple(term * term for term in ANY)),
    (t.Exponents(3, -1), tuple(3**term - 1 for term in POSITIVE)),
]  # fmt: skip


@dataclass
class Table(Rule):
    terms: tuple
    given: int

    def extend(self, count):
        return list(self.terms[self.given :][:count])

    def describe(self, offset=0):
        return f"a({offset}) = {self.terms[0]}"

    def code(self, language, offset=0):
        if language == "python":
            return f"TABLE = {list(self.terms)}\n\ndef a(n):\n    return TABLE[n - {offset}]\n"
        return f"table = {list(self.terms)};\na(n) = table[n + 1 - ({offset})];\n"


def lifted(transform, terms):
    given = terms[:GIVEN]
    return t.lift(transform, given, Table(transform.apply(terms), len(transform.apply(given))))


RULES = [(lifted(transform, terms), terms) for transform, terms in CASES]
RULES.append((t.Interleaved(GIVEN, (Table(ANY[::2], 5), Table(ANY[1::2], 4))), ANY))


@pytest.mark.parametrize(("rule", "terms"), RULES)
def test_a_lifted_rule_continues_the_original(rule, terms):
    assert rule.extend(LENGTH - GIVEN) == list(terms[GIVEN:])


@pytest.mark.parametrize("offset", [-2, 0, 1, 3])
def test_lifted_python_gives_every_term(offset):
    for rule, terms in RULES:
        scope = {}
        exec(rule.code("python", offset), scope)
        assert tuple(scope["a"](offset + place) for place in range(LENGTH)) == terms, rule


@pytest.mark.skipif(not shutil.which("gp"), reason="needs PARI/GP")
@pytest.mark.parametrize("offset", [-2, 1])
def test_lifted_pari_gives_every_term(offset):
    for rule, terms in RULES:
        script = f"{rule.code('pari', offset)}print(vector({LENGTH}, i, a(i - 1 + {offset})))\n"
        output = subprocess.run(["gp", "-q", "-f"], input=script, capture_output=True, text=True, check=True)
        assert output.stdout.strip() == str(list(terms)), script + output.stderr


def test_known_images():
    assert t.Euler().apply((1,) * 7) == (1, 2, 3, 5, 7, 11, 15)
    assert t.Moebius().apply((1, 2, 3, 4, 5, 6)) == (1, 1, 2, 2, 4, 2)
    assert t.Binomial().apply((1, 1, 1, 1)) == (1, 2, 4, 8)
    assert t.PrimeIndex().apply((2, 3, 97, 1299709)) == (1, 2, 25, 100000)


@pytest.mark.parametrize(
    ("transform", "terms"),
    [
        (t.Ratios(), (1, 0, 3)),
        (t.Ratios(), (2, 3)),
        (t.Rebase(10, 2), (1, 12, 101)),
        (t.PrimeIndex(), (2, 9, 11)),
        (t.Spaced(2, 0), (1, 0, 2, 1)),
        (t.Times(t.Position(0)), (1, 2)),
        (t.Differences(), (1,)),
        (t.Euler(), (10**5000,) * 300),
        (t.InverseEuler(), (10**5000,) * 300),
    ],
)
def test_a_transform_refuses_what_it_cannot_undo_or_afford(transform, terms):
    assert transform.apply(terms) is None


def test_patterns_are_found():
    assert t.Signs.of((1, -2, 0, -4, 5, -6)) == t.Signs((1, -1))
    assert t.Signs.of((1, 2, 3)) is None
    assert t.Spaced.of((0, 1, 0, 0, 2, 0, 0, 7)) == t.Spaced(3, 1)
    assert t.Spaced.of((0, 0, 0)) is None


def test_a_section_restores_only_its_own_next_term():
    assert t.Section.holding_next((1, 2, 3), 2).restore((1, 2, 3), [7, 8]) == [7]
    assert t.Section(2, 0).restore((1, 2, 3), [7, 8]) == []


def test_affine_copies_share_a_normal_form():
    image, transform = t.normal_form(tuple(7 - 6 * term for term in ANY))
    assert image == t.normal_form(ANY)[0]
    assert transform.restore((), image) == [7 - 6 * term for term in ANY]


def test_nested_descriptions_name_each_sequence_once():
    rule = lifted(t.Chain(t.Differences(), t.Times(t.Position(1))), ANY)
    first = ANY[1] - ANY[0]
    assert rule.describe(1) == f"with c(n) = a(n+1) - a(n): with b(n) = n*c(n): b(1) = {first}"


@pytest.mark.parametrize(("rule", "terms"), RULES)
def test_a_lifted_stream_continues_the_original(rule, terms):
    assert list(rule.stream(LENGTH - GIVEN)) == list(terms[GIVEN:])


@pytest.mark.parametrize("transform", [t.Binomial(), t.Binomial(-1), t.InverseEuler(), t.DivisorSums()])
def test_a_stream_restores_a_long_convolution(transform):
    terms = tuple(random.Random(2).choices(range(-3, 4), k=200))
    assert list(lifted(transform, terms).stream(500)) == list(terms[GIVEN:])
