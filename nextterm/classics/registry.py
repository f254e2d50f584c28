"""What a classic is, and the decorator that makes one of a function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from nextterm.classics.primitives import OutOfReach
from nextterm.long_integers import any_digits

UNLIMITED = 1 << 4096


@dataclass(eq=False)
class Classic:
    """A named sequence. `definition` maps n to a(n), or takes nothing and yields the terms in order."""

    number: int
    offset: int
    definition: Callable[..., Any]
    reach: int  # the last index that is computed at a bearable cost
    pari: str | None  # a(n) as an expression in n
    _known: list[int] = field(default_factory=list, repr=False)
    _stream: Iterator[int] | None = field(default=None, repr=False)

    @property
    def name(self) -> str:
        return self.definition.__name__

    @property
    def label(self) -> str:
        return f"A{self.number:06d}"

    @property
    def is_stream(self) -> bool:
        return self.definition.__code__.co_argcount == 0

    @any_digits
    def term(self, n: int) -> int:
        """a(n) at the OEIS's own index. Raises OutOfReach before the offset and past the reach."""
        if not self.offset <= n <= self.reach:
            raise OutOfReach(f"{self.label} is not computed at that index")
        if not self.is_stream:
            return int(self.definition(n))
        missing = n - self.offset + 1 - len(self._known)
        if missing > 0:
            # The stream is put back only after it has yielded, since an interrupt ends a generator.
            stream, self._stream = self._stream or islice(self.definition(), len(self._known), None), None
            self._known.extend(islice(stream, missing))
            self._stream = stream
        return self._known[n - self.offset]

    def terms(self, count: int) -> list[int]:
        """The first `count` terms, or all that are in reach."""
        return [self.term(n) for n in range(self.offset, min(self.offset + count, self.reach + 1))]


CLASSICS: dict[int, Classic] = {}


def classic[Definition: Callable[..., Any]](
    number: int, offset: int, pari: str | None = None, reach: int = UNLIMITED
) -> Callable[[Definition], Definition]:
    def register(definition: Definition) -> Definition:
        CLASSICS[number] = Classic(number, offset, definition, reach, pari)
        return definition

    return register
