"""Takes an answer from the few terms that chose it to as many as were asked for."""

from dataclasses import replace

from nextterm.asking.continuing import Budget, continued
from nextterm.asking.prediction import FEW, Prediction
from nextterm.streams import bits_in

_ALTERNATIVES_SHARE = 0.25  # of the time


def _restated(prediction: Prediction, place: int) -> Prediction:
    rule, (method, kind, evidence) = prediction.rules[place], prediction.grounds[place]
    was_match = prediction.kind == "match" and kind == "rule"
    return replace(
        prediction,
        method=method,
        kind=kind,
        explanation=rule.describe(prediction.offset),
        known_as=prediction.explanation if was_match else prediction.known_as,
        evidence=evidence,
        rules=(rule, *prediction.rules[:place], *prediction.rules[place + 1 :]),
        grounds=(),
    )


def _longest(prediction: Prediction, count: int, budget: Budget) -> Prediction:
    """Where the stated reason ends, another one that gives the same terms and more takes its place."""
    longest, few = prediction, prediction.next
    for place, rule in enumerate(prediction.rules[: len(prediction.grounds) or 1]):
        if place and list(rule.extend(len(few))) != few:
            continue
        terms, stopped = continued(rule, count, budget)
        if len(terms) > len(longest.next) and terms[: len(longest.next)] == longest.next:
            longest = replace(_restated(prediction, place) if place else prediction, next=terms)
        if len(longest.next) == count:
            break
        if stopped:
            return replace(longest, stopped=stopped)
    return longest


def lengthened(predictions: list[Prediction], count: int, budget: Budget) -> list[Prediction]:
    """The first may use the whole budget. The alternatives share what it leaves, and a part of the time."""
    answer, bits, for_alternatives = list[Prediction](), budget.bits, budget.seconds * _ALTERNATIVES_SHARE
    for each in predictions:
        # A search may find its few terms only with the patience that a longer request buys.
        if count > FEW and each.rules and (len(each.next) >= FEW or (each.kind == "rule" and not answer)):
            budget.bits = bits - sum(bits_in(term) for earlier in answer for term in earlier.next)
            each = _longest(each, count, budget)
        if each.kind == "rule" and len(each.next) < count:
            each = replace(each, stopped=each.stopped or "rule")
        budget.seconds = min(budget.seconds, for_alternatives)
        answer.append(each)
    return answer
