"""What a question gets for an answer."""

from dataclasses import dataclass, field
from typing import Any

from nextterm.asking.continuing import Continuation, Stop, continued, texts_of
from nextterm.choices import Choice, Kind
from nextterm.core import Language, Number
from nextterm.long_integers import any_digits, with_any_digits

FEW = 8  # further terms by which a reason is chosen


def is_whole(rule: Continuation) -> bool:
    """A rule for one section of the terms, or one column of a triangle, soon meets a term that it does not know."""
    return len(rule.extend(3)) == 3


@with_any_digits
@dataclass(frozen=True)
class Suspect:
    """A likely typo. `position` counts the given terms from 1."""

    position: int
    given: int
    expected: int


@with_any_digits
@dataclass(frozen=True)
class Prediction:
    """One way for a sequence to go on.

    `next` has as many of the terms asked for as the rule or the known sequence gives, and one for a guess.
    `probability` is that of the first of them.
    """

    next: list[Number]
    probability: float
    method: str
    kind: Kind
    explanation: str
    suspect: Suspect | None = None
    known_as: str | None = None  # a known sequence that agrees with the rule
    stopped: Stop | None = field(default=None, kw_only=True)  # why `next` was cut short
    offset: int = field(default=0, repr=False)
    evidence: dict[str, float] = field(default_factory=dict, repr=False)
    rules: tuple[Continuation, ...] = field(
        default=(), repr=False
    )  # all that give next[0], the stated one first
    grounds: tuple[tuple[str, Kind, dict[str, float]], ...] = field(default=(), repr=False, kw_only=True)
    """The method, kind and evidence of each of `rules`, to state another one if the first ends early."""

    def _code_of(self, rule: Any, language: Language) -> str | None:
        if not (typo := self.suspect):
            return rule.code(language, self.offset)
        from nextterm.asking.exceptions import code_with_exception

        return code_with_exception(rule, typo.position - 1, typo.given, typo.expected, language, self.offset)

    @any_digits
    def code(self, language: Language) -> str | None:
        """A standalone program that defines a(n), if the language can express a rule that gives `next`."""
        from nextterm.rules.programs import finished

        for rule in self.rules:
            if (code := self._code_of(rule, language)) and (
                rule is self.rules[0] or continued(rule, len(self.next)).terms == self.next
            ):
                return finished(language, code)
        return None

    @any_digits
    def to_json(self) -> dict[str, Any]:
        """Terms are strings, which no reader of JSON rounds."""
        entry = {
            "next": texts_of(self.next),
            **{name: getattr(self, name) for name in ("probability", "method", "kind", "explanation")},
        }
        if self.known_as:
            entry["known_as"] = self.known_as
        if self.stopped:
            entry["stopped"] = self.stopped
        if typo := self.suspect:
            entry["suspect"] = {
                "position": typo.position,
                "given": str(typo.given),
                "expected": str(typo.expected),
            }
        return entry


def prediction_of(choice: Choice, count: int, offset: int) -> Prediction:
    """Stated by its best reason, unless another one gives the same terms and more of those asked for."""
    sound = [
        (each, each.candidate.rule) for each in choice.reasons if each.kind != "guess" and each.candidate.rule
    ]
    stated, terms = choice.reasons[0], list[Number]([choice.value])
    for reason, rule in sound:
        if (
            len(terms) < count
            and len(more := rule.extend(count)) > len(terms)
            and more[: len(terms)] == terms
        ):
            stated, terms = reason, list(more)
    match = next((each for each, _ in sound if each.kind == "match" and stated.kind == "rule"), None)
    sound.sort(key=lambda pair: pair[0] is not stated)
    return Prediction(
        next=terms,
        probability=choice.probability,
        method=stated.method,
        kind=stated.kind,
        explanation=stated.explanation(offset),
        known_as=match.explanation(offset) if match else None,
        offset=offset,
        evidence=stated.candidate.evidence,
        rules=tuple(rule for _, rule in sound),
        grounds=tuple((each.method, each.kind, each.candidate.evidence) for each, _ in sound),
    )
