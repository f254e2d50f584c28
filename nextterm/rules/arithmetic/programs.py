"""Standalone programs for rules that call the classics.

A Python program holds the very definitions that the rule was checked with, over plain versions of the
primitives. So the two cannot drift apart.
"""

import ast
import inspect
from collections.abc import Callable, Iterable
from typing import Any

from nextterm.classics import primitives
from nextterm.core import Language
from nextterm.rules.arithmetic.expressions import SPELLED_OUT, Call, Expression, pari_name
from nextterm.rules.arithmetic.functions import Function

_PLAIN = {
    "is_prime": '''def is_prime(n):
    """Miller-Rabin, which with these bases is certain below 3*10^24."""
    bases = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
    if n < 2 or any(n % p == 0 for p in bases):
        return n in bases
    twos = ((n - 1) & (1 - n)).bit_length() - 1
    odd = (n - 1) >> twos
    return all(pow(b, odd, n) == 1 or n - 1 in [pow(b, odd << i, n) for i in range(twos)] for b in bases)''',
    "nth_prime": """def nth_prime(n, found=[2]):
    k = found[-1]
    while len(found) < n:
        k += 1
        if is_prime(k):
            found.append(k)
    return found[n - 1]""",
    "count_primes": """def count_primes(n):
    count = 0
    while nth_prime(count + 1) <= n:
        count += 1
    return count""",
    "factor": """def factor(n):
    found, p = [], 2
    while n > 1:
        p, e = n if is_prime(n) else next(d for d in range(p, n) if n % d == 0), 0
        while n % p == 0:
            n, e = n // p, e + 1
        found.append((p, e))
    return found""",
    "prefixes": """def prefixes(n, base):
    return [n // base**i for i in range(n.bit_length()) if n >= base**i]""",
    "gcd": "from math import gcd",
    "isqrt": "from math import isqrt",
    "largest": "def largest(values):\n    return max(values, default=0)",
}
_MEANINGS = {
    "digit_sum": "(k, B) sums the digits in base B",
    "reverse": "(k, B) reverses the digits in base B",
    "largest_digit": "(k, B) is taken in base B",
    "smallest_digit": "(k, B) is taken in base B",
    "distinct_digits": "(k, B) counts the different digits in base B",
    "digit_count": "(k, B, d) counts the digit d in base B",
    "digit_pair_count": "(k, B, d, e) counts the digit d followed by e in base B",
    "digit_rises": "(k, B) counts the digits in base B that exceed the one before",
    "digit_falls": "(k, B) counts the digits in base B that are below the one before",
    "digit_runs": "(k, B) counts the runs of equal digits in base B",
    "digit_variation": "(k, B) sums the distances between adjacent digits in base B",
    "alternating_digit_sum": "(k, B) is taken in base B with the last digit positive",
    "digits_among": "(k, D) counts the digits of k that occur in D",
    "spelled_with": "(k, D) is the k-th positive number with only the digits of D",
    "factors_in_class": "(k, r, m) counts the prime factors that are r mod m with multiplicity",
    "kronecker": "(k, d) is the Kronecker symbol (d/k)",
    "is_power_residue": "(p, c, e) means that x^e = c has a solution mod p",
    "residual_index": "(p, c) is (p-1)/(the order of c mod p)",
    "form_represents": "(k, A, B, C) means that k = A*x^2 + B*x*y + C*y^2 with x, y >= 0",
    "sum_of_powers": "(k, j, e) means that k is a sum of j positive e-th powers",
}
_PRIMITIVE_NEEDS = {"nth_prime": ["is_prime"], "count_primes": ["nth_prime"], "factor": ["is_prime"]}


def _bare(definition: Callable[..., Any]) -> ast.FunctionDef:
    """The definition without its decorator and annotations."""
    tree = ast.parse(inspect.getsource(definition)).body[0]
    assert isinstance(tree, ast.FunctionDef)
    tree.decorator_list = []
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            node.returns = None
        elif isinstance(node, ast.arg):
            node.annotation = None
    return tree


def _collect(name: str, value: Any, found: dict[str, str]) -> None:
    """Adds the source of `value` to `found`, after that of whatever it needs."""
    module = {"_heapq": "heapq", "_operator": "operator", "_decimal": "decimal"}.get(
        value.__module__, value.__module__
    )
    if name in found:
        return
    if module == primitives.__name__:
        for needed in _PRIMITIVE_NEEDS.get(name, []):
            _collect(needed, getattr(primitives, needed), found)
        found[name] = _PLAIN[name]
    elif module.startswith("nextterm."):
        tree = _bare(value)
        nodes = list(ast.walk(tree))
        local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        local |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        for node in nodes:
            if isinstance(node, ast.Name) and node.id in value.__globals__.keys() - local - {name}:
                _collect(node.id, value.__globals__[node.id], found)
        found[name] = ast.unparse(tree)
    else:
        found[name] = f"from {module} import {name}"


def python_program(definitions: Iterable[Callable[..., Any]], *blocks: str) -> str:
    """The definitions, all that they need, and then the blocks."""
    found: dict[str, str] = {}
    for definition in definitions:
        _collect(definition.__name__, definition, found)
    imports = sorted(text for text in found.values() if text.startswith("from "))
    imports = ["import math"] * any("math." in block for block in blocks) + imports
    functions = [text for text in found.values() if not text.startswith("from ")]
    return "\n\n\n".join(filter(None, ["\n".join(imports), *functions, *blocks])) + "\n"


def _indexed_stream(function: Function) -> str:
    name = function.name
    return (
        f"def {name}_at(n, stream={name}(), found=[]):\n"
        f"    while len(found) <= n - {function.least}:\n"
        f"        found.append(next(stream))\n"
        f"    return found[n - {function.least}]"
    )


def called(expressions: Iterable[Expression]) -> list[Function]:
    parts = [part for expression in expressions for part in expression.parts()]
    return list(
        {pari_name(part.function): part.function for part in parts if isinstance(part, Call)}.values()
    )


def program(language: Language, expressions: Iterable[Expression], main: str) -> str | None:
    """`main`, after the definitions of the functions that the expressions call."""
    functions = called(expressions)
    if language == "python":
        indexed = [_indexed_stream(function) for function in functions if function.is_stream]
        return python_program([function.definition for function in functions], *indexed, main)
    if language != "pari" or any(function.pari is None for function in functions):
        return None
    lines = []
    for function in (each for each in functions if each.pari != f"{pari_name(each)}(n)"):
        parameters = list(inspect.signature(function.definition).parameters)[1:]
        header = ", ".join(["n", *parameters[: len(function.parameters)]])
        lines.append(f"{pari_name(function)}({header}) = {function.pari};")
    return "\n".join([*lines, main]) + "\n"


def glossary(expressions: Iterable[Expression]) -> str:
    """Says what the names stand for."""
    obvious = ("isprime", "issquare", "prime", "primepi", "factorial", *SPELLED_OUT)
    meanings = [
        f"{each.name} = {each.classic.label}" if each.classic else f"{each.name}{_MEANINGS[each.name]}"
        for each in called(expressions)
        if each.name not in obvious
    ]
    return f", where {', '.join(meanings)}" if meanings else ""
