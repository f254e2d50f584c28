import io
import itertools
from collections import Counter, deque
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest

from nextterm import predict, predict_many
from nextterm.core import InputError
from nextterm.formats.objects import question_from, rows_of
from nextterm.formats.question import Question

TERMS = (1, 4, 9, 16)
PAIRS = list(enumerate(TERMS, 1))
PLAIN, FROM_ONE = Question(TERMS), Question(TERMS, offset=1)


@pytest.mark.parametrize(
    "given",
    [
        deque(TERMS),
        (n * n for n in range(1, 5)),
        dict(PAIRS).values(),
        dict.fromkeys(TERMS).keys(),
        np.array(TERMS),
        np.array(TERMS, np.float32),
        np.array(TERMS, object),
        np.array([TERMS]),
        np.array([TERMS]).T,
        np.array(TERMS).astype(str),
        [np.array(1), np.uint8(4), Decimal("9.0"), Fraction(32, 2)],
        [1.0, "4", 9, 16, ...],
        [[1], [4, 9], [16]],
        [[[1, 4, 9, 16]]],
        ["1, 4, 9, 16"],
        ["1\n", "4\n", "9\n", "16"],
        b"1 4 9 16",
        io.StringIO("1\n4\n9\n16\n"),
        io.BytesIO("1 4 9 16".encode("utf-16")),
        dict(zip("abcd", TERMS)),
        list(zip("abcd", TERMS)),
        {"terms": TERMS},
        {0: [1], 1: [4, 9], 2: [16]},
    ],
    ids=lambda given: type(given).__name__,
)
def test_lists(given):
    assert question_from(given) == PLAIN


@pytest.mark.parametrize(
    "given",
    [
        PAIRS,
        enumerate(TERMS, 1),
        np.array(PAIRS),
        np.array(PAIRS, float).T,
        dict(PAIRS),
        dict(PAIRS).items(),
        Counter(dict(PAIRS[::-1])),
        {str(n): term for n, term in PAIRS},
        {np.int64(n): float(term) for n, term in PAIRS},
        {"n": range(1, 5), "a": TERMS},
        [{"n": n, "a": term} for n, term in PAIRS],
        [{"number": 999999, "data": "1,4,9,16", "offset": "1,2", "formula": ["a(n) = n^2"]}],
        {"count": 1, "results": [{"data": "1,4,9,16", "offset": "1,2"}]},
    ],
    ids=lambda given: type(given).__name__,
)
def test_indices_give_the_offset(given):
    assert question_from(given) == FROM_ONE


def test_pandas():
    pd = pytest.importorskip("pandas")
    series, frame = pd.Series(dict(PAIRS)), pd.DataFrame(PAIRS, columns=["n", "a"])
    for given in (
        series,
        series.to_frame(),
        series.to_frame().T,
        frame,
        frame.set_index("n"),
        pd.DataFrame(PAIRS),
    ):
        assert question_from(given) == FROM_ONE
    for given in (
        pd.DataFrame([TERMS], columns=list("abcd")),
        pd.Series(TERMS, pd.date_range("2024-01-01", periods=4), dtype="Int64"),
        pd.Series(TERMS, [7, 2, 30, 5]),
        pd.Index(TERMS),
    ):
        assert question_from(given) == PLAIN
    for text in (
        str(series),
        series.to_csv(),
        str(frame),
        frame.to_csv(),
        frame.to_json(),
        str(series.to_frame()),
    ):
        assert question_from(text) == FROM_ONE
    assert question_from(pd.DataFrame({"n": [1, 2], "x": ["p", "q"], "a": [2**62 + 1, 3]})).terms == (
        2**62 + 1,
        3,
    )
    for given, cause in [
        (frame.assign(b=7), "under 'a', or under 'b'"),
        (pd.Series([1, None, 9]), "'nan' is not an integer"),
        (pd.Series(range(9)).drop(4), "the index 4 is missing"),
        (str(pd.Series(range(99))), "leaves terms out"),
    ]:
        with pytest.raises(InputError, match=cause):
            question_from(given)
    assert list(rows_of(pd.DataFrame({"Id": [7], "Sequence": ["1,2"]}))) == ["1,2"]
    assert list(rows_of(pd.DataFrame([TERMS]))) == [TERMS]


def test_sympy():
    sympy = pytest.importorskip("sympy")
    assert question_from([sympy.Integer(1), sympy.Rational(-1, 2), sympy.Float(0.125)]).given == [
        1,
        -0.5,
        0.125,
    ]
    assert question_from(sympy.Matrix(PAIRS)) == FROM_ONE
    assert question_from(sympy.Matrix(TERMS), sympy.Integer(1)) == FROM_ONE
    for given in ([1, sympy.sqrt(2)], sympy.FiniteSet(1, 2), [1, sympy.Float(1e30)]):
        with pytest.raises(InputError):
            question_from(given)


def test_decimals_are_exact():
    assert question_from([0.1, 1.125, Decimal("1e-30"), 1e-7]).given == [
        Fraction(1, 10),
        Fraction(9, 8),
        Fraction(1, 10**30),
        Fraction(1, 10**7),
    ]
    assert question_from([Decimal("1e30"), Fraction(7**6000)]).terms == (10**30, 7**6000)
    assert question_from(["1,000", "2,500"]).terms == (1000, 2500)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({1, 4, 9}, "a set has no order"),
        ([True, False], "'True' is not an integer"),
        (np.array([1, 4]) > 2, "'False' is not an integer"),
        ([1, None, 9], "'None' is not an integer"),
        ([1, float("inf")], "'inf' is not an integer"),
        (np.ma.masked_equal(TERMS, 4), "is not an integer"),
        ([1, 2j], "'2j' is not an integer"),
        ([1, ..., 9], "leaves terms out"),
        ([1.0, 2.0**53], "too large to keep its last digits"),
        (np.array([1, 2**24 + 1], np.float32), "too large to keep its last digits"),
        ([1, 1 / 3], "rounded float"),
        (np.array([1, 1 / 3], np.float32), "rounded float"),
        ([1, [4, 9]], "nested"),
        ([[[1, 2], [3, 4]], [[5, 6]]], "nested"),
        ([(1, 1, 1), (2, 4, 8), (3, 9, 27)], "a table's row"),
        ([TERMS, (1, 8, 27, 64)], "one of two"),
        ({1: 1, 3: 9}, "the index 2 is missing"),
        ({(1, 1): 1}, "the keys are tuples"),
        ({"a": TERMS, "b": (1, 8, 27, 64)}, "the column of 'a', or of 'b'"),
        (itertools.count(), "limit of 1,000,000 terms"),
        ([10**200_000], "limit of 100,000 digits"),
        ([Decimal("1e999999999")], "limit of 100,000 digits"),
        (7, "is no sequence"),
        (None, "is no sequence"),
        ([], "no terms"),
        ({}, "no terms"),
        ([[], []], "no terms"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_what_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        question_from(given)


def test_an_offset_is_any_whole_number():
    for offset in (np.int64(1), 1.0, np.array(1)):
        assert type(question_from(TERMS, offset).offset) is int
    for offset in (1.5, True, "one"):
        with pytest.raises(InputError, match="the offset"):
            question_from(TERMS, offset)


def test_paths_and_dictionaries_reach_the_functions(tmp_path):
    squares = {n: n * n for n in range(1, 9)}
    (path := tmp_path / "terms.txt").write_text(str(squares))
    assert predict(path, methods=["rules"], effort="quick", offset=np.int64(1))[0].next == [81]
    (path := tmp_path / "rows.csv").write_text('Id,Sequence\n1,"1,4,9,16,25,36,49,64"\n')
    for rows in (path, {"squares": squares}):
        assert [each[0].next for each in predict_many(rows, methods=["rules"], effort="quick")] == [[81]]
    with pytest.raises(InputError, match="one sequence goes to predict"):
        predict_many("1 4 9")
