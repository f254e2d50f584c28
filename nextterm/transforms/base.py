"""What every transform offers. In all texts, a is the original sequence and b is its image."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile
from textwrap import indent
from typing import cast

from nextterm.core import Language, Terms
from nextterm.long_integers import with_any_digits
from nextterm.streams import Extensible, in_steps, stream_of

# Division and base conversion are quadratic in the size of a term, so they are refused beyond this.
MAX_BITS = 40_000


class Transform(ABC):
    """A map from a sequence a to its image b, such that more terms of b give more terms of a."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        with_any_digits(cls, "describe", "inverse_code", "inverse_program")

    @abstractmethod
    def apply(self, terms: Terms) -> Terms | None:
        """The image, or None where the transform does not apply or would cost too much."""

    @abstractmethod
    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        """What follows `terms` if `continuation` follows their image, as far as that is determined."""

    @abstractmethod
    def describe(self, offset: int = 0) -> str:
        """b in terms of a, where the first terms are a(offset) and b(image_offset(offset))."""

    def restoring(self, terms: Terms, image: Extensible[int], count: int) -> Iterator[int]:
        """At most `count` terms after `terms`, one at a time, given a rule for their image."""
        return in_steps(lambda asked: self.restore(terms, image.extend(self.needed(asked)))[:asked], count)

    def needed(self, count: int) -> int:
        """How many more terms of the image to ask for, so as to restore `count` terms."""
        return count

    def image_offset(self, offset: int) -> int:
        return offset

    def inverse_code(self, language: Language, terms: Terms, offset: int) -> str | None:
        """The body of a(n) in terms of b: statements in Python, an expression in PARI."""
        return None

    def inverse_program(self, language: Language, terms: Terms, offset: int) -> str | None:
        """The definition of a(n). Any other name that it defines begins with `b_`."""
        body = self.inverse_code(language, terms, offset)
        return body and definition(language, body)


class Stepwise(Transform):
    """A transform that restores each term as soon as its image is known."""

    @abstractmethod
    def restored(self, terms: Terms, continuation: Iterable[int]) -> Iterable[int]:
        """As `restore`, but lazily."""

    def restore(self, terms: Terms, continuation: Sequence[int]) -> list[int]:
        return list(self.restored(terms, continuation))

    def restoring(self, terms: Terms, image: Extensible[int], count: int) -> Iterator[int]:
        return islice(self.restored(terms, stream_of(image, self.needed(count))), count)


def shifted(shift: int, variable: str = "n") -> str:
    """
    >>> shifted(0), shifted(-2), shifted(1, "k")
    ('n', 'n-2', 'k+1')
    """
    return f"{variable}{shift:+d}" if shift else variable


def bracketed(text: str) -> str:
    return text if text.isalnum() else f"({text})"


def expression_in(language: Language, python: str, pari: str, imports: str = "") -> str | None:
    """The body of a function that returns one expression. `imports` are names from Python's math module."""
    header = f"from math import {imports}\n" if imports else ""
    return {"python": f"{header}return {python}", "pari": pari}.get(language)


def definition(language: Language, body: str, **lists: Sequence[int]) -> str:
    """a(n), with lists that keep their contents from one call to the next."""
    if language == "python":
        kept = "".join(f"{name} = {list(first)}\n" for name, first in lists.items())
        return f"{kept}{'\n\n' * bool(kept)}def a(n):\n{indent(body, '    ')}"
    kept = "".join(f"{name} = List({list(first)});\n" for name, first in lists.items())
    return f"{kept}a(n) = {body};"


def cumulative(
    language: Language, first: Sequence[int], offset: int, python: str, pari: str, **lists: Sequence[int]
) -> str | None:
    """a(n) by a step that appends term m, counted from 1, to `b_found`. So many terms cost as much as the last."""
    place = shifted(1 - offset)
    body = {
        "python": f"for m in range(len(b_found) + 1, {shifted(2 - offset)}):\n{indent(python, '    ')}\n"
        f"return b_found[{shifted(-offset)}]",
        "pari": f"for(m = #b_found + 1, {place}, {pari}); b_found[{place}]",
    }.get(language)
    return body and definition(language, body, b_found=first, **lists)


def while_known(values: Iterable[int | None]) -> Iterator[int]:
    return cast(Iterator[int], takewhile(lambda value: value is not None, values))


def until_none(values: Iterable[int | None]) -> list[int]:
    return list(while_known(values))


def all_or_none(values: Iterable[int | None], count: int) -> Terms | None:
    found = until_none(values)
    return tuple(found) if len(found) == count else None


def exact_quotient(dividend: int, divisor: int) -> int | None:
    if divisor == 0 or min(dividend.bit_length(), divisor.bit_length()) > MAX_BITS:
        return None
    quotient, remainder = divmod(dividend, divisor)
    return None if remainder else quotient
