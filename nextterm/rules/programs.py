"""Standalone programs for rules that compute each term from the earlier ones."""

from collections.abc import Sequence

from flint import fmpz

from nextterm.core import Language
from nextterm.rules.notation import shifted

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


def literal(value: int, language: Language) -> str:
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
