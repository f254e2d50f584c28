"""Two ways in which known sequences mislead the ranker.

A large index holds some odd sequence through any few terms, such as 10, 19, 28, 37, 41. Where such matches lower
the probability of a plain rule, real rows bear out the higher figure that it has without them. And a row that has
left a known sequence seldom comes back to it, however long they went together.
"""

from collections.abc import Iterable, Mapping, Sequence

from nextterm.core import Candidate
from nextterm.ranking.ranker import Ranked
from nextterm.rules.departures import SMALL_SIZE
from nextterm.rules.simplest import is_elementary

_SURE, _LIKELY = 0.9, 0.3
_BACK_AGAIN = 0.2  # at most; half of it allows for a slip in the last term
_OWN_EVIDENCE = 8.0  # bits


def _plain_values(rules: Iterable[Candidate]) -> set[int]:
    short = (each for each in rules if is_elementary(each) and each.evidence["size"] <= SMALL_SIZE)
    return {each.value for each in short if each.evidence["spare"] >= 2}


def may_be_displaced(proposals: Mapping[str, Sequence[Candidate]], ranked: list[Ranked]) -> bool:
    plain = _plain_values(proposals.get("rules", ())) if proposals.get("lookup") else ()
    return bool(plain) and not (ranked[0].value in plain and ranked[0].probability >= _SURE)


def restored(ranked: list[Ranked], alone: Ranked, rules: Iterable[Candidate]) -> list[Ranked]:
    """`alone` is the first choice without the index. If a plain rule gives it, it stays first and as likely."""
    if alone.probability < _LIKELY or alone.value not in _plain_values(rules):
        return ranked
    now, others = dict(ranked)[alone.value], [each for each in ranked if each.value != alone.value]
    first = max(now, alone.probability)
    left = (1 - first) / (1 - now) if now < first else 1
    return [Ranked(alone.value, first), *(Ranked(value, min(each * left, first)) for value, each in others)]


def doubting_left(proposals: Mapping[str, Sequence[Candidate]], ranked: list[Ranked]) -> list[Ranked]:
    """Lowers a value that continues a sequence which the row has left, unless a rule of the row gives it too."""
    left = {each.value for each in proposals.get("lookup", ()) if "match_left" in each.evidence}
    for method in proposals.keys() - {"lookup"} if left else ():
        left -= {each.value for each in proposals[method] if each.rule and each.score >= _OWN_EVIDENCE}
    lowered = (Ranked(value, min(each, _BACK_AGAIN) if value in left else each) for value, each in ranked)
    return sorted(lowered, key=lambda each: -each.probability)
