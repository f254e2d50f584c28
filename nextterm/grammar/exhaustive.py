"""Every string once, from the shortest up."""

import heapq
from collections.abc import Iterator
from itertools import count, islice

from nextterm.grammar.walkers import Walker
from nextterm.grammar.walks import Derivation, Space, Walk


class ExhaustiveWalker(Walker):
    """Gives each string once, in order of length in characters. The order is the same for every seed."""

    def reset(self, random_state: int = 0) -> None:
        super().reset(random_state)
        self._strings = shortest_first(self.space)

    def __iter__(self) -> Iterator[Derivation]:
        return self._strings

    def sample(self, count: int) -> list[Derivation]:
        return list(islice(self._strings, count))


def shortest_first(space: Space) -> Iterator[Derivation]:
    """A best-first search over walks, each ranked by the length of the shortest string that it can become."""

    def least_length(walk: Walk) -> float:
        return len(walk.text) + space.outlook(walk.pending).length

    def successors(walk: Walk) -> Iterator[Walk]:
        if kind := space.grammar.types.get(walk.use.name):
            return (space.choose(walk, value) for value in kind.shortest_first())
        return iter(sorted((space.choose(walk, option) for option in space.options(walk)), key=least_length))

    # A walk's siblings wait behind it, so a wide Int costs nothing. Among equals the newest goes first.
    queue: list[tuple[float, int, Walk, Iterator[Walk]]] = []
    clock = count(0, -1)

    def enqueue(siblings: Iterator[Walk]) -> None:
        if walk := next(siblings, None):
            heapq.heappush(queue, (least_length(walk), next(clock), walk, siblings))

    enqueue(iter([space.begin()]))
    seen = set()
    while queue:
        _, _, walk, siblings = heapq.heappop(queue)
        enqueue(siblings)
        state = (walk.text, walk.pending, min(walk.depth, space.min_depth))
        if state not in seen:
            seen.add(state)
            if walk.pending:
                enqueue(successors(walk))
            else:
                yield walk.finished()
