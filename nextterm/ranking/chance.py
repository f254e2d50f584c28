"""Allows for terms that are random.

The ranker has seen only sequences of the OEIS, where a weak pattern among a few symbols is seldom an accident.
Among coin flips it always is. So a probability is held near chance until something explains the terms.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from math import lgamma, log, log2, sqrt

from nextterm.core import Candidate, Terms
from nextterm.ranking.ranker import Ranked
from nextterm.rules.simplest import is_elementary

_LATEST, _FEWEST, _MOST_SYMBOLS, _TIMES_EACH = 120, 6, 12, 4
_CONTEXTS = (*((lag,) for lag in range(1, 7)), (1, 2), (1, 2, 3))  # lags that may foretell a symbol
_INDEX_BITS = 20.0  # an index holds nearly every run of symbols with this much information
_OPENING_BITS = 12.0  # and a sequence that opens with nearly every such run
_EVEN_ODDS, _BITS_A_DOUBLING = 6.0, 2.0  # bits explained, at which the terms are as likely random as not
_CERTAIN = 30.0
_SEARCH_BITS = 6.0  # the best of the families that are not elementary scores about this much on random terms


def _code_length(symbols: Iterable[Hashable], kinds: int) -> float:
    """Bits for independent symbols whose frequencies are not known beforehand."""
    counts = Counter(symbols).values()
    likelihood = sum(lgamma(count + 0.5) - lgamma(0.5) for count in counts)
    return (lgamma(sum(counts) + kinds / 2) - lgamma(kinds / 2) - likelihood) / log(2)


def _saved_by_context(symbols: Terms) -> float:
    kinds, lengths = len(set(symbols)), []
    for lags in _CONTEXTS:
        followers: dict[Terms, list[int]] = {}
        for at, symbol in enumerate(symbols):
            followers.setdefault(tuple(symbols[at - lag] for lag in lags if lag <= at), []).append(symbol)
        lengths.append(sum(_code_length(each, kinds) for each in followers.values()))
    return _code_length(symbols, kinds) - min(lengths)


def _saved_by_reasons(proposals: Mapping[str, Sequence[Candidate]], bits_a_symbol: float) -> Iterator[float]:
    for method, candidates in proposals.items():
        for each in candidates:
            if method == "lookup":
                evidence = each.evidence
                run = evidence["match_length"] * bits_a_symbol * (each.family in ("exact", "affine"))
                opens = not evidence["match_unexplained"] and evidence["match_source_before"] <= 1
                opens &= each.family == "exact"
                yield max(run, evidence["match_bits"]) - (_OPENING_BITS if opens else _INDEX_BITS)
            elif each.rule:
                yield each.score - (0 if is_elementary(each) else _SEARCH_BITS)


def _symbols(terms: Terms) -> tuple[Terms, int]:
    """The terms, or the steps of a walk if those are of fewer kinds; and what they are added to."""
    steps = tuple(after - before for before, after in pairwise(terms))
    return min((terms, 0), (steps, terms[-1]), key=lambda each: len(set(each[0])))


def _explained(symbols: Terms, proposals: Mapping[str, Sequence[Candidate]]) -> float:
    """Bits by which the best account of the symbols beats drawing them at random."""
    entropy = sum(count * log2(len(symbols) / count) for count in Counter(symbols).values()) / len(symbols)
    saved = max(_saved_by_reasons(proposals, entropy), default=0.0)
    return _CERTAIN if saved >= _CERTAIN else max(saved, _saved_by_context(symbols))


def allow_for_chance(
    terms: Terms, proposals: Mapping[str, Sequence[Candidate]], ranked: list[Ranked]
) -> list[Ranked]:
    """The same values in the same order. What the first one loses goes to the other symbols."""
    if len(terms) < _FEWEST or not ranked:
        return ranked
    symbols, base = _symbols(terms[-_LATEST:])
    counts, (first, stated) = Counter(symbols), ranked[0]
    if not 2 <= len(counts) <= min(_MOST_SYMBOLS, len(symbols) / _TIMES_EACH):
        return ranked
    chances = {base + each: (count + 2) / (len(symbols) + 2 * len(counts)) for each, count in counts.items()}
    chance = chances.get(first, 1 / len(symbols))
    # Among many symbols the ranker is seldom sure without cause, so there it is given more room.
    if stated <= (least := max(chance, sqrt(chance / 2))):
        return ranked
    random = 1 / (1 + 2 ** ((_explained(symbols, proposals) - _EVEN_ODDS) / _BITS_A_DOUBLING))
    if (lost := stated - (1 - random * (1 - least))) <= 0:
        return ranked
    others = (each + lost * chances.get(value, 0) / (1 - chance) for value, each in ranked[1:])
    falling = accumulate(others, min, initial=stated - lost)
    return [Ranked(value, probability) for (value, _), probability in zip(ranked, falling)]
