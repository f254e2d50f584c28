"""How the polynomial model reads and writes. Everything here re-spells text; none of it does arithmetic."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

from nextterm.neural.recipe import STOP

Pair = tuple[str, str]  # factored and expanded

VARIABLE = "@"
UNKNOWN = 2
_RESERVED = ["?"] * 3  # padding, stop and unknown

_NAME = re.compile(r"[A-Za-z]+(?:\([A-Za-z]+\))?")
_SOURCE_PIECE = re.compile(r"(?:\*\*|\*?\(?[+-]?)(?:(?:\d\d?\*)?@(?:\*\*\d)?|\d\d?)\)?|.")
_TERM = re.compile(r"(?=.)([+-]?)(\d*)([^+-]*)")
_COEFFICIENT = re.compile(r"[+-]|\d+\*?")


def variable(text: str) -> str:
    """The first letter, or function of a letter."""
    name = _NAME.search(text)
    return name[0] if name else ""


def abstracted(text: str) -> str:
    """
    >>> abstracted("3*(sin(n)+2)*sin(n)"), abstracted("(n+1)*(sin(n)+2)")
    ('3*(@+2)*@', '(@+1)*(sin(n)+2)')
    """
    first = variable(text)
    return _NAME.sub(lambda name: VARIABLE if name[0] == first else name[0], text)


def source_pieces(factored: str) -> list[str]:
    """A piece for each term, with its sign and its bracket.

    >>> source_pieces("(7-2*@)*(3*@+5)")
    ['(7', '-2*@)', '*(3*@', '+5)']
    """
    return _SOURCE_PIECE.findall(factored)


def target_pieces(expanded: str) -> list[str]:
    """Each term with only its last digit, then its higher digits, in the order in which carries run.

    The square's coefficient is one small product, and stays whole.

    >>> target_pieces("-12*@**2+114*@+5")
    ['-12*@**2', '+4*@', '11', '+5', '']
    """
    pieces = []
    for sign, digits, rest in _TERM.findall(expanded):
        kept = 2 if "**" in rest else 1
        higher = digits[:-kept]
        pieces.append((sign or "+") + digits[-kept:] + rest)
        pieces += [higher[max(end - 2, 0) : end] for end in range(len(higher), 0, -2)] or [""] * (2 - kept)
    return pieces


def joined(pieces: Iterable[str]) -> str:
    """Undoes `target_pieces`."""
    terms: list[str] = []
    for piece in pieces:
        if terms and piece.isdigit():
            terms[-1] = terms[-1][0] + piece + terms[-1][1:]
        elif piece:
            terms.append(piece)
    return "".join(terms).removeprefix("+")


def _form(pieces: list[str]) -> str:
    return _COEFFICIENT.sub("", " ".join(pieces))


@dataclass(frozen=True)
class PolynomialEncoding:
    """What the training lines held. It is stored with the weights."""

    kind: ClassVar[str] = "polynomial"

    symbols: str
    longest: int  # in characters
    forms: list[str]  # lines without their coefficients
    sources: list[str]
    targets: list[str]

    @staticmethod
    def of(written: Sequence[Pair], learnt: Sequence[Pair]) -> PolynomialEncoding:
        """`learnt` holds the lines of `written` as the model will see them: abstracted, and perhaps reordered."""
        lefts, rights = map(set, zip(*learnt))
        sources = list(map(source_pieces, lefts))
        return PolynomialEncoding(
            symbols="".join(sorted(set("".join(left for left, _ in written)))),
            longest=max(len(side) for pair in written for side in pair),
            forms=sorted(set(map(_form, sources))),
            sources=_RESERVED + sorted({piece for pieces in sources for piece in pieces}),
            targets=_RESERVED + sorted({piece for right in rights for piece in target_pieces(right)}),
        )

    def limits(self) -> dict[str, int]:
        """The Transformer's. A character makes at most two pieces, and the stop token follows them."""
        return {
            "source_tokens": len(self.sources),
            "target_tokens": len(self.targets),
            "longest": 2 * self.longest + 1,
        }

    @cached_property
    def _tokens(self) -> list[dict[str, int]]:
        return [{piece: token for token, piece in enumerate(side)} for side in (self.sources, self.targets)]

    def source(self, factored: str) -> list[int]:
        return [self._tokens[0].get(piece, UNKNOWN) for piece in source_pieces(abstracted(factored))]

    def target(self, expanded: str) -> list[int]:
        return [*(self._tokens[1].get(piece, UNKNOWN) for piece in target_pieces(abstracted(expanded))), STOP]

    def pairs(self, lines: Iterable[Pair]) -> list[tuple[list[int], list[int]]]:
        source, target = functools.cache(self.source), functools.cache(self.target)
        return [(source(left), target(right)) for left, right in lines]

    def expansion(self, factored: str, target: Sequence[int]) -> str:
        """The text of the tokens that the model wrote for `factored`."""
        text = joined(self.targets[token] for token in target if token != STOP)
        return text.replace(VARIABLE, variable(factored) or "?") or "?"

    def refusal(self, factored: str) -> str | None:
        """Why the model cannot read the line, if it cannot."""
        if unknown := [symbol for symbol in factored if symbol not in self.symbols]:
            return f"unknown symbol {unknown[0]!r}"
        if len(factored) > self.longest:
            return f"has {len(factored)} characters, and the model reads at most {self.longest}"
        return None

    def novelty(self, factored: str) -> str | None:
        """What the line has that no training line had, if anything."""
        pieces = source_pieces(abstracted(factored))
        if _form(pieces) not in self.forms:
            return "a line of this form"
        new = [piece for piece in pieces if piece not in self._tokens[0]]
        return f"the term {new[0].strip('*()').replace(VARIABLE, variable(factored))}" if new else None
