"""A grammar in plain form: every rule is a list of alternatives, and each of those a row of symbols."""

from dataclasses import dataclass
from typing import NamedTuple

from nextterm.core import InputError
from nextterm.grammar.terminals import Typed


class GrammarError(InputError):
    """A grammar cannot be used, or a string is not in it."""


class Use(NamedTuple):
    """One mention of a rule or a typed terminal. `slot` numbers the mentions in a grammar."""

    name: str
    slot: int
    levels: int  # what it adds to the depth: 1 for a named rule and for each repeat, else 0


Symbol = str | Use
Alternative = tuple[Symbol, ...]


@dataclass(frozen=True, eq=False)
class Grammar:
    """Groups and repeats are rules of their own here, named `<rule>:<number>`."""

    start: Use
    rules: dict[str, tuple[Alternative, ...]]
    types: dict[str, Typed]
    slots: int

    def __post_init__(self) -> None:
        for name in self.rules:
            for used in self._used_by(name):
                if used not in self.rules and used not in self.types:
                    raise GrammarError(f"the rule {used!r} is not defined; {_written(name)!r} uses it")
        if endless := self._endless():
            # The rule to mend is one on the loop, not one that merely leads to it.
            name, seen = endless[0], set()
            while name not in seen:
                seen.add(name)
                name = next(used for used in self._used_by(name) if used in endless)
            raise GrammarError(f"the rule {_written(name)!r} can never end: give it a way out")

    def _used_by(self, name: str) -> list[str]:
        return [symbol.name for row in self.rules[name] for symbol in row if isinstance(symbol, Use)]

    def _endless(self) -> list[str]:
        ending = set(self.types)
        while found := {
            name
            for name in self.rules.keys() - ending
            for row in self.rules[name]
            if all(isinstance(symbol, str) or symbol.name in ending for symbol in row)
        }:
            ending |= found
        return [name for name in self.rules if name not in ending]


def _written(name: str) -> str:
    return name.partition(":")[0]
