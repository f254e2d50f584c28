"""Multiplicative and additive functions, up to a factor or a constant, with a(0) left aside."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from math import prod

from nextterm.classics.divisors import phi
from nextterm.classics.primitives import factor
from nextterm.core import Candidate, Effort, Language, Rule, Terms
from nextterm.rules.arithmetic.prime_powers import (
    PowerStep,
    PrimeValues,
    guess_power_step,
    guess_prime_values,
)
from nextterm.rules.arithmetic.programs import python_program
from nextterm.rules.evidence import propose, surprises
from nextterm.rules.notation import polynomial, shifted
from nextterm.transforms import Affine, Drop, Transform, lift

ORDER = 48

FEWEST_TERMS = 15
SEARCH_COST = 6.0


@cache
def _prime_powers(n: int) -> list[int]:
    return [p**e for p, e in factor(n)]


@dataclass(frozen=True)
class FromPrimePowers(Rule):
    """The first term is the value at 1. The rule stops at a prime power whose value it cannot tell."""

    terms: Terms
    is_additive: bool
    primes: PrimeValues | None
    step: PowerStep | None
    step_serves_two: bool

    def _at_power(self, p: int, e: int, a: list[int]) -> int | None:
        if e == 1:
            return self.primes.at(p) if self.primes else None
        if self.step and (p > 2 or self.step_serves_two):
            return self.step.at(p, a[p], a[p ** (e - 1)], a[p ** (e - 2)])
        return None

    def extend(self, count: int) -> list[int]:
        a = [0, *self.terms]
        for n in range(len(a), len(a) + count):
            powers = factor(n)
            if len(powers) > 1:
                a.append((sum if self.is_additive else prod)([a[p**e] for p, e in powers]))
            elif (value := self._at_power(*powers[0], a)) is not None:
                a.append(value)
            else:
                break
        return a[len(self.terms) + 1 :]

    @property
    def _exceptions(self) -> dict[int, int]:
        primes = [n for n in range(2, len(self.terms) + 1) if factor(n) == [(n, 1)]]
        return {
            p: self.terms[p - 1] for p in primes if self.primes and self.primes.at(p) != self.terms[p - 1]
        }

    def describe(self, offset: int = 0) -> str:
        clauses = [f"a({p}) = {value}" for p, value in self._exceptions.items()]
        if self.primes:
            clauses.append(self.primes.describe())
        if self.step:
            side = self.step.right_side("a(p)", "a(p^(e-1))", "a(p^(e-2))")
            clauses.append(f"a(p^e) = {side} for e > 1{'' if self.step_serves_two else ' and p > 2'}")
        text = f"a(n) is {'additive' if self.is_additive else 'multiplicative'}"
        text += f", with {', '.join(clauses)}" if clauses else ""
        return text if offset == 1 else f"f(n) = a({shifted('n', offset - 1)}): {text.replace('a(', 'f(')}"

    def code(self, language: Language, offset: int = 0) -> str | None:
        if language == "loda" or not (self.primes and self.step and self.step_serves_two):
            return None
        if len(self.primes.classes) < phi(self.primes.modulus):
            return None
        modulus, neutral, index = self.primes.modulus, int(not self.is_additive), shifted("n", 1 - offset)
        cases = [(f"p == {p}", str(value)) for p, value in self._exceptions.items()]
        cases += [
            (f"p%{modulus} == {r}", polynomial(each, "p", " ")) for r, each in self.primes.classes.items()
        ]
        higher = self.step.right_side("at_power(p, 1)", "at_power(p, e-1)", "at_power(p, e-2)")
        cases = [("e == 0", str(neutral)), ("e > 1", higher), *cases]
        fold = "sum" if self.is_additive else "prod"
        if language == "pari":
            choice = ", ".join(f"{test}, {value}" for test, value in cases)
            whole = f"my(f=factor({index})); {fold}(i=1, #f~, at_power(f[i,1], f[i,2]))"
            return f"at_power(p, e) = if({choice});\na(n) = {whole};\n"
        branches = "".join(
            f"\n    if {test}:\n        return {value.replace('^', '**')}" for test, value in cases
        )
        main = f"def a(n):\n    return {fold}(at_power(p, e) for p, e in factor({index}))"
        return python_program([factor, prod], f"def at_power(p, e):{branches}", main)


def _candidates(terms: Terms, is_additive: bool) -> list[Candidate]:
    """For terms that start with the neutral element."""
    fold = sum if is_additive else prod
    composites = [n for n in range(2, len(terms) + 1) if len(_prime_powers(n)) > 1]
    if any(terms[n - 1] != fold([terms[q - 1] for q in _prime_powers(n)]) for n in composites):
        return []
    values = {n: terms[n - 1] for n in range(2, len(terms) + 1) if len(_prime_powers(n)) == 1}
    primes, confirming = guess_prime_values({q: values[q] for q in values if factor(q)[0][1] == 1}) or (
        None,
        [],
    )
    step, serves_two = guess_power_step(values, terms[0]) or (None, False)
    rule = FromPrimePowers(terms, is_additive, primes, step, serves_two)
    # A prime power is foretold only by the pattern of its own kind.
    following = factor(len(terms) + 1)
    witnesses = composites + confirming
    if len(following) == 1:
        higher = [q for q in values if factor(q)[0][1] > 1 and (serves_two or q % 2)]
        witnesses = confirming if following[0][1] == 1 else higher
    size = SEARCH_COST + 3 * (len(primes.classes) if primes and confirming == witnesses else 0)
    score = sum(surprises(terms)[n - 1] for n in witnesses) - size
    return propose(rule, "multiplicative", score, spare=len(witnesses), size=size)


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    for dropped in (0, 1) if len(terms) >= FEWEST_TERMS else ():
        tail = terms[dropped:]
        for is_additive, affine in ((False, Affine(tail[0], 0)), (True, Affine(1, tail[0]))):
            # The value at 6 rules out nearly every sequence at once.
            if (
                tail[5] + tail[0] != tail[1] + tail[2]
                if is_additive
                else tail[5] * tail[0] != tail[1] * tail[2]
            ):
                continue
            image = affine.apply(tail)
            steps: list[tuple[Transform, Terms]] = [(affine, tail)] * (affine != Affine())
            steps += [(Drop(1), terms)] * dropped
            for found in _candidates(image, is_additive) if image else ():
                rule = found.rule
                assert rule
                for transform, original in steps:
                    rule = lift(transform, original, rule)
                yield from propose(rule, found.family, found.score, skipped=dropped, **found.evidence)
