"""The answer for terms that nearly obey a rule: both ways to read them, each with its probability."""

from collections.abc import Sequence
from dataclasses import replace

from nextterm.asking import slips
from nextterm.asking.prediction import Departure, Prediction, Suspect, covers_all, mixed
from nextterm.asking.typos import NearMiss, Odds
from nextterm.core import Terms
from nextterm.rules.departures import find_departure
from nextterm.rules.notation import number

_LIKELY, _UNCONFIRMED = 0.5, 0.45


def _is_unconfirmed(prediction: Prediction, terms: Terms) -> bool:
    """Whether one last term off the rule is too little to speak for it.

    Slowly rising terms obey many recurrences for a while, and several known sequences may leave a parent alike.
    """
    if prediction.kind == "match":
        return prediction.evidence["match_rival_openings"] > prediction.evidence["match_openings"]
    return not prediction.suspect and terms[-3] < terms[-2] < terms[-1] <= 3 * terms[-2] // 2


def _noted(predictions: Sequence[Prediction], departure: Departure, terms: Terms) -> list[Prediction]:
    noted = []
    for each in predictions:
        most = _UNCONFIRMED if departure.position == len(terms) and _is_unconfirmed(each, terms) else 1
        noted.append(replace(each, departure=departure, probability=min(each.probability, most)))
    return sorted(noted, key=lambda each: -each.probability)


def with_near_miss(
    as_typed: list[Prediction], by_rule: Prediction, parent: str, miss: NearMiss, odds: Odds
) -> list[Prediction]:
    """`by_rule` continues the mended terms, and `parent` names their rule."""
    typo = Suspect(miss.at + 1, miss.given, miss.mended[miss.at])
    departure = Departure(typo.position, (typo.given,), (typo.expected,), parent, odds.slip)
    by_rule = replace(by_rule, known_as=None, parting=None, exception=typo)
    if odds.slip >= _LIKELY:
        by_rule = replace(by_rule, suspect=typo)
    else:
        premise = f"As if a({by_rule.offset + miss.at}) were {number(typo.expected)}"
        by_rule = replace(by_rule, explanation=f"{premise}: {by_rule.explanation}")
    same = next((each for each in as_typed if each.next[0] == by_rule.next[0]), None)
    if same and covers_all(same, len(miss.mended)):
        share = odds.slip
        if not by_rule.suspect:
            by_rule = replace(same, probability=by_rule.probability)
    else:
        # A reason that passes over the exception tells nothing about whether the sequence comes back.
        share = odds.slip + odds.real * miss.return_chance
        as_typed = [
            replace(each, probability=each.probability * (1 - sum(odds)) / (1 - share or 1))
            if each is same
            else each
            for each in as_typed
        ]
    predictions = mixed(replace(by_rule, probability=by_rule.probability * share), as_typed, share)
    return _noted(predictions, departure, miss.mended) if sum(odds) >= _LIKELY else predictions


def with_departure(as_typed: list[Prediction], terms: Terms) -> list[Prediction]:
    """Says where the last few terms leave a simple rule, and doubts what only continues that rule."""
    found = find_departure(terms)
    if not (found and (rule := found.parent.rule) and all(found.excesses)):
        return as_typed
    count, offset = len(found.excesses), as_typed[0].offset
    own = rule.extend(count + 1)
    most = slips.return_chance(terms[:-count], 0)
    doubted = [
        replace(each, probability=min(each.probability, most))
        if each.next[:1] == own[count:] and not covers_all(each, len(terms))
        else each
        for each in as_typed
    ]
    departure = Departure(
        len(terms) - count + 1, terms[-count:], tuple(own[:count]), rule.describe(offset), None
    )
    return _noted(doubted, departure, terms)
