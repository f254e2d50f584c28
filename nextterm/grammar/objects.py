"""Builds the object that a string describes, from allowed names alone. Nothing is passed to `eval`."""

import ast
import operator
from collections.abc import Callable, Mapping
from typing import Any

from nextterm.grammar.rules import GrammarError
from nextterm.grammar.walks import Derivation

MOST_POWER_BITS = 1_000_000


def _power(base: Any, exponent: Any) -> Any:
    whole = isinstance(base, int) and isinstance(exponent, int)
    if whole and (abs(base).bit_length() - 1) * exponent > MOST_POWER_BITS:
        raise OverflowError(f"a power of more than {MOST_POWER_BITS:,} bits")
    return base**exponent


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: _power,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def build(derivation: Derivation | str, names: Mapping[str, Any] | None = None) -> Any:
    """Reads calls, names, literals, lists, tuples, dicts and arithmetic, in Python's syntax.

    >>> build("largest([2, -3, 2*x], key=size)", {"largest": max, "size": abs, "x": 1})
    -3
    """
    allowed, text = names or {}, str(derivation).strip()

    def value(node: ast.expr | None) -> Any:
        match node:
            case ast.Constant(constant):
                return constant
            case ast.Name() | ast.Attribute():
                # A dotted name is one key of the table; no attribute is ever looked up.
                if (name := ast.unparse(node)) not in allowed:
                    raise GrammarError(f"the name {name!r} is not in the table of allowed names")
                return allowed[name]
            case ast.Call(function, arguments, keywords) if all(keyword.arg for keyword in keywords):
                options = {str(keyword.arg): value(keyword.value) for keyword in keywords}
                return value(function)(*map(value, arguments), **options)
            case ast.List(items):
                return list(map(value, items))
            case ast.Tuple(items):
                return tuple(map(value, items))
            case ast.Dict(keys, values):
                return dict(zip(map(value, keys), map(value, values)))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(operand))
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](value(left), value(right))
        raise GrammarError(f"{text!r} holds more than calls, names, literals and arithmetic")

    try:
        tree = ast.parse(text, mode="eval")
    except SyntaxError, ValueError, RecursionError:
        raise GrammarError(f"{text!r} is not an expression in Python's syntax") from None
    return value(tree.body)
