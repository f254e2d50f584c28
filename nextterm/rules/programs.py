"""The pieces of standalone programs. Expressions arrive in OEIS notation."""

import re
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import chain

from nextterm.core import Language
from nextterm.rules.notation import bracketed, combination, filled, shifted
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
terms = {listed}


def T(n, k):
    return rows[n][k] if n >= 0 and 0 <= k < len(rows[n]) else 0


def a(index):
    while len(terms) <= {index}:
        n = len(rows)
        last = {last}
        rows.append([])
        for k in range(last + 1):
            rows[n].append({step})
        terms.extend(rows[n])
    return terms[{index}]
"""

PARI_TRIANGLE = """\
rows = List({rows});
terms = List({listed});
T(n, k) = if(n >= 0 && k >= 0 && k < #rows[n+1], rows[n+1][k+1], 0);
a(index) =
{{
  while(#terms <= {index},
    my(n = #rows, last = {last});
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
    if isinstance(value, Fraction) and language == "python":
        return f"Fraction({value.numerator}, {value.denominator})"
    return str(value)


def finished(language: Language, program: str) -> str:
    """Python refuses to read a long decimal number."""
    if language != "python":
        return program
    return re.sub(r"\b\d{4000,}", lambda digits: hex(int(digits[0])), program)


def loda_program(
    expression: str, offset: int, initial: Sequence[int] = (), functions: Mapping[str, str] | None = None
) -> str | None:
    from nextterm.loda.writing import formula  # few questions need it, and it slows start-up

    return formula(expression, offset, initial, functions)


def loda_interleaving(parts: Sequence[str], offset: int) -> str | None:
    from nextterm.loda.writing import interleaving

    return interleaving(parts, offset)


def term_at(language: Language, index: str, shift: int, offset: int) -> str:
    """How a program reads a(index + shift), an earlier term."""
    if language == "loda":
        return f"a({shifted(index, shift)})"
    return f"terms[{shifted(index, int(language == 'pari') + shift - offset)}]"


def stored_term(language: Language, lag: int, offset: int) -> str:
    """How a program reads a(n - lag)."""
    return term_at(language, "n", -lag, offset)


def quotient(numerator: str, denominator: str, language: Language) -> str:
    """An exact division."""
    if denominator != "1":
        divisor = denominator if re.fullmatch(r"\w+|\([^()]*\)", denominator) else f"({denominator})"
        numerator = f"({numerator}) {'//' if language == 'python' else '/'} {divisor}"
    return numerator.replace("^", "**") if language == "python" else numerator


def choice(language: Language, cases: Sequence[tuple[str, str]], otherwise: str) -> str:
    """The value that goes with the first test that holds."""
    if language == "pari" and cases:
        return f"if({', '.join(f'{test}, {value}' for test, value in cases)}, {otherwise})"
    return "".join(f"{value} if {test} else " for test, value in cases) + otherwise


def total(language: Language, variable: str, first: str, last: str, summand: str) -> str:
    if language == "pari":
        return f"sum({variable} = {first}, {last}, {summand})"
    return f"sum({summand} for {variable} in range({first}, {last} + 1))"


def formula_program(language: Language, initial: Sequence[int], formula: str, offset: int) -> str | None:
    """A program for a(n) = `formula`, after the `initial` terms."""
    if language == "loda":
        return loda_program(formula, offset, initial)
    listed = f"{list(initial)}[{shifted('n', int(language == 'pari') - offset)}]"
    body = choice(language, [(f"n < {offset + len(initial)}", listed)] if initial else [], formula)
    return finished(
        language, f"def a(n):\n    return {body}\n" if language == "python" else f"a(n) = {body};\n"
    )


def recurrence_program(language: Language, initial: Sequence[int], step: str, offset: int) -> str | None:
    """A program that starts from `initial` and appends the expression `step` for each further n."""
    if language == "loda":
        return loda_program(step, offset, initial)
    template, length = (
        (PYTHON_RECURRENCE, "len(terms)") if language == "python" else (PARI_RECURRENCE, "#terms")
    )
    program = template.format(
        initial=", ".join(literal(value, language) for value in initial),
        first=shifted(length, offset),
        step=step,
        index=shifted("index", int(language == "pari") - offset),
    )
    return finished(language, program)


def at_cell_of_term(expression: str, first: int) -> str:
    """For LODA: an expression in n and k, at the row and column of a(n), where a(first) is T(0,0)."""
    place = f"({shifted('n', -first)})"
    row, column = f"(sqrtint(8*{place} + 1) - 1)//2", f"{place} - row*(row + 1)/2"
    # A sum of one summand is how its writer names a value.
    named = total("loda", "k", column, column, filled(expression, {"n": "row"}))
    return total("loda", "row", row, row, named)


def table_program(language: Language, formula: str, offset: int) -> str | None:
    """A program that reads T(n,k) = `formula` by rows, with n and k counted from 0."""
    if language == "loda":
        return loda_program(at_cell_of_term(formula, offset), offset)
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
    last = combination([(shape.growth, "n"), (shape.phase, "")], space="")
    if shape.every > 1:
        last = bracketed(last) + ("//" if language == "python" else "\\") + str(shape.every)
    return (PYTHON_TRIANGLE if language == "python" else PARI_TRIANGLE).format(
        rows=[list(row) for row in triangle.rows[:given]],
        listed=[*head, *chain(*triangle.rows[:given])],
        last=shifted(last, shape.first - 1),
        step=step,
        index=shifted("index", -offset),
    )
