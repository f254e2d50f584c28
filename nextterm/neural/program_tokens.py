"""A LODA program in the one-line form as tokens, and which token may follow which.

The atoms are the operations, `$`, the comma, the minus and the digits. A spelling may add longer words: whole
instructions, their beginnings up to the comma, and their last operands.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from nextterm.loda.kernel.codes import Op
from nextterm.loda.syntax import WITHOUT_OPERANDS
from nextterm.neural.recipe import STOP

NAMES = tuple(op.name.lower() for op in Op)
ATOMS = (*NAMES, "$", ",", "-", *"0123456789")
DEEPEST = 6  # loops that a written program may have open
_ATOM, _NAME = re.compile(r"[a-z]{3}|."), re.compile(r"[a-z]{3}")

# An instruction's shape has `o` for an operation with two operands, and 1 for any digit but a leading 0.
_CELLS = [f"{marks}{number}" for marks in ("$", "$$") for number in ("0", "1", "11", "111")]
_CONSTANTS = ["0", *(sign + "1" * digits for sign in ("", "-") for digits in range(1, 13))]
_WHOLE = {
    "lpe",
    *(f"lpb{cell}" for cell in _CELLS),
    *(f"{name}{cell},{source}" for name in ("o", "lpb") for cell in _CELLS for source in _CELLS + _CONSTANTS),
}
_BEGUN = {shape[:length] for shape in _WHOLE for length in range(len(shape) + 1)}

State = tuple[int, str]  # the open loops, and the shape of the last instruction so far


@cache
def _after_atom(state: State, atom: str) -> State | None:
    loops, shape = state
    if atom in NAMES:
        loops += (atom == "lpb") - (atom == "lpe")
        may_begin = (not shape or shape in _WHOLE) and 0 <= loops <= DEEPEST
        is_bare = Op[atom.upper()] in WITHOUT_OPERANDS
        return (loops, "lpe" if is_bare else "lpb" if atom == "lpb" else "o") if may_begin else None
    shape += "1" if atom.isdigit() and (atom != "0" or shape.endswith("1")) else atom
    if shape not in _BEGUN:
        return None
    # What stood before the comma no longer matters.
    return loops, "o$0," if atom == "," else shape


def _instructions(line: str) -> list[str]:
    return line.replace(" ", "").split(";")


def _halves(instruction: str) -> list[str]:
    beginning, comma, operand = instruction.partition(",")
    return [beginning + comma, operand] if comma else [beginning]


@dataclass(frozen=True)
class Spelling:
    """With no `words`, this is the original's: a token for each atom.

    >>> spelling = Spelling(["mov$1,$0", "add$0,"])
    >>> tokens = spelling.tokens("mov $1,$0; add $0,-3")
    >>> [spelling.vocabulary[token] for token in tokens[:-1]], spelling.line(tokens)
    (['mov$1,$0', 'add$0,', '-', '3'], 'mov $1,$0; add $0,-3')
    """

    words: Sequence[str]

    @staticmethod
    def of(lines: Iterable[str], wholes: int, halves: int) -> Spelling:
        """With the commonest instructions as words, and the commonest halves of the others."""
        counts, rest = Counter(each for line in lines for each in _instructions(line)), Counter[str]()
        for instruction, count in counts.most_common()[wholes:]:
            rest.update(dict.fromkeys(_halves(instruction), count))
        words = dict.fromkeys(word for word, _ in counts.most_common(wholes) + rest.most_common(halves))
        return Spelling([word for word in words if word not in ATOMS])

    @cached_property
    def vocabulary(self) -> list[str]:
        return [*[""] * (STOP + 1), *ATOMS, *self.words]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.vocabulary)}

    def tokens(self, line: str) -> list[int]:
        numbers, words = self._numbers, list[str]()
        for instruction in _instructions(line):
            for piece in [instruction] if instruction in numbers else _halves(instruction):
                words += [piece] if piece in numbers else _ATOM.findall(piece)
        return [*(numbers[word] for word in words), STOP]

    def line(self, tokens: Sequence[int]) -> str:
        text = "".join([self.vocabulary[token] for token in tokens])
        return _NAME.sub(r"; \g<0> ", text)[2:].replace(" ;", ";").rstrip()

    @cached_property
    def automaton(self) -> np.ndarray:
        """The state after each state and token, or -1 if no program goes on so. The first state is 0."""
        spelt = [_ATOM.findall(word) for word in self.vocabulary]
        states, numbers, table = [(0, "")], {(0, ""): 0}, []
        for state in states:
            table.append(following := [-1] * len(spelt))
            following[STOP] = 0 if state[0] == 0 and state[1] in _WHOLE else -1
            for token in range(STOP + 1, len(spelt)):
                after: State | None = state
                for atom in spelt[token]:
                    if not (after := after and _after_atom(after, atom)):
                        break
                if after:
                    if after not in numbers:
                        numbers[after] = len(states)
                        states.append(after)
                    following[token] = numbers[after]
        return np.array(table, np.int16)
