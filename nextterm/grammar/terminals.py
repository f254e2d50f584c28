"""Typed terminals: numbers from a range. A learning walker sees each range as a few bins."""

import math
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from nextterm.core import InputError

MOST_BINS = 16


@dataclass(frozen=True)
class Int:
    """A whole number from `low` to `high`, both included."""

    low: int
    high: int
    pattern: ClassVar[re.Pattern[str]] = re.compile(r"0|-?[1-9][0-9]*")

    def __post_init__(self) -> None:
        if not (isinstance(self.low, int) and isinstance(self.high, int) and self.low <= self.high):
            raise InputError(f"{self} needs two whole numbers, the lower first")

    @property
    def bins(self) -> int:
        return min(self.high - self.low + 1, MOST_BINS)

    def draw(self, chance: random.Random, part: int | None = None) -> int:
        """A value from one bin, or else from the whole range."""
        if part is None:
            return chance.randint(self.low, self.high)
        width = self.high - self.low + 1
        return chance.randrange(*(self.low - (-edge * width // self.bins) for edge in (part, part + 1)))

    def bin_of(self, value: float) -> int:
        return (int(value) - self.low) * self.bins // (self.high - self.low + 1)

    def read(self, text: str) -> int | None:
        return int(text) if self.pattern.fullmatch(text) and self.low <= int(text) <= self.high else None

    def shortest_first(self) -> Iterator[int]:
        for length in range(1, max(len(str(self.low)), len(str(self.high))) + 1):
            least = 10 ** (length - 1)
            yield from range(max(self.low, least if length > 1 else 0), min(self.high + 1, 10 * least))
            if length > 1:
                yield from range(min(self.high, -least // 10), max(self.low - 1, -least), -1)


@dataclass(frozen=True)
class Float:
    """A real number from `low` to `high`. The exhaustive walker visits `steps` evenly spaced values."""

    low: float
    high: float
    log: bool = False
    steps: int = 5
    bins: ClassVar[int] = MOST_BINS // 2
    pattern: ClassVar[re.Pattern[str]] = re.compile(r"-?[0-9]+(\.[0-9]+)?(e[-+]?[0-9]+)?")

    def __post_init__(self) -> None:
        if not (self.low <= self.high and math.isfinite(self.high - self.low)):
            raise InputError(f"{self} needs two finite numbers, the lower first")
        if self.log and self.low <= 0:
            raise InputError(f"{self} is on a log scale, so it must be above zero")
        if self.steps < 2:
            raise InputError(f"{self} needs at least 2 steps")

    def _at(self, share: float) -> float:
        low, high = self.low, self.high
        value = low ** (1 - share) * high**share if self.log else low + share * (high - low)
        # Four digits of the range keep strings short, and two strings then differ in earnest.
        scale = min(high - low, value if self.log else math.inf) or 1.0
        return float(min(max(round(value, 4 - math.ceil(math.log10(scale))) + 0.0, self.low), self.high))

    def draw(self, chance: random.Random, part: int | None = None) -> float:
        return self._at(chance.random() if part is None else (part + chance.random()) / self.bins)

    def bin_of(self, value: float) -> int:
        low, high, value = (math.log(each) if self.log else each for each in (self.low, self.high, value))
        return min(int((value - low) / (high - low or 1) * self.bins), self.bins - 1)

    def read(self, text: str) -> float | None:
        return float(text) if self.pattern.fullmatch(text) and self.low <= float(text) <= self.high else None

    def shortest_first(self) -> Iterator[float]:
        values = {self._at(step / (self.steps - 1)) for step in range(self.steps)}
        return iter(sorted(values, key=lambda value: (len(str(value)), value)))


Typed = Int | Float
