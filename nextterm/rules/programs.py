"""Standalone programs for rules that compute each term from the earlier ones."""

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpz

from nextterm.core import Language
from nextterm.rules.notation import bracketed, shifted
from nextterm.triangles import Triangle

PYTHON_RECURRENCE = """\
terms = [{initial}]


def a(index):
    for n in range({first}, index + 1):
        terms.append({step})
    return terms[{index}]
"""

PARI_RECURRENCE = """\
terms = List([{initial}]);
a(index) = for(n = {first}, index, listput(~terms, {step})); terms[{index}];
"""

PYTHON_TRIANGLE = """\
rows = {rows}
terms = {skipped} + [term for row in rows for term in row]


def T(n, k):
    return rows[n][k] if n >= 0 and 0 <= k < len(rows[n]) else 0


def a(index):
    while len(terms) <= {index}:
        n = len(rows)
        last = {first} + ({growth} * n + {phase}) // {every}
        rows.append([])
        for k in range(last + 1):
            rows[n].append({step})
        terms.extend(rows[n])
    return terms[{index}]
"""

PARI_TRIANGLE = """\
rows = List({rows});
terms = List(concat({skipped}, concat(Vec(rows))));
T(n, k) = if(n >= 0 && k >= 0 && k < #rows[n+1], rows[n+1][k+1], 0);
a(index) =
{{
  while(#terms <= {index},
    my(n = #rows, last = {first} + ({growth}*n + {phase})\\{every});
    listput(~rows, vector(last + 1));
    for(k = 0, last, rows[n+1][k+1] = {step}; listput(~terms, rows[n+1][k+1])));
  terms[{index}+1];
}}
"""

PYTHON_TABLE = """\
from math import {imports}


def T(n, k):
    return {formula}


def a(index):
    n = (isqrt(8 * {index} + 1) - 1) // 2
    return T(n, {index} - n * (n + 1) // 2)
"""

PARI_TABLE = """\
T(n, k) = {formula};
a(index) = my(n = (sqrtint(8*{index} + 1) - 1)\\2); T(n, {index} - n*(n+1)/2);
"""


def literal(value: int | Fraction, language: Language) -> str:
    if isinstance(value, Fraction):
        above, below = (literal(part, language) for part in value.as_integer_ratio())
        return f"Fraction({above}, {below})" if language == "python" else f"{above}/{below}"
    return hex(value) if language == "python" and value.bit_length() > 10_000 else str(fmpz(value))


def stored_term(language: Language, lag: int, offset: int) -> str:
    """How a program reads a(n - lag)."""
    return f"terms[{shifted('n', int(language == 'pari') - lag - offset)}]"


def quotient(numerator: str, denominator: str, language: Language) -> str:
    """An exact division of expressions in OEIS notation."""
    if denominator != "1":
        numerator = f"({numerator}) {'//' if language == 'python' else '/'} ({denominator})"
    return numerator.replace("^", "**") if language == "python" else numerator


def recurrence_program(language: Language, initial: Sequence[int], step: str, offset: int) -> str | None:
    """A program that starts from `initial` and appends the expression `step` for each further n."""
    if language == "loda":
        return None
    template, length = (
        (PYTHON_RECURRENCE, "len(terms)") if language == "python" else (PARI_RECURRENCE, "#terms")
    )
    return template.format(
        initial=", ".join(literal(value, language) for value in initial),
        first=shifted(length, offset),
        step=step,
        index=shifted("index", int(language == "pari") - offset),
    )


def table_program(language: Language, formula: str, offset: int) -> str:
    """A program that reads T(n,k) = `formula` by rows, with n and k counted from 0."""
    imports = ", ".join(
        sorted({"isqrt", *(name for name in ("comb", "gcd", "lcm", "perm") if name in formula)})
    )
    template = PYTHON_TABLE if language == "python" else PARI_TABLE
    return template.format(imports=imports, formula=formula, index=bracketed(shifted("index", -offset)))


def triangle_program(
    language: Language, triangle: Triangle, given: int, head: Sequence[int], step: str, offset: int
) -> str:
    """A program that starts from `head` and `given` rows, and fills each further T(n,k) with `step`."""
    shape = triangle.shape
    return (PYTHON_TRIANGLE if language == "python" else PARI_TRIANGLE).format(
        rows=[list(row) for row in triangle.rows[:given]],
        skipped=list(head),
        first=shape.first - 1,
        growth=shape.growth,
        phase=shape.phase,
        every=shape.every,
        step=step,
        index=shifted("index", -offset),
    )
