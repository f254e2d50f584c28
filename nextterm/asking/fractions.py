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
from nextterm.asking.prediction import Prediction, prediction_of
from nextterm.choices import Choice
from nextterm.core import Candidate, Language, Number, Terms
from nextterm.long_integers import quotient
from nextterm.predictor import rank
from nextterm.rules import programs
from nextterm.rules.evidence import bits, net_evidence, surprises
from nextterm.rules.recurrence import Recurrence
from nextterm.streams import stream_of

_COMBINED = 3  # choices for each of the numerator and the denominator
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


def _recurrences(values: tuple[Any, ...]) -> Iterator[tuple[RationalRecurrence, int]]:
    """Each with its unknowns, the fewest first. The first term need not obey."""
    for shape, skipped in product(relations.shapes(len(values), gap=False), (0, 1)):
        if shape.columns + shape.order + skipped <= len(values):
            parts = relations.fit(values, shape, 0 if skipped else None) or {}
            start = shape.order + skipped
            if all(relations.solve_for(parts, values, n) == values[n] for n in range(start, len(values))):
                yield RationalRecurrence(values, parts, start), shape.columns - 1


def by_recurrence(above: Terms, below: Terms, count: int, offset: int) -> list[Prediction]:
    values = tuple(map(_reduced, map(quotient, above, below)))
    for rule, unknowns in _recurrences(values):
        if not (terms := rule.extend(count)):
            continue
        spare = len(values) - rule.start - unknowns
        size = bits(*(int(coefficient) for weight in rule.parts.values() for coefficient in weight.coeffs()))
        witnesses = list(map(sum, zip(surprises(above[:400]), surprises(below[:400]))))[rule.start :]
        score = net_evidence(witnesses, spare, size, 4 + log2(unknowns))
        evidence = {
            "spare": spare,
            "size": size,
            "skipped": rule.start - max(max(rule.parts)),
            "unknowns": unknowns,
        }
        # The ranker knows integers, so it is asked what such evidence is worth for the next denominator.
        candidate = Candidate(terms[0].denominator, "holonomic", score, evidence)
        probability = rank([below], [{"rules": [candidate]}])[0][0].probability
        explanation = rule.describe(offset)
        return [
            Prediction(
                terms, probability, "rules", "rule", explanation, None, None, offset, evidence, (rule,)
            )
        ]
    return []


def _joined(above: Prediction, below: Prediction, count: int) -> Prediction:
    weaker = min(above, below, key=lambda part: (part.kind != "guess", part.probability))
    rules = (Quotient(above.rules[0], below.rules[0]),) if above.rules and below.rules else ()
    return replace(
        weaker,
        next=rules[0].extend(count) if rules else [_reduced(quotient(above.next[0], below.next[0]))],
        probability=above.probability * below.probability,
        explanation=f"Numerators: {above.explanation}. Denominators: {below.explanation}",
        known_as=None,
        rules=rules,
    )


def by_parts(
    numerators: list[Choice], denominators: list[Choice], count: int, offset: int
) -> list[Prediction]:
    above = [prediction_of(choice, 1, offset) for choice in numerators[:_COMBINED]]
    below = [prediction_of(choice, 1, offset) for choice in denominators[:_COMBINED] if choice.value > 0]
    return [_joined(*pair, count) for pair in product(above, below)]
