"""The images of a query that are looked up."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from operator import sub

from nextterm import transforms as t
from nextterm.core import Terms
from nextterm.lookup.parts import rises
from nextterm.transforms.tabular import read_triangle
from nextterm.triangles import REGULAR, SHAPES

# Beyond these sizes a query is looked up only as it is.
MAX_TERMS = 400
MAX_TOTAL_BITS = 40_000
_SHORTEST = 3

# The scorer learns how far to trust each kind. A candidate reports the family of its kind.
FAMILIES = {
    "direct": ("direct", "relation"),
    "running": ("differences", "second differences", "lag", "pair sums", "sums", "double sums", "ratios"),
    "weighted": ("over", "times n", "plus n", "plus power", "plus", "signs", "absolute"),
    "values": ("values", "prime index", "nth prime", "from binary", "to binary"),
    "convolution": ("moebius", "divisor sums", "inverse euler", "euler", "binomial", "reciprocal", "series"),
    "section": ("spaced", "halves", "sections"),
    "triangle": ("column", "diagonal", "other line", "row sums", "mirrored"),
    "set": ("complement", "places", "step places", "runs"),
}
KINDS = {kind: family for family, kinds in FAMILIES.items() for kind in kinds}
ONE_TERM_KINDS = {"absolute", "halves", "sections", "column", "diagonal", "other line", "row sums"}

Choices = Iterator[tuple[str, t.Transform | None]]


@dataclass(slots=True)
class View:
    """The image `terms` of `query` under `transform`, or without one the query itself."""

    kind: str
    transform: t.Transform | None
    query: Terms
    terms: Terms
    _restored: dict[Terms, int | None] = field(default_factory=dict)

    def needed(self) -> int:
        return self.transform.needed(1) if self.transform else 1

    def ignores_terms_from(self, start: int) -> bool:
        if self.transform is None or self.kind not in ONE_TERM_KINDS:
            return False
        return (
            self.transform.apply((*self.query[:start], *(term + 1 for term in self.query[start:])))
            == self.terms
        )

    def next_term(self, continuation: Terms) -> int | None:
        """The query's next term, if `continuation` follows the image."""
        if self.transform is None:
            return continuation[0]
        if continuation not in self._restored:
            restored = self.transform.restore(self.query, continuation)
            self._restored[continuation] = restored[0] if restored else None
        return self._restored[continuation]


def views_of(query: Terms) -> list[View]:
    """Views with distinct images, the query itself first."""
    views = [View("direct", None, query, query)]
    if not _SHORTEST <= len(query) <= MAX_TERMS or sum(map(int.bit_length, query)) > MAX_TOTAL_BITS:
        return views
    seen = {query}
    for kind, transform in _choices(query):
        image = transform and transform.apply(query)
        if image and len(image) >= _SHORTEST and image not in seen:
            seen.add(image)
            views.append(View(kind, transform, query, image))
    return views


def _choices(query: Terms) -> Choices:
    sizes = tuple(map(abs, query))
    yield "spaced", t.Spaced.of(query)
    yield from _always()
    for step in (2, 3, 4):
        yield "halves" if step == 2 else "sections", t.Section.holding_next(query, step)
    yield "halves", t.Chain(t.Differences(), t.Section.holding_next(query[1:], 2))
    if signs := t.Signs.of(query):
        yield "signs", signs
    elif min(query) < 0:
        yield "absolute", t.Absolute()
    if min(query) < 0 or max(query) > 100:
        yield "signs", t.Signs()
    yield from _for_fast_growth() if max(sizes).bit_length() > len(query) * 0.8 else _for_slow_growth()
    if max(sizes).bit_length() <= 12:
        yield from _sets(query)
    if not rises(sizes[2:]):
        yield from _triangles(query)


@cache
def _always() -> list[tuple[str, t.Transform]]:
    past_first = t.Drop(1)
    return [
        ("differences", t.Differences()),
        ("second differences", t.Chain(t.Differences(), t.Differences())),
        *(("lag", t.Differences(lag)) for lag in (2, 3)),
        ("pair sums", t.PairSums()),
        ("sums", t.PartialSums()),
        ("double sums", t.Chain(t.PartialSums(), t.PartialSums())),
        ("ratios", t.Chain(past_first, t.Ratios())),
        *(("over", t.Chain(past_first, t.Over(t.Position(start)))) for start in (1, 2, 3)),
        ("over", t.Chain(t.Chain(past_first, t.Differences()), t.Over(t.Position(2)))),
        ("over", t.Chain(t.Moebius(), t.Over(t.Position(1)))),
        *(("times n", t.Chain(past_first, t.Times(t.Position(start)))) for start in (1, 2)),
        *(("plus n", t.Plus(t.Position(), factor)) for factor in (-1, 1, -2)),
        *(("values", t.Chain(past_first, t.Roots(*form))) for form in ((1, 0), (8, 1), (4, 1), (1, -1))),
        *(("values", t.Chain(past_first, t.Exponents(2, shift))) for shift in (0, -1, 1)),
        ("values", t.Chain(past_first, t.Exponents(3))),
        ("prime index", t.Chain(past_first, t.PrimeIndex())),
        ("from binary", t.Rebase(10, 2)),
        *(("from binary", t.Rebase(10, base)) for base in (3, 4)),
        ("moebius", t.Moebius()),
        ("divisor sums", t.DivisorSums()),
        ("moebius", t.Chain(past_first, t.Moebius())),
        ("divisor sums", t.Chain(past_first, t.DivisorSums())),
        ("inverse euler", t.Chain(past_first, t.InverseEuler())),
        ("inverse euler", t.InverseEuler()),
        ("reciprocal", t.Reciprocal()),
        ("series", t.Logarithm()),
        ("series", t.SeriesSquare()),
    ]


@cache
def _for_fast_growth() -> list[tuple[str, t.Transform]]:
    past_first = t.Drop(1)
    return [
        *(("over", t.Chain(past_first, t.Over(t.Factorial(start)))) for start in (0, 1, 2, 3)),
        *(("over", t.Chain(past_first, t.Over(t.Power(base)))) for base in (2, 3, 4)),
        *(("plus power", t.Plus(t.Power(2, start), -1)) for start in (0, 1)),
        ("plus power", t.Plus(t.Factorial(1), -1)),
        *(("times n", t.Times(weight)) for weight in (t.Power(2), t.Factorial(0))),
        ("binomial", t.Binomial(-1)),
        ("binomial", t.Binomial()),
        ("series", t.ExponentialLogarithm()),
        ("reciprocal", t.Chain(past_first, t.Reciprocal())),
        ("binomial", t.Chain(past_first, t.Binomial(-1))),
        ("euler", t.Euler()),
        ("euler", t.Chain(past_first, t.Euler())),
        ("to binary", t.Rebase(2, 10)),
    ]


@cache
def _for_slow_growth() -> list[tuple[str, t.Transform]]:
    return [
        ("lag", t.Differences(4)),
        ("nth prime", t.Chain(t.Drop(1), t.NthPrime())),
        *(("plus", t.Plus(t.Primes(), factor)) for factor in (-1, 1)),
        ("over", t.Over(t.Primes())),
        ("plus", t.Plus(t.Monomial(2, 1), -1)),
        ("plus", t.Plus(t.Monomial(2, 0), -1)),
        ("to binary", t.Rebase(2, 10)),
        ("euler", t.Euler()),
    ]


def _sets(query: Terms) -> Choices:
    yield "complement", t.Complement()
    if (spacing := t.normal_form(query[1:])[1]).scale > 1:
        yield "complement", t.Chain(t.Chain(t.Drop(1), spacing), t.Complement())
    values = set(query)
    if 2 * len(values) < len(query):
        yield "runs", t.RunLengths()
        for value in sorted(values, key=lambda value: (-query.count(value), value))[:3]:
            yield "places", t.Places(value)
    steps = Counter(map(sub, query[1:], query))
    if 1 < len(steps) <= 5:
        for step, _ in steps.most_common(2):
            yield "step places", t.Chain(t.Differences(), t.Places(step))


def _triangles(query: Terms) -> Choices:
    for shape in SHAPES:
        for skipped in (0, 1) if shape == REGULAR else (0,):
            triangle = read_triangle(query, shape, skipped)
            if len(triangle.rows) < _SHORTEST:
                continue
            usual = shape == REGULAR and not skipped
            column, diagonal = len(triangle.partial), triangle.next_diagonal
            yield "column" if usual else "other line", t.Column(column, shape=shape, skipped=skipped)
            yield "diagonal" if usual else "other line", t.Diagonal(diagonal, shape=shape, skipped=skipped)
            if usual:
                yield "other line", t.Chain(t.Column(column), t.PartialSums())
                yield "other line", t.Chain(t.Diagonal(diagonal), t.Signs())
            if diagonal == 0:
                yield from (("row sums", t.RowSums(sign, shape=shape, skipped=skipped)) for sign in (1, -1))
            if shape == REGULAR:
                yield "mirrored", t.Mirrored(skipped=skipped)
