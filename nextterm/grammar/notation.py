"""Reads GrammarOpt's notation: `name = other "literal" / alternative`, with groups, `?`, `*` and `+`."""

import ast
from collections.abc import Mapping
from functools import cache
from itertools import count
from typing import Any

from nextterm.grammar.rules import Alternative, Grammar, GrammarError, Symbol, Use
from nextterm.grammar.terminals import Typed

_NOTATION = r"""
    start: rule*
    rule: DEFINED "=" choice
    choice: row ("/" row)*
    row: item+
    item: (NAME | LITERAL | "(" choice ")") REPEAT?
    DEFINED.2: /[^\W\d]\w*(?=\s*=)/
    NAME: /[^\W\d]\w*/
    LITERAL: /"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'/
    REPEAT: "?" | "*" | "+"
    %ignore /[\s\ufeff]+|#[^\n]*/
"""


@cache
def _parser() -> Any:
    import lark

    return lark.Lark(_NOTATION, parser="lalr", lexer="basic")


class _Flattener:
    """Turns groups and repeats into rules of their own."""

    def __init__(self, types: Mapping[str, Typed]) -> None:
        self.types = types
        self.rules: dict[str, tuple[Alternative, ...]] = {}
        self.slots, self._numbers = count(), count()

    def use(self, name: str, levels: int) -> Use:
        return Use(name, next(self.slots), levels)

    def alternatives(self, owner: str, choice: Any) -> tuple[Alternative, ...]:
        return tuple(
            tuple(symbol for item in row.children for symbol in self._item(owner, *item.children))
            for row in choice.children
        )

    def _item(self, owner: str, part: Any, repeat: str | None = None) -> Alternative:
        once = self._part(owner, part)
        if repeat is None:
            return once
        name = f"{owner}:{next(self._numbers)}"
        self.rules[name] = ((), once if repeat == "?" else (*once, self.use(name, 1)))
        return (*once, self.use(name, 1)) if repeat == "+" else (self.use(name, 0),)

    def _part(self, owner: str, part: Any) -> tuple[Symbol, ...]:
        if not isinstance(part, str):
            rows = self.alternatives(owner, part)
            if len(rows) == 1:
                return rows[0]
            name = f"{owner}:{next(self._numbers)}"
            self.rules[name] = rows
            return (self.use(name, 0),)
        if part[0] not in "\"'":
            return (self.use(str(part), int(part not in self.types)),)
        try:
            return (ast.literal_eval(part),)
        except SyntaxError, ValueError:
            raise GrammarError(f"the rule {owner!r} has a bad escape in {part}") from None


def build_grammar(text: str, types: Mapping[str, Typed] | None = None, start: str | None = None) -> Grammar:
    """Strings derive from the rule `start`, by default the first. `types` names the typed terminals."""
    from lark import UnexpectedInput

    types = dict(types or {})
    for name, kind in types.items():
        if not isinstance(kind, Typed):
            raise GrammarError(f"the type {name!r} must be an Int or a Float, not {kind!r}")
    try:
        definitions = [rule.children for rule in _parser().parse(text).children]
    except UnexpectedInput as error:
        line = text.split("\n")[error.line - 1].strip()
        raise GrammarError(f"line {error.line} of the grammar cannot be read: {line}") from None
    if not definitions:
        raise GrammarError("the grammar has no rules")
    flat = _Flattener(types)
    for name, choice in definitions:
        if name in flat.rules or name in types:
            raise GrammarError(f"the rule {str(name)!r} is defined twice")
        flat.rules[str(name)] = flat.alternatives(str(name), choice)
    start = start or str(definitions[0][0])
    if start not in flat.rules:
        raise GrammarError(f"the rule {start!r} is not defined")
    return Grammar(flat.use(start, 1), flat.rules, types, next(flat.slots))
