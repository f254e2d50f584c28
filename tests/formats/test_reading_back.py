"""Any sequence, printed in any layout, is read back or refused, and never read as another."""

import csv
import json
import random
import textwrap
from fractions import Fraction
from itertools import accumulate, batched, islice

import numpy as np
import pytest

from nextterm.core import InputError
from nextterm.formats.pasted import parse_question
from nextterm.formats.terms import parse_terms
from nextterm.formats.text import read_lines


def joined(terms, separator=", ", form="{}"):
    return separator.join(map(form.format, terms))


def paired(form, separator="\n", around="{}"):
    return lambda terms, start: around.format(
        separator.join(form.format(n=n, a=term, row=n - start) for n, term in enumerate(terms, start))
    )


def wrapped(text, width=60, **options):
    return textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False, **options)


def in_rows(terms, width, separator):
    return "\n".join(joined(row, separator) for row in batched(terms, width, strict=False))


def as_r(terms):
    size = max(len(str(term)) for term in terms)
    rows = enumerate(batched(terms, count := max(70 // (size + 1), 1), strict=False))
    return "\n".join(f"{f'[{at * count + 1}]':>5} " + joined(row, " ", f"{{:{size}}}") for at, row in rows)


def triangle(terms):
    starts = [start for start in accumulate(range(len(terms) + 1)) if start < len(terms)]
    return [terms[start : start + length] for length, start in enumerate(starts, 1)]


def horizontal(separator, labels=("n", "a(n)")):
    return lambda terms, start: "\n".join(
        joined([label, *row], separator)
        for label, row in zip(labels, (range(start, start + len(terms)), terms))
    )


def grouped(mark, separator):
    return lambda terms: separator.join(f"{term:,}".replace(",", mark) for term in terms)


def elided(printer):
    return lambda terms: printer([*terms[:2], "...", *terms[-2:]])


PLAIN_LISTS = {
    "commas": joined,
    "tight": lambda terms: joined(terms, ","),
    "spaces": lambda terms: joined(terms, " "),
    "tabs": lambda terms: joined(terms, "\t"),
    "column": lambda terms: joined(terms, "\r\n"),
    "titled column": lambda terms: "Problem 12\nCounts of 3 kinds\n" + joined(terms, "\n"),
    "quoted": lambda terms: joined(terms, ",", '"{}"'),
    "sentence": lambda terms: f"What follows {joined(terms)}, ...?".replace("-", "\N{MINUS SIGN}"),
    "wrapped": lambda terms: wrapped("Terms: " + joined(terms) + ", ..."),
    "wrapped tight": lambda terms: wrapped(joined(terms)).replace(" ", ""),
    "python": str,
    "numpy repr": lambda terms: repr(np.array(terms, object if max(map(abs, terms)) >> 62 else np.int64)),
    "numpy str": lambda terms: str(np.array(terms, object if max(map(abs, terms)) >> 62 else np.int64)),
    "numpy scalars": lambda terms: f"[{joined(terms, form='np.int64({})')}]",
    "r": as_r,
    "r code": lambda terms: wrapped(f"c({joined(terms, form='{}L')})"),
    "julia": lambda terms: f"{len(terms)}-element Vector{{BigInt}}:\n" + joined(terms, "\n", "{:6}"),
    "pari": lambda terms: f"? v\n%2 = {terms}",
    "mathematica": lambda terms: (
        "Out[1]= " + "\\\n".join(map("".join, batched(f"{{{joined(terms)}}}", 50, strict=False)))
    ),
    "latex": lambda terms: f"$\\{{{joined(terms, ',\\ ')}, \\ldots\\}}$",
}
PLAIN_PAIRS = {
    "b-file": paired("{n} {a}", around="# 2 columns\n{}\n"),
    "csv with header": paired("{n},{a}", around="n,a(n)\n{}"),
    "tsv": paired("{n}\t{a}"),
    "semicolons": paired("{n};{a}", around="Index;Value\n{}"),
    "to_csv": paired("{row},{n},{a}", around=",n,a\n{}\n"),
    "series": paired("{n:<3} {a:>8}", around="{}\nName: a, dtype: int64"),
    "frame": paired("{row:<3} {n:>3} {a:>8}", around="      n        a\n{}"),
    "markdown": paired("| {n} | {a} |", around="| n | a |\n|---|---|\n{}"),
    "tuples": paired("({n}, {a})", ", ", "[{}]"),
    "braces": paired("{{{n},{a}}}", ",", "{{{}}}"),
    "dictionary": paired("{n}: {a}", ", ", "{{{}}}"),
    "arrows": paired("{n} -> {a}"),
    "assignments": paired("a({n}) = {a}", ", "),
    "records": paired("n={n} count={a}"),
    "horizontal": horizontal("\t"),
    "horizontal csv": horizontal(","),
    "horizontal words": horizontal(" ", ("n:", "ways:")),
    "entry": lambda terms, start: json.dumps([{"data": joined(terms, ","), "offset": f"{start},2"}]),
    "internal": lambda terms, start: (
        f"%S {joined(terms[:2], ',')},\n%T {joined(terms[2:], ',')}\n%O {start},1"
    ),
    "page": lambda terms, start: (
        f"A999999 Of 2 kinds.\n17\n{joined(terms)}\n(list; graph)\nOFFSET\n{start},1"
    ),
}
# These have a second reading for some sequences.
OPEN_LISTS = {
    "labelled column": lambda terms: "Terms: " + joined(terms, "\n"),
    "wrapped spaces": lambda terms: wrapped(joined(terms, " ")),
    "rows of 5": lambda terms: in_rows(terms, 5, " "),
    "rows of 10": lambda terms: in_rows(terms, 10, ","),
    "triangle": lambda terms: "\n".join(joined(row, " ") for row in triangle(terms)),
    "csv triangle": lambda terms: "\n".join(joined(row, ",") for row in triangle(terms)),
    "nested triangle": lambda terms: str(triangle(terms)),
    "floats": lambda terms: str(list(map(float, terms))),
    "savetxt": lambda terms: joined(terms, "\n", "{:.18e}"),
    "six figures": lambda terms: joined(terms, " ", "{:.6g}"),
    "spreadsheet": lambda terms: joined(terms, "\n", "{:.2E}"),
    **{
        f"thousands {mark!r} {separator!r}": grouped(mark, separator)
        for mark in ", .'\N{THIN SPACE}\N{NO-BREAK SPACE}"
        for separator in (", ", "; ", "\n", "\t", " ")
        # A space on each line is the very text of a b-file.
        if mark != separator and mark + separator != " \n"
    },
}
OPEN_PAIRS = {
    "csv": paired("{n},{a}"),
    "b-file with thousands": paired("{n} {a:,}"),
    "quoted thousands": paired('{n},"{a:,}"', around="n,a\n{}"),
    "assigned thousands": paired("a({n})={a:,}", ", "),
    "one line": paired("{n},{a}", "; "),
}
FRACTIONS = {
    "slashes": joined,
    "spaces": lambda terms: joined(terms, " "),
    "column": lambda terms: joined(terms, "\n"),
    "python": str,
    "julia": lambda terms: f"[{joined(terms).replace('/', '//')}]",
    "decimals": lambda terms: joined(map(float, terms)),
    "decimal column": lambda terms: joined(map(float, terms), "\n"),
    "mixed": lambda terms: joined(f"{int(x)} {abs(x) % 1}" if abs(x) > 1 and x % 1 else x for x in terms),
}


def sequences(count):
    """Of many shapes, and rich in the numbers that look like indices or like groups of three digits."""
    chance = random.Random(13)
    shapes = [
        lambda n, k: chance.randrange(k + 1),
        lambda n, k: chance.randrange(100, 1000),
        lambda n, k: chance.choice([-1, 1, 1]) * chance.randrange(10 ** chance.randrange(1, k + 2)),
        lambda n, k: n + k + chance.randrange(2) * (n > 6),
        lambda n, k: 125 * k * (n + 1),
        lambda n, k: (k + 1) ** n + k % 2,
        lambda n, k: (n + k) ** (k % 4 + 2),
        lambda n, k: (-k) ** n,
        lambda n, k: 10**n + k % 3 - 1,
        lambda n, k: 100 * k,
    ]
    for _ in range(count):
        shape, size = chance.choice(shapes), chance.randrange(1, 10)
        yield (
            [shape(n, size) for n in range(chance.choice([4, 5, 6, 8, 11, 17, 26]))],
            chance.choice([0, 1, 1, -2, 98]),
        )


def outcome(text, terms, offset=None):
    try:
        question = parse_question(text)
    except InputError:
        return "refused"
    return "read" if (question.given, question.offset) == (terms, offset) else "misread"


def outcomes(printer, has_indices, samples):
    for terms, start in samples:
        text = printer(terms, start) if has_indices else printer(terms)
        yield outcome(text, terms, start if has_indices else None), text


@pytest.mark.parametrize("name", [*PLAIN_LISTS, *PLAIN_PAIRS, *OPEN_LISTS, *OPEN_PAIRS])
def test_integers(name):
    printer = (PLAIN_LISTS | PLAIN_PAIRS | OPEN_LISTS | OPEN_PAIRS)[name]
    found = list(outcomes(printer, name in PLAIN_PAIRS | OPEN_PAIRS, sequences(80)))
    assert not [text for result, text in found if result == "misread"]
    share = sum(result == "read" for result, _ in found) / len(found)
    assert share > (0.85 if name in PLAIN_LISTS | PLAIN_PAIRS else 0.25)


@pytest.mark.parametrize("name", FRACTIONS)
def test_fractions(name):
    chance = random.Random(name)
    samples = [
        ([Fraction(term % 10**6 - 9, chance.choice([1, 2, 4, 8, 10, 3][:kinds])) for term in terms], None)
        for (terms, _), kinds in zip(sequences(90), [2, 5, 6] * 30)
    ]
    results = [result for result, _ in outcomes(FRACTIONS[name], False, samples)]
    assert "misread" not in results
    assert results.count("read") > len(results) / 2


@pytest.mark.parametrize("name", ["commas", "spaces", "column", "wrapped", "julia", "latex"])
def test_an_elision_is_never_joined_over(name):
    assert {result for result, _ in outcomes(elided(PLAIN_LISTS[name]), False, sequences(20))} == {"refused"}


def test_real_rows_in_plain_layouts_are_not_refused(shared):
    table = islice(csv.reader(read_lines(shared / "data" / "train.csv.gz")), 1, 201)
    samples = [(terms, 1) for _, cell in table if len(terms := list(parse_terms(cell)[:20])) > 3]
    for name, printer in (PLAIN_LISTS | PLAIN_PAIRS).items():
        assert {result for result, _ in outcomes(printer, name in PLAIN_PAIRS, samples)} == {"read"}


def test_a_cell_is_read_as_a_question_is():
    for terms, _ in sequences(40):
        for name in ("commas", "tight", "python", "numpy str", "r"):
            assert parse_terms(PLAIN_LISTS[name](terms)) == tuple(terms)
