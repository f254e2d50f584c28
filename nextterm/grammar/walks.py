"""Derivations, made one choice at a time from the left, with only those choices open that can end well."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from nextterm.grammar.rules import Alternative, Grammar, GrammarError, Symbol, Use

MOST_DEPTH = 100
LONGEST_NUMBER = 40


@dataclass(frozen=True)
class Derivation:
    """A string, and the choices that make it: the numbers of alternatives, and typed terminals' values."""

    text: str
    choices: tuple[float, ...]
    depth: int

    def __str__(self) -> str:
        return self.text


class Walk(NamedTuple):
    """A derivation under way. `pending` holds the symbols to come, each with its level."""

    text: str
    choices: tuple[float, ...]
    depth: int
    pending: tuple[tuple[Symbol, int], ...]

    @property
    def use(self) -> Use:
        """What the next choice is about."""
        symbol = self.pending[0][0]
        assert isinstance(symbol, Use)
        return symbol

    def finished(self) -> Derivation:
        return Derivation(self.text, self.choices, self.depth)


class Outlook(NamedTuple):
    """What can become of some symbols within the greatest depth. All but `deepest` are least values."""

    length: float
    choices: float
    deepest: int


_DEAD_END = Outlook(math.inf, math.inf, 0)


class Space:
    """A grammar's derivations within limits. After `max_choices` choices a walk takes the quickest way out."""

    def __init__(self, grammar: Grammar, min_depth: int, max_depth: int, max_choices: int) -> None:
        if not 0 <= min_depth <= max_depth <= MOST_DEPTH:
            raise GrammarError(f"the depths must satisfy 0 <= min_depth <= max_depth <= {MOST_DEPTH}")
        self.grammar, self.min_depth, self.max_depth = grammar, min_depth, max_depth
        self.max_choices = max_choices
        self._outlooks = cache(self._compute_outlooks)
        self._outlook = cache(self._compute_outlook)
        for level in range(max_depth, 0, -1):  # from the deepest up, so that no call recurses far
            for name in grammar.rules:
                self._outlooks(name, level)
        whole = self._outlook(grammar.start, 1)
        if whole.length == math.inf or whole.deepest < min_depth:
            name = grammar.start.name
            raise GrammarError(f"the rule {name!r} has no string of depth {min_depth} to {max_depth}")

    def _compute_outlooks(self, name: str, level: int) -> list[Outlook]:
        return [self.outlook(_placed(row, level)) for row in self.grammar.rules[name]]

    def _compute_outlook(self, symbol: Symbol, level: int) -> Outlook:
        if isinstance(symbol, str):
            return Outlook(len(symbol), 0, 0)
        if kind := self.grammar.types.get(symbol.name):
            return Outlook(len(str(next(kind.shortest_first()))), 1, 0)
        if level > self.max_depth:
            # A repeat that stops adds no depth, so it may do so one level further down.
            return Outlook(0, 1, 0) if () in self.grammar.rules[symbol.name] else _DEAD_END
        lengths, choices, deepest = zip(*self._alternatives(symbol.name, level))
        return Outlook(min(lengths), 1 + min(choices), max(deepest))

    def _alternatives(self, name: str, level: int) -> list[Outlook]:
        rows = self.grammar.rules[name]
        if level > self.max_depth:
            return [_DEAD_END if row else Outlook(0, 0, 0) for row in rows]
        return [
            each._replace(deepest=max(each.deepest, level)) if row and each.length < math.inf else each
            for row, each in zip(rows, self._outlooks(name, level))
        ]

    def outlook(self, pending: Iterable[tuple[Symbol, int]]) -> Outlook:
        lengths, choices, deepest = zip((0, 0, 0), *(self._outlook(*each) for each in pending))
        return Outlook(sum(lengths), sum(choices), max(deepest)) if math.inf not in lengths else _DEAD_END

    def begin(self) -> Walk:
        return Walk("", (), 0, ((self.grammar.start, 1),))

    def options(self, walk: Walk) -> list[int]:
        """The alternatives of the next rule that keep the walk within the limits."""
        outlooks = self._alternatives(walk.use.name, walk.pending[0][1])
        owed = self.min_depth
        if walk.depth >= owed or self.outlook(walk.pending[1:]).deepest >= owed:
            owed = 0
        found = [at for at, each in enumerate(outlooks) if each.length < math.inf and each.deepest >= owed]
        if len(walk.choices) >= self.max_choices:
            return [min(found, key=lambda at: outlooks[at].choices)]
        return found

    def choose(self, walk: Walk, choice: float) -> Walk:
        name, level = walk.use.name, walk.pending[0][1]
        text, depth, pending = walk.text, walk.depth, walk.pending[1:]
        if name in self.grammar.types:
            text += str(choice)
        elif row := self.grammar.rules[name][int(choice)]:
            depth, pending = max(depth, level), _placed(row, level) + pending
        while pending and isinstance(literal := pending[0][0], str):
            text, pending = text + literal, pending[1:]
        return Walk(text, (*walk.choices, choice), depth, pending)

    def replay(self, choices: Sequence[float]) -> Derivation:
        walk = self.begin()
        for choice in choices:
            walk = self.choose(walk, choice)
        return walk.finished()

    def parse(self, text: str) -> Derivation:
        """A derivation of `text` within the greatest depth, which also bounds left recursion."""

        @cache
        def ends(symbol: Symbol, level: int, start: int) -> dict[int, tuple[float, ...]]:
            if isinstance(symbol, str):
                return {start + len(symbol): ()} if text.startswith(symbol, start) else {}
            if kind := self.grammar.types.get(symbol.name):
                longest = max(LONGEST_NUMBER, len(str(kind.low)), len(str(kind.high)))
                stops = range(start + 1, min(start + longest, len(text)) + 1)
                return {end: (value,) for end in stops if (value := kind.read(text[start:end])) is not None}
            found: dict[int, tuple[float, ...]] = {}
            for number, row in enumerate(self.grammar.rules[symbol.name]):
                reached: dict[int, tuple[float, ...]] = {start: (number,)}
                if row and level > self.max_depth:
                    continue
                for part, at in _placed(row, level):
                    before, reached = reached, {}
                    for middle, choices in before.items():
                        for end, more in ends(part, at, middle).items():
                            reached.setdefault(end, choices + more)
                    if not reached:
                        break
                found = reached | found
            return found

        choices = ends(self.grammar.start, 1, 0).get(len(text))
        if choices is None:
            raise GrammarError(f"{text!r} is not a string of the grammar within depth {self.max_depth}")
        return self.replay(choices)


def _placed(row: Alternative, level: int) -> tuple[tuple[Symbol, int], ...]:
    return tuple((symbol, level + symbol.levels if isinstance(symbol, Use) else level) for symbol in row)
