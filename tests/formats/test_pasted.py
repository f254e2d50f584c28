import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nextterm.core import InputError
from nextterm.formats.pasted import parse_question
from nextterm.formats.question import Question

TERMS = (1, -2, 30, 4)
PAGE = """\
The OEIS is supported by 1000 donors.
Search: seq:1,2,30
A999999\t\tNumbers with 2 or 3 parts: a(n) = 7.
(Formerly M0001 N0002)
+30
12
1, -2, 30, 4 (list; graph; refs; listen; history; text; internal format)
OFFSET
3,2
COMMENTS
1, 2, 3
"""


@pytest.mark.parametrize(
    "text",
    [
        "1 -2 30 4",
        "\ufeff1;-2;\r\n30;4;\r\n\r\n",
        "{1, \N{MINUS SIGN}2, +30, 4, \N{HORIZONTAL ELLIPSIS}}",
        "..., 1, -2, 30, 4...",
        "1, -2, 30, 4, ?",
        "1, -2, 30, 4.",
        "$1, -2, 30, 4, \\ldots$",
        "1\n-2\n\n30\n4\n",
        "1, -2,\n30, 4",
        "[[1], [-2, 30], [4]]",
        "1,,\n-2,30,\n4,,\n",
        'My 4 terms\nvalue\n"1"\n"-2"\n"30"\n"4"',
        "Terms so far:\n1, -2, 30, 4",
        "seq = [1, -2, 30, 4]  # mine",
        "A999999 ,1,-2,30,4,",
        "A999999: 1, -2, 3\\\n0, 4",
        "1\N{NO-BREAK SPACE}-2\t30 | 4",
        "%I A999999\n%S A999999 1,2,30,\n%T A999999 4\n%V A999999 1,-2,30,\n%W A999999 4\n%N A999999 Has 5.",
    ],
)
def test_lists_as_people_write_them(text):
    assert parse_question(text) == Question(TERMS)


@pytest.mark.parametrize(
    "text",
    [
        PAGE,
        "%S A999999 1,-2,30,4\n%O A999999 3,2",
        "# b-file\n3 1\n4 -2\n\n5 30\n6 4\n",
        "Table of n, a(n) for n = 3..6\nn;a(n)\n3;1\n4;-2\n5;30\n6;4\n;\n",
        "n,a(n)\n3,1,\n4,-2,\n5,30,\n6,4,\n7,?,",
        "a(3) = 1, a(4) = -2, a(5) = 30, a(6) = 4, a(7) = ?",
    ],
)
def test_texts_that_state_their_offset(text):
    assert parse_question(text) == Question(TERMS, offset=3)


def test_falling_indices_keep_the_order_of_the_terms():
    assert parse_question("-1 5\n-2 7\n-3 9") == Question((5, 7, 9), offset=1, falling=True)


def test_fractions_stay_as_typed():
    assert parse_question("1, 2 / 4, 3/-8") == Question((1, 2, -3), (1, 4, 8))


def test_commas_between_thousands():
    assert parse_question("256, 512, 1,024, 2,048").terms == (256, 512, 1024, 2048)
    assert parse_question("100,121,144\n169,196,225").terms == (100, 121, 144, 169, 196, 225)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n# nothing\n", "no terms were given"),
        ("1, 4, 1b, 16", "term 3: '1b' is not an integer"),
        ("l, 4, 9\n16, 25, 36", "term 1: 'l' is not an integer"),
        ("1, 4,, 16", "term 3: a term is missing"),
        ("1, 2, ..., 9", r"term 3: '\.\.\.' leaves terms out"),
        ("1, 1.2E+21", "scientific notation"),
        ("1/2, 1/0", "divides by zero"),
        ("1 5\n2 8\n4 14\n5 17", "the index 3 is missing"),
        ("1 5\n2 8\n2 8\n3 11", "the index 2 is repeated"),
        ("1 5\n3 11\n2 8\n4 14", "the index 3 follows 1, out of order"),
        ("1 5\n2 8\n3\n4 14\n5 17", "the line '3' is not an index and a term"),
        ("A000001 ,1,2,\nA000002 ,3,4,", "several sequences"),
        ('"Id","Sequence"\n1,"1,2"', "nextterm batch"),
        ("1" * 100_001, "limit of 100,000 digits"),
        ("1," * 1_000_000 + "1", "limit of 1,000,000 terms"),
    ],
    ids=lambda text: text[:20],
)
def test_the_cause_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_question(text)


@given(st.lists(st.integers(), min_size=1), st.sampled_from([",", ", ", " ", ";", "\r\n", "\t"]))
def test_any_list_is_read_back(terms, separator):
    assert parse_question(separator.join(map(str, terms))).terms == tuple(terms)


PIECES = [
    *"0127,;. \n-/[]()#?=:",
    "...",
    "a(1)",
    "A000045",
    "%S A000045 ",
    "(list;",
    "OFFSET ",
    "word",
    "\0",
    "²",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join) | st.text())
def test_no_text_breaks_the_parser(text):
    with contextlib.suppress(InputError):
        assert parse_question(text).terms
