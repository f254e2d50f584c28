import subprocess
import sys
from fractions import Fraction

import pytest

import nextterm
from nextterm.classics import CLASSICS
from nextterm.long_integers import any_digits, in_decimal, quotient
from nextterm.rules.engine import find_rules
from nextterm.transforms import Affine

HUGE = 7**6000


@pytest.fixture(autouse=True)
def default_limit(monkeypatch):
    monkeypatch.setattr(any_digits, "_users", 0)
    monkeypatch.setattr(any_digits, "_limit", 0)
    monkeypatch.setattr(any_digits._depth, "blocks", 0)
    before = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(sys.int_info.default_max_str_digits)
    yield
    assert sys.get_int_max_str_digits() == sys.int_info.default_max_str_digits
    sys.set_int_max_str_digits(before)


def test_the_import_changes_nothing_and_shows_the_public_names():
    script = "import sys, nextterm; nextterm.predict; print(sys.get_int_max_str_digits(), *dir(nextterm))"
    shown = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert shown == ["4300", *sorted(nextterm.__all__)]


@pytest.mark.parametrize("number", [0, -5, HUGE, Fraction(-3, 4), Fraction(HUGE, 2**9000)], ids=type)
def test_numbers_are_written_and_reduced_as_python_does(number):
    assert in_decimal(number) == any_digits(str)(number)
    assert quotient(number.numerator * -HUGE, number.denominator * -HUGE) == number


@pytest.mark.parametrize(
    "term",
    [
        lambda n: HUGE * n * n + 3,
        lambda n: HUGE * 2**n + 3**n,
        lambda n: HUGE * n + (n == 4),
        lambda n: Fraction(HUGE * 3**n, 2**n),
        lambda n: Fraction(2 * HUGE * n * n + 1, 2**n),
    ],
)
def test_predictions_handle_any_number_of_digits(term):
    given = [term(n) for n in range(1, 15)]
    for form in (given, ", ".join(map(in_decimal, given))):
        (best, *_), (same, *_) = (
            nextterm.predict(form, count=10, effort="quick"),
            nextterm.predict_many([form], effort="quick")[0],
        )
        assert (best.next[0], best.to_json()["next"][0]) == (term(15), in_decimal(term(15)))
        assert len(repr(best)) > 4300 < len(str(same))
        exec(best.code("python"), scope := {})
        assert (scope["a"](14), bool(best.code("pari")), bool(best.rules[0].describe())) == (
            term(15),
            True,
            True,
        )


def test_the_documented_modules_handle_any_number_of_digits():
    best, text = find_rules(tuple(HUGE * n + 1 for n in range(9)))[0], in_decimal(HUGE)
    assert all(len(each) > 5000 for each in (repr(best), best.rule.describe(), best.rule.code("pari")))
    assert text in Affine(HUGE).describe()
    assert len(in_decimal(CLASSICS[5150].term(30))) == 4462
