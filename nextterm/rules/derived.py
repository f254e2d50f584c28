"""Rules for the terms that follow from rules for their images, stated as formulas for a(n)."""

import re
from dataclasses import dataclass

from nextterm import transforms
from nextterm.core import Language, Rule, Terms
from nextterm.rules import notation, programs
from nextterm.rules.notation import bracketed, shifted
from nextterm.rules.roots import HigherRoots
from nextterm.transforms import Chain, Interleaved, Lifted, Transform

# Each term of their image depends on the term at its own place alone.
_TERMWISE = (
    transforms.Exponents,
    transforms.Over,
    transforms.PrimeIndex,
    transforms.Rebase,
    transforms.Signs,
    transforms.Times,
    HigherRoots,
)


def _section(step: int, first: int) -> str:
    return f"a({shifted(f'{step}*n', first)}) = b(n)"


@dataclass(frozen=True)
class Derived(Lifted):
    def _statement(self, offset: int) -> str | None:
        """a in terms of its image b."""
        transform, first = self.transform, notation.initial_values(self.terms[:1], offset)
        from_one = f"a({shifted('n', offset - 1)})"
        match transform:
            case transforms.Differences(1):
                return f"a(n+1) = a(n) + b(n){first}"
            case transforms.Ratios():
                return f"a(n+1) = a(n)*b(n){first}"
            case transforms.Spaced(step, start):
                return f"{_section(step, offset + start)} and all other terms are 0"
            case transforms.Section(step, start):
                return _section(step, offset + start)
            case transforms.Signs((-1,)):
                return "a(n) = -b(n)"
            case transforms.Signs((1, -1) | (-1, 1) as signs):
                return f"a(n) = (-1)^{bracketed(shifted('n', (offset + (signs[0] < 0)) % 2))}*b(n)"
            case transforms.Signs(signs):
                pattern = "".join("+" if sign > 0 else "-" for sign in signs)
                return f"a(n) = b(n) with the repeating signs {pattern}"
            case transforms.Moebius():
                return f"{from_one} = Sum_{{d|n}} b(d)"
            case transforms.DivisorSums():
                return f"{from_one} = Sum_{{d|n}} mu(n/d)*b(d)"
            case transforms.InverseEuler():
                return f"1 + Sum_{{n>=1}} {from_one}*x^n = Product_{{k>=1}} 1/(1-x^k)^b(k)"
            case transforms.Binomial(sign):
                signs_of_summands = "(-1)^(n-k)*" * (sign > 0)
                return f"a({shifted('n', offset)}) = Sum_{{k=0..n}} {signs_of_summands}binomial(n,k)*b(k)"
            case transforms.Rebase(10, base):
                return f"a(n) = b(n) written in base {base}"
            case _ if isinstance(transform, _TERMWISE):
                return f"a(n) = {transform.inverse_code('pari', self.terms, offset)}"
        return None

    def describe(self, offset: int = 0) -> str:
        inner = self.inner.describe(self.transform.image_offset(offset))
        if isinstance(self.transform, transforms.Drop):
            return f"{inner}; {notation.initial_values(self.terms[: self.transform.count], offset)[2:]}"
        if isinstance(self.transform, HigherRoots) and isinstance(self.inner, Derived):
            root, inner_root = self.transform, self.inner.transform
            if isinstance(inner_root, HigherRoots):
                both = HigherRoots(root.exponent * inner_root.exponent)
                return Derived(both, self.terms, self.inner.inner).describe(offset)
        statement = self._statement(offset)
        return notation.composed(statement, inner) if statement else super().describe(offset)

    def _loda_expression(self, offset: int) -> str:
        place = f"({shifted('n', 1 - offset)})"
        match self.transform:
            case transforms.PrimeIndex():
                return "prime(b(n))"
            case transforms.Rebase(written, read):
                return (
                    f"sum(digit_at(b(n), {read}, i)*{written}^i for i in range(digit_length(b(n), {read})))"
                )
            case transforms.DivisorSums():
                return f"sum(mu({place}/d)*b(d) for d in range(1, {place} + 1) if {place}%d == 0)"
            case transforms.InverseEuler():
                weight = "sum(d*b(d) for d in range(1, k + 1) if k%d == 0)"
                return f"sum({weight}*(a(n-k) if k < {place} else 1) for k in range(1, {place} + 1))/{place}"
        # The others' Python is one expression, which LODA's writer reads too.
        python = self.transform.inverse_code("python", self.terms, offset) or ""
        return re.sub(r"^(from math import .*\n)?return ", "", python).replace("comb(", "binomial(")

    def code(self, language: Language, offset: int = 0) -> str | None:
        if language != "loda":
            program = super().code(language, offset)
            return program and programs.finished(language, program)
        inner = self.inner.code(language, self.transform.image_offset(offset))
        return inner and programs.loda_program(self._loda_expression(offset), offset, functions={"b": inner})

    def row_lengths(self, count: int) -> list[int] | None:
        return self.inner.row_lengths(count) if isinstance(self.transform, _TERMWISE) else None


def derive(transform: Transform, terms: Terms, inner: Rule) -> Rule:
    """The rule for `terms` that follows from `inner`, a rule for their image under `transform`."""
    if isinstance(transform, Chain):
        inner = derive(transform.second, transform.first.apply(terms) or (), inner)
        return derive(transform.first, terms, inner)
    return Derived(transform, terms, inner)


@dataclass(frozen=True)
class Sections(Interleaved):
    def describe(self, offset: int = 0) -> str:
        step = len(self.parts)
        return "; ".join(
            notation.composed(_section(step, first), part.describe(0))
            for first, part in enumerate(self.parts, offset)
        )

    def code(self, language: Language, offset: int = 0) -> str | None:
        if language != "loda":
            return super().code(language, offset)
        parts = [program for part in self.parts if (program := part.code(language, 0))]
        return programs.loda_interleaving(parts, offset) if len(parts) == len(self.parts) else None
