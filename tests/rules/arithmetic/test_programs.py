"""Every function that a rule may call gives the same values when exported."""

import random

import pytest
from flint import ctx

from nextterm.classics import CLASSICS
from nextterm.classics.digits import digit_pair_count
from nextterm.rules.arithmetic import loda, properties
from nextterm.rules.arithmetic.expressions import Call, N, Number, apply, call
from nextterm.rules.arithmetic.formulas import Formula
from nextterm.rules.arithmetic.functions import in_base, tabled_functions, with_parameters
from nextterm.rules.arithmetic.reals import terms as real
from nextterm.rules.arithmetic.sets.listing import Listing
from nextterm.rules.families.floors import Rounded

FEW_TERMS = {
    "fermat": 8,
    "sylvester": 8,
    "mersenne_exponent": 9,
    "mersenne_prime": 9,
    "perfect": 9,
    "look_and_say": 14,
}


def check(expression, indices, language, run):
    """Whether the language has a program, which must then be right."""
    program = Formula(expression, indices[0], 0).code(language, indices[0])
    if program:
        assert run(program, indices) == [expression.at(n) for n in indices], program
    return bool(program)


def test_every_classic(language, run):
    written = {
        classic.name
        for classic in CLASSICS.values()
        if check(
            call(classic.name),
            range(classic.offset, classic.offset + FEW_TERMS.get(classic.name, 30)),
            language,
            run,
        )
    }
    names = {classic.name for classic in CLASSICS.values()}
    assert written >= (names & loda.FUNCTIONS.keys() if language == "loda" else names)


def test_every_function_with_parameters(language, run):
    functions = {each.name: each for each in tabled_functions() if each.parameters}
    others = [
        in_base(digit_pair_count, 3, 1, 2),
        with_parameters(properties.form_represents, 2, -1, 3),
        with_parameters(properties.sum_of_powers, 3, 2),
        with_parameters(properties.kronecker, -20),
        with_parameters(properties.spelled_with, 730),
        with_parameters(properties.spelled_with, 71),
    ]
    expressions = [Call(each, 7 * N + 1) for each in (*functions.values(), *others)]
    expressions += [
        Call(with_parameters(properties.residual_index, -3), call("prime")),
        Call(with_parameters(properties.is_power_residue, 2, 3), call("prime")),
    ]
    for expression in expressions:
        is_promised = language != "loda" or expression.function.name in loda.FUNCTIONS
        assert check(expression, range(1, 40), language, run) >= is_promised
        assert f"where {expression.function.name}(" in Formula(expression, 1, 0).describe()


@pytest.mark.parametrize(
    "sign", ["-", "*", "//", "%", "gcd", "lcm", "max", "min", "xor", "bitand", "distance"]
)
def test_operators_keep_their_operands_together(sign, language, run):
    left = call("tau") - (N - 3) if sign not in ("xor", "bitand") else call("tau") + N
    assert check(3 * apply(sign, left, call("phi") + 2) - N, range(1, 20), language, run)


def test_random_expressions_at_a_shifted_index(language, run):
    generator = random.Random(0)

    def expression(depth):
        if not depth:
            return generator.choice([N, N, call("tau"), Number(-1), Number(generator.randrange(-5, 9))])
        sign, left = generator.choice(["+", "-", "-", "*", "//", "%"]), expression(depth - 1)
        return apply(sign, left, N + 2 if sign in ("//", "%") else expression(generator.randrange(depth)))

    for _ in range(100):
        rule = Formula(expression(3), start=3, length=0)
        assert run(rule.code(language, -1), range(-1, 7)) == rule.extend(8), rule.describe(-1)


def test_real_functions(language, run):
    argument = real.fraction(3, 7)
    constants = [outer(argument) for outer in real.FUNCTIONS] + [real.FUNCTIONS[15](real.PI)]
    for constant in [*constants, real.CATALAN, real.EULER, real.LOG_GLAISHER]:
        if not constant.value.is_finite():
            continue
        with ctx.workprec(200):
            expected = int((constant.value * 10**30).floor().unique_fmpz())
        program = Rounded(constant * real.whole(10) ** real.X, "floor", 0, 0, ()).code(language)
        if program or language != "loda":
            assert run(program, range(30, 31)) == [expected], constant.text


@pytest.mark.parametrize(
    "condition",
    [
        call("isprime", (N + 1) / 3),
        apply("=", call("previous_prime", call("digit_sum")), 3),
        apply("divides", call("digit_product"), N),
    ],
)
def test_a_listing_passes_over_numbers_at_which_its_condition_is_undefined(condition, language, run):
    rule = Listing((condition,), first=5, last=4)
    assert run(rule.code(language, 1), range(1, 31)) == rule.extend(30)
