"""A rule for a transform of the terms."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.derived import derive
from nextterm.rules.engine import BEYOND_DOUBT, all_families, find_rules, guess_image
from nextterm.rules.evidence import information, propose
from nextterm.rules.families import classics, holonomic, linear, polynomial
from nextterm.rules.roots import HigherRoots
from nextterm.rules.simplest import simplest_first
from nextterm.transforms import (
    Binomial,
    Chain,
    Differences,
    DivisorSums,
    Drop,
    Exponents,
    Factorial,
    InverseEuler,
    Moebius,
    Over,
    Position,
    PrimeIndex,
    Ratios,
    Rebase,
    Signs,
    Spaced,
    Times,
    Transform,
)

ORDER = 45

FEWEST_TERMS = 4
LARGEST_BITS = 2_000  # for the transforms whose work is quadratic in the number of terms
FEW_TERMS = 20  # as people type them
DEEPEST = 3  # transforms in a row
SEARCH = 4.0
CONVINCING = 40.0

Search = Callable[[Terms], Iterable[Candidate]]


def _recurrences(image: Terms) -> list[Candidate]:
    return [*polynomial.guess(image, "quick"), *linear.guess(image, "quick")]


def _cheap(image: Terms) -> list[Candidate]:
    return guess_image(image) + _holonomic(image)


def _holonomic(image: Terms) -> list[Candidate]:
    return list(holonomic.guess(image, "quick"))


def _named(image: Terms) -> list[Candidate]:
    return list(classics.guess(image, "quick"))


def _everything(image: Terms, depth: int) -> list[Candidate]:
    others = (family for family in all_families() if not family.reads_tail and family.name != "transformed")
    found = find_rules(image, "quick", others)
    if depth < DEEPEST and not (found and found[0].score >= BEYOND_DOUBT):
        found += _transformed(image, "quick", depth)
    return found


def _evident(terms: Terms) -> Iterator[Transform]:
    """Transforms that the terms themselves call for, and that leave smaller or fewer terms."""
    yield from filter(None, (Spaced.of(terms), Signs.of(terms), HigherRoots.of(terms)))
    if min(terms) >= 0 and 1000 <= max(terms) < 10**300:
        base = int(max("".join(map(str, terms)))) + 1
        if base < 10:
            yield Rebase(10, base)
    if max(terms) > 1000:
        yield from (Ratios(), Exponents(2), Exponents(2, -1), Exponents(3), Exponents(10))


def _trials(terms: Terms, effort: Effort, depth: int) -> Iterator[tuple[Transform, Search]]:
    yield from ((transform, partial(_everything, depth=depth + 1)) for transform in _evident(terms))
    for transform in (Chain(Drop(1), Ratios()), Chain(Differences(), Ratios()), PrimeIndex()):
        yield transform, _cheap
    size = max(map(abs, terms)).bit_length()
    if effort == "quick" or size > LARGEST_BITS:
        return
    if size > 2 * len(terms):
        yield from ((Over(Factorial(start)), _cheap) for start in (0, 1))
    growing = size > len(terms) / 2
    yield Moebius(), _recurrences
    yield Chain(Drop(1), Moebius()), _recurrences
    if effort == "full" or growing:
        # Counts of necklaces and of Lyndon words.
        yield DivisorSums(), _recurrences
        yield Chain(Times(Position(1)), DivisorSums()), _recurrences
        yield Chain(Drop(1), Chain(Times(Position(1)), DivisorSums())), _recurrences
    if effort == "full" or len(terms) <= FEW_TERMS:
        yield Differences(), _named
        yield from ((Binomial(sign), _cheap if effort == "full" else _named) for sign in (-1, 1))
    if terms[0] == 1:
        yield Chain(Drop(1), InverseEuler()), _cheap if growing else guess_image
    elif effort == "full" or terms[0] == 0:
        yield Chain(Drop(1), InverseEuler()) if terms[0] == 0 else InverseEuler(), _recurrences


def lifted(transform: Transform, terms: Terms, image: Terms, inner: Candidate) -> list[Candidate]:
    """The candidate for the terms that follows from one for their image."""
    assert inner.rule is not None
    # Where the image is far simpler than the terms, each spare term says more than its image does.
    gain = min(
        information(terms) - information(image), 4.0 * inner.evidence.get("spare", 0), 3 * inner.score + 20
    )
    evidence = inner.evidence | {"depth": inner.evidence.get("depth", 0) + 1}
    return propose(
        derive(transform, terms, inner.rule), "transformed", inner.score + max(gain, 0) - SEARCH, **evidence
    )


def _transformed(terms: Terms, effort: Effort, depth: int) -> Iterator[Candidate]:
    for transform, search in _trials(terms, effort, depth) if len(terms) >= FEWEST_TERMS else ():
        image = transform.apply(terms)
        if image is None or len(image) < FEWEST_TERMS - 1 or image == terms[-len(image) :]:
            continue
        found = [candidate for candidate in search(image) if candidate.rule]
        if found:
            for candidate in lifted(transform, terms, image, simplest_first(found)[0]):
                if candidate.score > -SEARCH:
                    yield candidate
                if candidate.score >= CONVINCING:
                    return


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    return _transformed(terms, effort, 0)
