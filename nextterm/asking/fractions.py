"""Sequences of fractions: by one recurrence over the rationals, or by numerators and denominators apart."""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product, takewhile
from math import log2
from typing import Any

from nextterm.asking import relations
from nextterm.asking.continuing import Continuation
from nextterm.asking.prediction import Prediction, mixed, prediction_of
from nextterm.choices import Choice
from nextterm.core import Language, Number, Terms
from nextterm.long_integers import quotient
from nextterm.rules import programs
from nextterm.rules.departures import SMALL_SIZE
from nextterm.rules.evidence import bits, net_evidence, surprises
from nextterm.rules.recurrence import Recurrence, spare_in
from nextterm.streams import stream_of

_COMBINED = 3  # choices for each of the numerator and the denominator
# Those are right or wrong together, so the odds of both are this many times those of the product.
_TOGETHER = 3.0
_SUREST, _EVEN_ODDS, _BITS_A_DOUBLING = 0.995, 2.0, 2.5
_DOUBT = 0.25  # with one equation to spare, however large its terms
_SHORT_COLUMNS, _SOON, _LONGEST = 6, 64, 2_000
_PYTHON_QUOTIENT = """\
from fractions import Fraction


{scopes}above, below = numerators(), denominators()


def a(n):
    return Fraction(above(n), below(n))
"""


def _reduced(value: Fraction) -> Number:
    return value.numerator if value.denominator == 1 else value


def _quotients(above: Iterable[Any], below: Iterable[Any]) -> Iterator[Number]:
    return map(_reduced, map(quotient, above, takewhile(bool, below)))


class RationalRecurrence(Recurrence):
    """Its terms are fractions, so that no division ends it."""

    def stream(self, count: int) -> Iterator[Any]:
        values: list[Number] = list(self.terms)
        for n in range(len(values), len(values) + count):
            if (value := relations.solve_for(self.parts, values, n)) is None:
                return
            values.append(_reduced(value))
            yield values[-1]

    def code(self, language: Language, offset: int = 0) -> str | None:
        if language == "loda":
            return None
        factor, rest = self._equation(
            offset, lambda lag: programs.stored_term(language, lag, offset) if lag else ""
        )
        step = (
            f"({rest})/({factor})" if language == "pari" else f"Fraction({rest}, {factor})".replace("^", "**")
        )
        program = programs.recurrence_program(language, self.terms[: self.start], step, offset)
        return program if language == "pari" else f"from fractions import Fraction\n\n{program}"


@dataclass(frozen=True)
class Quotient:
    above: Continuation
    below: Continuation

    def extend(self, count: int) -> list[Number]:
        return list(_quotients(self.above.extend(count), self.below.extend(count)))

    def stream(self, count: int) -> Iterator[Number]:
        return _quotients(stream_of(self.above, count), stream_of(self.below, count))

    def describe(self, offset: int = 0) -> str:
        return f"Numerators: {self.above.describe(offset)}. Denominators: {self.below.describe(offset)}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        above, below = (part.code(language, offset) for part in (self.above, self.below))
        if language == "loda" or not (above and below):
            return None
        if language == "pari":
            return (
                f"{_suffixed(above, '_above')}{_suffixed(below, '_below')}a(n) = a_above(n) / a_below(n);\n"
            )
        scopes = "".join(
            f"def {name}():\n{textwrap.indent(code, '    ')}\n    return a\n\n\n"
            for name, code in (("numerators", above), ("denominators", below))
        )
        return _PYTHON_QUOTIENT.format(scopes=scopes)

    def row_lengths(self, count: int) -> list[int] | None:
        return self.below.row_lengths(count)


def _suffixed(code: str, suffix: str) -> str:
    """Renames what a PARI program defines, as two programs share one scope there."""
    names = re.findall(r"^(\w+)(?:\([^()]*\))? *=(?!=)", code, re.MULTILINE)
    return re.sub(rf"\b({'|'.join(names)})\b", rf"\1{suffix}", code)


def _recurrences(values: tuple[Any, ...], most_columns: int) -> Iterator[tuple[RationalRecurrence, int]]:
    """Each with its unknowns, the fewest first. The first term need not obey."""
    for shape, skipped in product(relations.shapes(len(values), gap=False), (0, 1)):
        if shape.columns > most_columns:
            return
        if shape.columns + shape.order + skipped <= len(values):
            parts = relations.fit(values, shape, 0 if skipped else None) or {}
            start = shape.order + skipped
            if all(relations.solve_for(parts, values, n) == values[n] for n in range(start, len(values))):
                yield RationalRecurrence(values, parts, start), shape.columns - 1


def _by_rule(rule: RationalRecurrence, unknowns: int, count: int, offset: int) -> Prediction | None:
    """The ranker knows only integers, so the probability is a curve of the score, fitted to real fractions."""
    spare = spare_in(rule.parts, rule.terms, rule.start, unknowns)
    if spare < 1 or not (terms := list[Number](rule.extend(count))):
        return None
    size = bits(*(int(coefficient) for weight in rule.parts.values() for coefficient in weight.coeffs()))
    above, below = zip(*(value.as_integer_ratio() for value in rule.terms[:400]))
    witnesses = list(map(sum, zip(surprises(above), surprises(below))))[rule.start :]
    score = net_evidence(witnesses, spare, size, 1 + 2 * log2(unknowns))
    probability = min(1 - _DOUBT / spare**2, _SUREST) / (1 + 2 ** ((_EVEN_ODDS - score) / _BITS_A_DOUBLING))
    evidence = {
        "spare": spare,
        "size": size,
        "skipped": rule.start - max(max(rule.parts)),
        "unknowns": unknowns,
    }
    return Prediction(
        terms,
        probability,
        "rules",
        "rule",
        rule.describe(offset),
        offset=offset,
        evidence=evidence,
        rules=(rule,),
    )


def by_recurrence(above: Terms, below: Terms, count: int, offset: int) -> Prediction | None:
    """By the first recurrence with an equation to spare."""
    found = _recurrences(tuple(map(_reduced, map(quotient, above, below))), relations.MOST_UNKNOWNS + 1)
    return next(filter(None, (_by_rule(*each, count, offset) for each in found)), None)


def leaving_integers(terms: Terms, count: int, offset: int) -> Prediction | None:
    """By a short recurrence that soon gives a fraction, which is why no family of rules has proposed it."""
    for rule, unknowns in _recurrences(terms, _SHORT_COLUMNS) if len(terms) <= _LONGEST else ():
        if found := _by_rule(rule, unknowns, count, offset):
            evidence = found.evidence
            is_sound = not evidence["skipped"] and (evidence["spare"] > 1 or evidence["size"] <= SMALL_SIZE)
            return found if is_sound and any(term.denominator > 1 for term in rule.stream(_SOON)) else None
    return None


def joined(whole: Prediction, others: list[Prediction]) -> list[Prediction]:
    """The others are what holds if the recurrence does not."""
    return mixed(whole, others, whole.probability)


def _joined(above: Prediction, below: Prediction, count: int) -> Prediction:
    weaker = min(above, below, key=lambda part: (part.kind != "guess", part.probability))
    rules = (Quotient(above.rules[0], below.rules[0]),) if above.rules and below.rules else ()
    return replace(
        weaker,
        next=rules[0].extend(count)
        if rules
        else [_reduced(quotient(int(above.next[0]), int(below.next[0])))],
        probability=above.probability * below.probability,
        explanation=f"Numerators: {above.explanation}. Denominators: {below.explanation}",
        known_as=None,
        rules=rules,
        grounds=(),
    )


def by_parts(
    numerators: list[Choice], denominators: list[Choice], count: int, offset: int
) -> list[Prediction]:
    above = [prediction_of(choice, 1, offset) for choice in numerators[:_COMBINED]]
    below = [prediction_of(choice, 1, offset) for choice in denominators[:_COMBINED] if choice.value > 0]
    by_value: dict[Number, Prediction] = {}
    for each in sorted(
        (_joined(*pair, count) for pair in product(above, below)), key=lambda each: -each.probability
    ):
        by_value.setdefault(each.next[0], each)
    total = sum(each.probability for each in by_value.values())
    factor = _TOGETHER / (1 + (_TOGETHER - 1) * total)
    return [replace(each, probability=each.probability * factor) for each in by_value.values()]
