"""Training, validation and test lines, and other orders in which to write a product."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence

from nextterm.core import InputError
from nextterm.neural.polynomial_encoding import VARIABLE, Pair, abstracted

TEST_LINES = 20_000
FEWEST_LINES = 100

_BRACKET = re.compile(r"\(([^()]*)\)")
_TERM = re.compile(r"-?[^+-]+")
_FACTOR = rf"\([^()]*\)|-?(?:\d+\*)?{VARIABLE}"
_PRODUCT = re.compile(rf"({_FACTOR})\*({_FACTOR})")
_PLAIN_TERM = rf"(?:\d+|(?:\d+\*)?{VARIABLE})"
_TWO_TERMS = re.compile(rf"\((-?{_PLAIN_TERM})([+-]{_PLAIN_TERM})\)")


def pattern(factored: str) -> str:
    """The coefficients of a line, whatever its variable and the order of its factors and terms."""
    parts = _BRACKET.split(abstracted(factored))
    brackets = sorted(" ".join(sorted(_TERM.findall(inside))) for inside in parts[1::2])
    return "|".join([*brackets, "".join(parts[::2]).replace("*", "")])


def split(pairs: Sequence[Pair], extra: Sequence[Pair] = ()) -> dict[str, list[Pair]]:
    """`random` is cut at random. No pattern of `unseen` or `validation` is in `train`, which `extra` joins.

    Those two take the rarest patterns. A common one such as x**2 would fill them with copies of one line.
    """
    if len(pairs) < FEWEST_LINES:
        raise InputError(f"{len(pairs)} lines are too few to split; give at least {FEWEST_LINES}")
    shuffled, size = random.Random(0).sample(pairs, len(pairs)), min(TEST_LINES, len(pairs) // 10)
    groups = defaultdict(list)
    for pair in shuffled[size:]:
        groups[pattern(pair[0])].append(pair)
    parts = {"random": shuffled[:size], "unseen": [], "validation": [], "train": []}
    held_out = set()
    for key, group in sorted(groups.items(), key=lambda item: len(item[1])):
        name = "unseen" if len(parts["unseen"]) < size else "validation"
        if len(parts["validation"]) >= size // 4:
            name = "train"
        else:
            held_out.add(key)
        parts[name] += group
    if not parts["train"]:
        raise InputError("the lines have too few different patterns of coefficients to hold some out")
    parts["train"] += [pair for pair in extra if pattern(pair[0]) not in held_out]
    return parts


def reordered(factored: str, chance: random.Random) -> str:
    """An abstracted line whose two factors, and the two terms of each bracket, may have changed places."""

    def swap_terms(bracket: re.Match[str]) -> str:
        swapped = f"({bracket[2].lstrip('+')}+{bracket[1]})".replace("+-", "-")
        return swapped if chance.random() < 0.3 else bracket[0]

    if (product := _PRODUCT.fullmatch(factored)) and chance.random() < 0.7:
        factored = f"{product[2]}*{product[1]}"
    return _TWO_TERMS.sub(swap_terms, factored)
