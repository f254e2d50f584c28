"""A long input is guessed from its first part, and checked on the rest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from nextterm.core import Candidate, Language, Rule, Terms
from nextterm.rules.evidence import information
from nextterm.streams import stream_of

PART = 400  # terms that a family sees
PART_BITS = 2_000_000  # and their total size, once there are FEWEST_IN_PART of them
FEWEST_IN_PART = 12
BITS_A_CHECKED_TERM = 0.25  # at least, however dull the terms
MOST_WASTED = 300_000  # terms computed by rules that then failed


@dataclass(frozen=True)
class Checked(Rule):
    """A rule that was found on the first part of the terms, and holds for the `checked` terms after it."""

    rule: Rule
    checked: int

    def extend(self, count: int) -> list[int]:
        return self.rule.extend(self.checked + count)[self.checked :]

    def stream(self, count: int) -> Iterator[int]:
        return islice(stream_of(self.rule, self.checked + count), self.checked, None)

    def describe(self, offset: int = 0) -> str:
        return self.rule.describe(offset)

    def code(self, language: Language, offset: int = 0) -> str | None:
        return self.rule.code(language, offset)

    def row_lengths(self, count: int) -> list[int] | None:
        return self.rule.row_lengths(count)


def _part_length(terms: Terms) -> int:
    total = 0
    for length, term in enumerate(terms[:PART]):
        total += term.bit_length()
        if total > PART_BITS and length >= FEWEST_IN_PART:
            return length
    return min(len(terms), PART)


class Split:
    """The `part` of the terms to guess from, the `rest`, and a `tail` as long as the part."""

    def __init__(self, terms: Terms) -> None:
        length = _part_length(terms)
        self.part, self.rest, self.tail = terms[:length], terms[length:], terms[-length:]
        self.wasted = 0

    def check(self, candidate: Candidate) -> Candidate | None:
        """The candidate for the term after the rest, if its rule gives all of the rest."""
        rest = self.rest
        # One late misfit would otherwise have every family compute the same terms up to it.
        if candidate.rule is None or candidate.value != rest[0] or self.wasted > MOST_WASTED:
            return None
        count, further = 0, [candidate.value]
        while count <= len(rest):
            # In growing steps, so that a false rule is dropped before its terms grow huge.
            count = min(8 * count + 8, len(rest) + 1)
            further = candidate.rule.extend(count)
            if len(further) < count or tuple(further[: len(rest)]) != rest[:count]:
                self.wasted += len(further)
                return None
        evidence = candidate.evidence | {
            "spare": candidate.evidence.get("spare", 0) + len(rest) - rest.count(0)
        }
        score = candidate.score + max(information(rest[:PART]), BITS_A_CHECKED_TERM * len(rest[:PART]))
        return Candidate(further[-1], candidate.family, score, evidence, Checked(candidate.rule, len(rest)))
