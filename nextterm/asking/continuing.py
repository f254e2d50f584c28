"""Continues a rule by many terms."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from nextterm.core import Language, Number

Stop = Literal["time", "memory", "interrupted"]


class Continuation(Protocol):
    """A `Rule`, or its like for fractions."""

    def extend(self, count: int) -> Sequence[Number]: ...

    def describe(self, offset: int = 0) -> str: ...

    def code(self, language: Language, offset: int = 0) -> str | None: ...

    def row_lengths(self, count: int) -> list[int] | None: ...


class Continued(NamedTuple):
    terms: list[Number]
    stopped: Stop | None = None  # None if there are all, or the rule gives no more


def continued(rule: Continuation, count: int) -> Continued:
    return Continued(list(rule.extend(count)))
