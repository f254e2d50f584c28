"""k-regular sequences: a(k*n + r) is a linear combination of a(n), its neighbours, n and 1.

This covers divide-and-conquer recurrences and most rules on the digits of n in base k.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from math import gcd
from typing import NamedTuple

from flint import fmpz_mat

from nextterm.core import Candidate, Effort, Language, Rule, Terms
from nextterm.rules import programs
from nextterm.rules.evidence import bits, propose, surprises
from nextterm.rules.notation import bracketed, combination, initial_values, shifted

ORDER = 50

BASES = (2, 3, 4, 5, 10)
FEWEST_SPARE = 4
MOST_EQUATIONS = 40
SEARCH_COST = 8.0


class Part(NamedTuple):
    """a(step*n + shift), or else what `other` names."""

    step: int = 0
    shift: int = 0
    other: str = ""


ONE, INDEX, TOP_BIT, PARITY = (Part(other=name) for name in ("1", "n", "top", "parity"))
# In a program, {m} stands for the n of the rule.
_NOTATION = {
    ONE: dict.fromkeys(("text", "python", "pari", "loda"), ""),
    INDEX: {"text": "n", "python": "{m}", "pari": "{m}", "loda": "{m}"},
    TOP_BIT: {
        "text": "2^floor(log_2(n))",
        "python": "2^({m}.bit_length() - 1)",
        "pari": "2^logint({m}, 2)",
        "loda": "2^log({m}, 2)",
    },
    PARITY: {"text": "(n mod 2)", "python": "({m}%2)", "pari": "({m}%2)", "loda": "({m}%2)"},
}


class Case(NamedTuple):
    """divisor*a(base*n + residue) is the sum of the summands, from n = `first` on."""

    divisor: int
    summands: tuple[tuple[int, Part], ...]
    first: int

    @property
    def cost(self) -> float:
        return bits(self.divisor - 1) + sum(1 + bits(factor) for factor, _ in self.summands)


def _value(part: Part, n: int, a: list[int]) -> int:
    if part.step:
        return a[part.step * n + part.shift]
    return 1 if part is ONE else n if part is INDEX else n % 2 if part is PARITY else 1 << n.bit_length() >> 1


def _linear(step: int, shift: int, variable: str = "n") -> str:
    return shifted(variable if step == 1 else f"{step}*{variable}", shift)


@dataclass(frozen=True)
class Regular(Rule):
    """The first term has the index `start`. The rule stops at a residue that has no case."""

    base: int
    cases: tuple[Case | None, ...]
    start: int
    terms: Terms

    def extend(self, count: int) -> list[int]:
        a = [0] * self.start + list(self.terms)
        known = len(a)
        for index in range(known, known + count):
            n, residue = divmod(index, self.base)
            if (case := self.cases[residue]) is None:
                break
            value, rest = divmod(
                sum(factor * _value(part, n, a) for factor, part in case.summands), case.divisor
            )
            if rest:
                break
            a.append(value)
        return a[known:]

    @property
    def _head(self) -> Terms:
        unexplained = (self.base * (case.first - 1) + r + 1 for r, case in enumerate(self.cases) if case)
        return self.terms[: max(unexplained) - self.start]

    def _right_side(self, case: Case, offset: int) -> str:
        text = combination(
            (factor, f"a({_linear(part.step, part.shift + offset - self.start)})")
            if part.step
            else (factor, _NOTATION[part]["text"])
            for factor, part in case.summands
        )
        return text if case.divisor == 1 else f"({text})/{case.divisor}"

    def describe(self, offset: int = 0) -> str:
        equations = (
            f"a({_linear(self.base, residue + offset - self.start)}) = {self._right_side(case, offset)}"
            for residue, case in enumerate(self.cases)
            if case
        )
        return ", ".join(equations) + initial_values(self._head, offset).replace("for n >=", "from index")

    def code(self, language: Language, offset: int = 0) -> str | None:
        cases = [case for case in self.cases if case]
        if len(cases) < self.base:
            return None
        index, divided = bracketed(shifted("n", self.start - offset)), "\\" if language == "pari" else "//"
        m = f"({index}{divided}{self.base})"

        def written(part: Part) -> str:
            if not part.step:
                return _NOTATION[part][language].format(m=m)
            return programs.term_at(
                language, _linear(part.step, 0, m), part.shift + offset - self.start, offset
            )

        sums = (combination((factor, written(part)) for factor, part in case.summands) for case in cases)
        sides = [programs.quotient(text, str(case.divisor), language) for text, case in zip(sums, cases)]
        tests = (f"{index}%{self.base} == {residue}" for residue in range(self.base - 1))
        step = programs.choice(language, list(zip(tests, sides)), sides[-1])
        return programs.recurrence_program(language, self._head, step, offset)


def _parts(base: int, residue: int) -> list[Part]:
    """In the order in which they are preferred."""
    before = [Part(base, residue - 1)]
    if base == 4:
        return [
            ONE,
            Part(1),
            Part(2),
            Part(2, 1),
            INDEX,
            *before,
            Part(1, 1),
            Part(2, 2),
            Part(4, residue - 2),
        ]
    further = [TOP_BIT, PARITY, Part(2, residue - 2)] if base == 2 else []
    return [ONE, Part(1), INDEX, Part(1, 1), *before, Part(1, -1), *further]


def _solve(a: list[int], start: int, base: int, residue: int) -> tuple[Case, range] | None:
    """The case for one residue, and the n at which it holds without having been fitted."""
    indices = range(2 if base < 5 else 1, (len(a) - residue + base - 1) // base)
    fitted = indices[:MOST_EQUATIONS]
    parts = _parts(base, residue)[: max(0, len(fitted) - FEWEST_SPARE)]
    if not parts:
        return None
    columns = [[_value(part, n, a) for n in fitted] for part in (*parts, Part(base, residue))]
    echelon, divisor, rank = fmpz_mat(columns).transpose().rref()
    if rank > len(parts):
        return None
    summands = []
    for row in echelon.tolist()[:rank]:
        pivot = next(column for column, entry in enumerate(row) if entry)
        if pivot == len(parts):
            return None
        if row[-1]:
            summands.append((int(row[-1]), parts[pivot]))
    common = gcd(int(divisor), *(factor for factor, _ in summands)) * (1 if divisor > 0 else -1)
    summands = sorted(
        ((factor // common, part) for factor, part in summands), key=lambda pair: not pair[1].step
    )
    case = Case(int(divisor) // common, tuple(summands), indices[0])

    def obeys(n: int) -> bool:
        index = base * n + residue
        usable = all(start <= part.step * n + part.shift < index for _, part in summands if part.step)
        return usable and case.divisor * a[index] == sum(
            factor * _value(part, n, a) for factor, part in summands
        )

    if not all(map(obeys, indices[MOST_EQUATIONS:])):
        return None
    return case._replace(first=1 if obeys(1) else indices[0]), indices[rank:]


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if len(terms) < 16 or max(map(abs, terms)).bit_length() > 100:
        return
    for base in BASES:
        for start in (0, 1):
            a = [0] * start + list(terms)
            if not _solve(a, start, base, len(a) % base):
                continue
            solved = [_solve(a, start, base, residue) for residue in range(base)]
            cases = tuple(each and each[0] for each in solved)
            # The other residues support the next term only where they all have a case.
            counted = range(base) if None not in cases else [len(a) % base]
            places = [base * n + r - start for r in counted if (each := solved[r]) for n in each[1]]
            size = sum(case.cost for r in counted if (case := cases[r]))
            score = sum(surprises(terms)[place] for place in places) - size - SEARCH_COST
            if score > -SEARCH_COST:
                spare = sum(terms[place] != 0 for place in places)
                yield from propose(
                    Regular(base, cases, start, terms), "regular", score, spare=spare, size=size
                )
            if None not in cases and score > 20:
                return
