"""Compositions, convolutions, sums and products of basic functions of n, such as sigma(2*n+1) - phi(n)."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from fractions import Fraction
from math import gcd

import numpy as np

from nextterm.classics import OutOfReach
from nextterm.core import Candidate, Effort, Terms
from nextterm.rules.arithmetic import catalogue
from nextterm.rules.arithmetic.expressions import Expression, N, Number
from nextterm.rules.arithmetic.formulas import fit
from nextterm.transforms import Differences, Moebius, PartialSums, Ratios, Transform, lift

ORDER = 55

MOST_TRIED = 10
SEARCH_COST = 4.0
LEAST_SCORE = -8.0
CONVINCING = 15.0
FEWEST_TERMS = 6
FEWEST_TRANSFORMED = 9
LOG_TOLERANCE = 40
TRANSFORMS: tuple[Transform, ...] = (Differences(), Moebius(), Ratios(), PartialSums())


def _lookups(keys: np.ndarray, wanted: np.ndarray, tolerance: int) -> Iterator[tuple[int, int]]:
    """Pairs of a place in `wanted` and a formula with that fingerprint."""
    wanted = abs(wanted)
    places = keys[0].searchsorted(wanted - tolerance)
    for hit in np.flatnonzero((keys[0][places] - wanted <= tolerance) & (wanted > tolerance)).tolist():
        yield hit, int(keys[1][places[hit]])


def _as_sum(main: Expression, partner: Expression, sign: int, values: dict[int, int]) -> Expression | None:
    """factor*main + sign*partner + slope*n + constant, fitted to the values."""
    indices = list(values)
    rest = [value - sign * partner.at(n) for n, value in values.items()]
    mains = [main.at(n) for n in indices]
    bends = ([a - 2 * b + c for a, b, c in zip(row, row[1:], row[2:])] for row in (rest, mains))
    factor = next((Fraction(wanted, given) for wanted, given in zip(*bends) if given), None)
    if not factor:
        return None
    first, second = (factor.denominator * rest[i] - factor.numerator * mains[i] for i in (0, 1))
    parts = [factor.numerator * main, sign * factor.denominator * partner, (second - first) * N]
    total = sum(sorted(parts, key=lambda part: part.write("text").startswith("-")), Number(0))
    return (total + (first - (second - first) * indices[0])) / factor.denominator


def _as_product(
    main: Expression, partner: Expression, power: int, values: dict[int, int]
) -> Expression | None:
    """factor * main^(1 or -1) * partner^power, fitted to the values."""
    for main_power in (1, -1):
        factors = {
            value / Fraction(main.at(n)) ** main_power / Fraction(partner.at(n)) ** power
            for n, value in list(values.items())[-5:]
        }
        if len(factors) == 1:
            factor = factors.pop()
            above, below = Number(factor.numerator), Number(factor.denominator)
            numerator = above * (main if main_power > 0 else 1) * (partner if power > 0 else 1)
            return numerator / (below * (main if main_power < 0 else 1) * (partner if power < 0 else 1))
    return None


def _formulas(terms: Terms, start: int) -> Iterator[Expression]:
    """Formulas that agree with the terms on a window, where the first term has the index `start`."""
    windows = [each for each in catalogue.WINDOWS if start <= each.start and each.stop - start <= len(terms)]
    if not windows:
        return
    window, size = windows[0], catalogue.WINDOWS.index(windows[0])
    values = terms[window.start - start : window.stop - start]
    common = gcd(*(a - 2 * b + c for a, b, c in zip(values, values[1:], values[2:])))
    if not common:
        return
    own = catalogue.fingerprints(*catalogue.digest(values), window)
    partners, hits = catalogue.partner_fingerprints(size), []
    # The first partner is 1, so the first query is for the terms as they are.
    sums = [own[0] - partners[0], own[0] + partners[0], own[:1] * 2]
    if common > 1:
        reduced = [
            (value - values[0] - i * (values[1] - values[0])) // common for i, value in enumerate(values)
        ]
        sums.append(catalogue.fingerprints(*catalogue.digest(reduced), window)[:1])
    searches: list[tuple[Callable[..., Expression | None], np.ndarray, int]] = [
        (_as_sum, np.concatenate(sums), 0)
    ]
    if own[1] != catalogue.MISSING:
        searches.append(
            (_as_product, np.concatenate([own[1] - partners[1], own[1] + partners[1]]), LOG_TOLERANCE)
        )
    for kind, (combine, wanted, tolerance) in enumerate(searches):
        for place, index in _lookups(catalogue.catalogue_fingerprints(size)[kind], wanted, tolerance):
            side, partner = divmod(place, partners.shape[1])
            if side > 1 or not partner or abs(partners[kind, partner]) > tolerance:
                other = catalogue.partners()[partner if side < 2 else 0]
                sign = 0 if other == Number(1) else 1 - 2 * side
                hits.append((combine, catalogue.formula(index), other, sign))
    for combine, main, other, sign in sorted(hits, key=lambda hit: hit[1].cost + hit[2].cost)[:MOST_TRIED]:
        try:
            if expression := combine(main, other, sign, dict(zip(window, values))):
                yield expression
        except OutOfReach, ZeroDivisionError:
            continue


def _best_fit(terms: Terms, starts: tuple[int, ...]) -> list[Candidate]:
    best: list[Candidate] = []
    for start in starts:
        # Among few terms a fit may be a coincidence, so all are compared.
        for expression in _formulas(terms, start):
            best += fit(expression, start, terms, "combination", expression.cost + SEARCH_COST)
            if best and best[-1].score > CONVINCING:
                return best[-1:]
    return sorted((each for each in best if each.score > LEAST_SCORE), key=lambda each: -each.score)[:1]


def _is_elementary(terms: Terms) -> bool:
    """A few terms of a cubic or of a geometric progression have many disguises in the catalogue."""
    is_geometric = all(a * c == b * b for a, b, c in zip(terms, terms[1:], terms[2:]))
    return is_geometric or not np.diff(np.array(terms, dtype=object), 4).any()


def guess(terms: Terms, effort: Effort) -> Iterator[Candidate]:
    if len(terms) < FEWEST_TERMS or max(term.bit_length() for term in terms[:34]) > 1000:
        return
    if _is_elementary(terms[1:20]):
        return
    if found := _best_fit(terms, (1, 0, 2)):
        yield from found
        return
    for transform in TRANSFORMS if effort != "quick" and len(terms) >= FEWEST_TRANSFORMED else ():
        image = transform.apply(terms)
        for inner in _best_fit(image, (2, 1) if len(image) < len(terms) else (1,)) if image else ():
            assert inner.rule
            rule = lift(transform, terms, inner.rule)
            for value in rule.extend(1):
                yield replace(
                    inner,
                    value=value,
                    score=inner.score - 3,
                    evidence=inner.evidence | {"depth": 1},
                    rule=rule,
                )
                return
