"""Random products of two linear factors and their expansions, as SymPy prints them without spaces."""

import functools
import random

LETTERS = "achijknostxyz" + "sin"
FUNCTIONS = ("sin", "cos", "tan")
SLOPES = [a for a in range(-9, 9) if a]
CONSTANTS = [b for b in range(-32, 32) if b]

Factor = tuple[int, int]  # a and b of a*v+b


def _times(coefficient: int, rest: str) -> str:
    return {1: "", -1: "-"}.get(coefficient, f"{coefficient}*") + rest


def _sum(powers: list[tuple[int, str]], constant: int) -> str:
    terms = [_times(coefficient, power) for coefficient, power in powers if coefficient]
    if constant:
        # SymPy writes 7-2*t, but -2*t**2+t+7.
        leads = constant > 0 and len(terms) == 1 and terms[0].startswith("-")
        terms.insert(0 if leads else len(terms), str(constant))
    return "+".join(terms).replace("+-", "-")


@functools.cache
def _bracket(factor: Factor, v: str) -> tuple[tuple[int, ...], str]:
    """The factor's place in SymPy's order, and its text."""
    a, b = factor
    return (0, b, a) if a < 0 < b else (1, a, b), f"({_sum([(a, v)], b)})"


def factored(first: Factor, second: Factor, v: str) -> str:
    (a, b), (c, d) = first, second
    if b and d:
        (_, left), (_, right) = sorted([_bracket(first, v), _bracket(second, v)])
        return f"{left}**2" if first == second else f"{left}*{right}"
    if b or d:
        slope, (_, bracket) = (c, _bracket(first, v)) if b else (a, _bracket(second, v))
        return _times(slope, f"{bracket}*{v}" if v.startswith(FUNCTIONS) else f"{v}*{bracket}")
    return _times(a * c, f"{v}**2")


def expanded(first: Factor, second: Factor, v: str) -> str:
    (a, b), (c, d) = first, second
    return _sum([(a * c, f"{v}**2"), (a * d + b * c, v)], b * d)


def draw(chance: random.Random) -> tuple[Factor, Factor, str]:
    def factor() -> Factor:
        a = 1 if chance.random() < 0.2 else chance.choice(SLOPES)
        return a, 0 if chance.random() < 0.2 else chance.choice(CONSTANTS)

    letter = chance.choice(LETTERS)
    return factor(), factor(), f"{chance.choice(FUNCTIONS)}({letter})" if chance.random() < 0.03 else letter


def generate(lines: int, seed: int = 0) -> list[tuple[str, str]]:
    chance = random.Random(seed)
    return [(factored(*drawn), expanded(*drawn)) for drawn in (draw(chance) for _ in range(lines))]


def generate_rare_forms(lines: int) -> list[tuple[str, str]]:
    """Squares and lines like 3*(sin(x)+2)*sin(x), in turn. A million lines hold too few to learn them from."""
    chance = random.Random(1)
    drawn: list[tuple[Factor, Factor, str]] = []
    while len(drawn) < lines:
        factor = chance.choice(SLOPES), chance.choice(CONSTANTS)
        drawn += [(factor, factor, "x"), (factor, (chance.choice(SLOPES), 0), "sin(x)")]
    return [(factored(*each), expanded(*each)) for each in drawn]
