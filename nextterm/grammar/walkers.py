"""What every walker does, and the one that chooses at random."""

import random
from abc import ABC, abstractmethod
from collections.abc import Sequence

from nextterm.grammar.rules import Grammar
from nextterm.grammar.walks import Derivation, Space


class Walker(ABC):
    """Gives strings whose derivations are `min_depth` to `max_depth` rules deep."""

    batch_size = 1  # how many new strings `optimize` scores between two calls of `learn`

    def __init__(
        self,
        grammar: Grammar,
        min_depth: int = 1,
        max_depth: int = 10,
        random_state: int = 0,
        max_choices: int = 500,
    ) -> None:
        self.grammar = grammar
        self.space = Space(grammar, min_depth, max_depth, max_choices)
        self.reset(random_state)

    def reset(self, random_state: int = 0) -> None:
        """Starts again as if it were new."""
        self.chance = random.Random(random_state)

    @abstractmethod
    def sample(self, count: int) -> list[Derivation]:
        """`count` derivations, which may repeat; fewer only if the walker has run out."""

    def walk(self) -> Derivation | None:
        return next(iter(self.sample(1)), None)

    def learn(self, derivations: Sequence[Derivation], scores: Sequence[float]) -> None:  # noqa: B027
        """Takes note of scores, of which higher is better. Only some walkers use them."""

    def parse(self, text: str) -> Derivation:
        return self.space.parse(text)


class RandomWalker(Walker):
    """Takes each open alternative, and each value of a typed terminal, with the same chance."""

    def sample(self, count: int) -> list[Derivation]:
        return [self._derive() for _ in range(count)]

    def _derive(self) -> Derivation:
        walk = self.space.begin()
        while walk.pending:
            kind = self.grammar.types.get(walk.use.name)
            choice = kind.draw(self.chance) if kind else self.chance.choice(self.space.options(walk))
            walk = self.space.choose(walk, choice)
        return walk.finished()
