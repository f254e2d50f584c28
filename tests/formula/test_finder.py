import json
import math
import random
from fractions import Fraction
from itertools import islice

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nextterm.core import InputError
from nextterm.formula import find_formula
from nextterm.formula import operations as ops
from nextterm.formula.evolution import Evolution
from nextterm.formula.examples import Examples
from nextterm.formula.expression import Variable, node, value_at, write
from nextterm.formula.findings import Findings
from nextterm.formula.simplify import simplify
from nextterm.formula.table import read_table

# The searches end by themselves long before this, also on a busy machine.
PATIENT = 29


def python(text, **arguments):
    return eval(text, vars(math) | {"pow": pow}, arguments)


@pytest.mark.parametrize(
    ("width", "function"),
    [
        (1, lambda x: 13 * x**2 - 6),
        (1, lambda x: round(math.pi * x**3 / 5)),
        (1, lambda x: round(7.25 / x, 3)),
        (1, lambda x: (5**x - 1) // 4),
        (1, lambda x: x * (x + 1) * (2 * x + 1) // 6),
        (2, lambda x, y: math.sqrt(x) / (y + 3)),
        (2, lambda x, y: x * y % 17),
        (2, lambda x, y: (math.sqrt(x * x + 4 * y) + x) / 2),
        (3, lambda x, y, z: math.gcd(x, y) + 3 * z),
    ],
)
def test_the_first_formula_holds_at_other_points_as_python(width, function):
    chance = random.Random(width)
    points = [[chance.randint(1, 40) for _ in range(width)] for _ in range(22)]
    best = find_formula(points[:14], [function(*point) for point in points[:14]], seconds=PATIENT)[0]
    assert best.exact and best.error == 0 and best.warning is None
    for point in points[14:]:
        due = function(*point)
        for value in (best(*point), python(best.formula, **dict(zip("xyz", point)))):
            assert value == (due if isinstance(due, int) else pytest.approx(due, rel=1e-9))


def test_constants_are_solved_for_and_never_rounded_into_place():
    found = find_formula([1, 2, 3, 4, 5], [10, 20, 30, 40, 50], seconds=PATIENT)
    assert [str(each) for each in found] == ["10*x"]


def test_too_few_examples_give_rivals_and_a_warning():
    found = find_formula([2, 3], [4, 9], seconds=PATIENT, max_size=5, ops="+ - * **")
    assert str(found[0]) == "x**2" and "too few" in found[0].warning
    assert all((each(2), each(3)) == (4, 9) for each in found)
    assert len({(each(5), each(7)) for each in found}) == len(found) > 1


def test_the_closest_formula_comes_with_its_error():
    inputs, outputs = range(1, 13), [11, 19, 32, 39, 48, 63, 69, 82, 88, 101, 112, 118]
    [closest] = find_formula(inputs, outputs, seconds=0.5, max_size=5)
    misses = [closest(x) - y for x, y in zip(inputs, outputs)]
    assert not closest.exact and closest.error == pytest.approx(math.hypot(*misses) / 12**0.5)
    assert closest.error < 3


def test_the_callers_functions_and_names_are_used():
    def mirror(n):
        return int(str(n)[::-1])

    inputs = [12, 47, 105, 38, 91, 260, 73, 584]
    outputs = [2 * mirror(n) + n for n in inputs]
    best = find_formula(inputs, outputs, functions=[mirror], ops="+ *", names=["n"], seconds=PATIENT)[0]
    assert str(best) == "n + 2*mirror(n)"


def test_evolution_finds_a_formula_with_no_help_from_enumeration():
    points = [(x, y) for x in (2, 3, 7, 11) for y in (1, 4, 9)]
    examples = Examples(points, [x * x * y + y for x, y in points])
    findings = Findings(examples, ops.choose_operations("+ *"), 20, 8)
    with np.errstate(all="ignore"):
        for _ in islice(Evolution(findings, examples.variables, 0, learning=False).generations(), 5000):
            if findings.least_bits < math.inf:
                break
        assert findings.formulas()[0](5, 6) == 156


EXPRESSIONS = st.recursive(
    st.sampled_from([Variable("x", 0), Variable("y", 1), 1, 2, -3, 0.5]),
    lambda parts: (
        st.builds(node, st.sampled_from([ops.ADD, ops.SUB, ops.MUL, ops.DIV]), parts, parts)
        | st.builds(node, st.sampled_from([ops.NEG, ops.SQUARE, ops.SQRT]), parts)
    ),
    max_leaves=7,
)


@settings(max_examples=200)
@given(EXPRESSIONS)
def test_writing_and_simplifying_keep_the_value(expression):
    if (value := value_at(expression, (1.7, 2.9))) is not None:
        for form in (expression, simplify(expression)):
            assert python(write(form), x=1.7, y=2.9) == pytest.approx(value, abs=1e-6)


def test_the_command_gives_json_with_values_and_steps(nextterm):
    given = ("-i", "[1,2,3,4,5,6]", "-o", "[4,10,28,82,244,730]", "--seconds", PATIENT)
    status, output, _ = nextterm("formula", *given, "--at", "[50]", "--steps", "--json")
    entry = json.loads(output)["formulas"][0]
    assert (status, entry["formula"], entry["exact"], entry["error"]) == (0, "3**x + 1", True, 0)
    assert entry["values"] == [str(3**50 + 1)]
    assert entry["steps"] == ["step1 = 3**x", "result = step1 + 1"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("-i", "[1,2,3]", "-o", "[1,2]"), "3 inputs but 2 outputs"),
        (("-i", "[1,2,1]", "-o", "[1,2,3]"), "the input 1 has two outputs"),
        (("-i", "[[1,2],[3]]", "-o", "[1,2]"), "input 2 holds 1 numbers"),
        (("-i", "[1,true]", "-o", "[1,2]"), "input 2 is not a number"),
        (("-i", "1,2", "-o", "[1,2]"), "-i is not JSON"),
        (("-i", "[1,2]"), "both -i and -o"),
        (("-i", "[1,2]", "-o", "[1,2]", "--ops", "+,cube"), "no operation 'cube'"),
        (("-i", "[1,2]", "-o", "[1,2]", "--seconds", "0"), "seconds must be"),
        (("-i", "[1,2]", "-o", "[1,2]", "--at", "[[1,2]]"), "--at point 1"),
    ],
)
def test_bad_input_gets_one_clear_line(nextterm, arguments, message):
    status, output, error = nextterm("formula", *arguments)
    assert (status, output, error.count("\n")) == (2, "", 1) and message in error


@pytest.mark.parametrize(
    "text",
    [
        "width,height,area\n1.5,2,3\n4,5,20\n",
        "\ufeffMy rooms;;\r\n;;\r\nwidth;height;area\r\n1,5;2;3\r\n\r\n4;5;20",
        "room,width,height,area,note\nhall,1.5,2,3,checked\nden,4,5,20,\n",
        "width\theight\tarea\t\n1.5\t2\t3\t\n4\t5\t20\t\n",
        '"width", "height", "area"\n"1.5", "2", "3"\n"4", "5", "20"\n',
    ],
)
def test_tables_are_read_as_people_save_them(tmp_path, text):
    (tmp_path / "rooms.csv").write_bytes(text.encode())
    assert read_table(tmp_path / "rooms.csv") == ([[1.5, 2], [4, 5]], [3, 20], ["width", "height"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,2\n3,\n", "line 3: field 2"),
        ("x;y\n1;1,250\n", "decimals or thousands"),
        ("x,y\n", "no line"),
        ("x,y,z\n1,2,\n3,4,\n", "'z' has no values"),
    ],
)
def test_doubtful_tables_are_refused(tmp_path, text, message):
    (tmp_path / "table.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_table(tmp_path / "table.csv")


@pytest.mark.parametrize(
    "function",
    [
        lambda x: x * (x + 1) * (2 * x + 1) / 6,
        lambda x: x**3 / 2,
        lambda x: x**4 / 10 + 1,
        lambda x: (x**5 + 1) / (x + 2),
    ],
)
def test_an_exact_formula_stays_exact(function):
    best = find_formula(range(1, 15), [float(function(Fraction(x))) for x in range(1, 15)], seconds=PATIENT)[
        0
    ]
    for x in (10**6 + 1, np.int64(10**6 + 1), Fraction(22, 7), 10**40 + 1):
        assert best(x) == function(Fraction(x.item() if isinstance(x, np.generic) else x))
    assert best(np.array([2, 10**6 + 1])).tolist() == [function(Fraction(2)), function(Fraction(10**6 + 1))]


def test_a_rounded_real_formula_is_exact_far_beyond_floats():
    best = find_formula(xs := range(3, 200, 7), [math.isqrt(2 * x * x) for x in xs], seconds=PATIENT)[0]
    assert best(10**30 + 1) == math.isqrt(2 * (10**30 + 1) ** 2)


def test_a_formula_takes_arrays_and_series():
    pd = pytest.importorskip("pandas")
    points = [(x, y) for x in (2, 3, 7, 11) for y in (1, 4, 9)]
    best = find_formula(points, [x * x / y for x, y in points], seconds=PATIENT)[0]
    assert best(np.array([[2], [4]]), [1, 2]).tolist() == [[4, 2], [16, 8]]
    series = best(pd.Series([1.5, 3.0], index=["u", "v"]), np.array([2, 0]))
    assert (series["u"], math.isnan(series["v"]), series.dtype) == (1.125, True, float)
