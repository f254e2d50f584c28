"""What a question gets for an answer."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass, field, replace
from typing import TYPE_CHECKING, Any, get_args

from nextterm.asking.continuing import Continuation, Stop, continued, texts_of
from nextterm.choices import Choice, Kind, Reason
from nextterm.core import Candidate, InputError, Language, Number, Terms
from nextterm.long_integers import any_digits, with_any_digits

FEW = 8  # further terms by which a reason is chosen
LOOKED_AHEAD = 30  # and on which reasons are compared
_FAR_WEAKER = 20.0  # bits behind the stated rule, past which another one is no rival

Ground = tuple[str, Kind, dict[str, float]]  # a reason's method, kind and evidence


def is_whole(rule: Continuation) -> bool:
    """A rule for one section of the terms, or one column of a triangle, soon meets a term that it does not know."""
    return len(rule.extend(3)) == 3


def _leaves_none_out(evidence: dict[str, float]) -> bool:
    """A first term that does not obey the rule is a convention."""
    return evidence.get("skipped", 0) <= 1 and not evidence.get("absorbed")


def fits_all(candidate: Candidate) -> bool:
    return candidate.rule is not None and _leaves_none_out(candidate.evidence) and is_whole(candidate.rule)


def matches_all(evidence: dict[str, float], length: int) -> bool:
    """A transform costs a term or two, and a section or a column far more."""
    return not evidence["match_unexplained"] and evidence["match_length"] >= length - 2


@with_any_digits
@dataclass(frozen=True)
class Suspect:
    """A likely typo. `position` counts the given terms from 1."""

    position: int
    given: int
    expected: int


@with_any_digits
@dataclass(frozen=True)
class Departure:
    """The terms obey `rule` but for those from `position` on that are `given`, where it has `expected`."""

    position: int
    given: Terms
    expected: Terms
    rule: str
    slip_probability: float | None  # if it is one term, and was weighed


@with_any_digits
@dataclass(frozen=True)
class Parting:
    """Another reason gives the same terms before a(index), and `other` there."""

    index: int
    value: Number
    other: Number
    explanation: str


@with_any_digits
@dataclass(frozen=True)
class Prediction:
    """One way for a sequence to go on.

    `next` has as many of the terms asked for as the rule or the known sequence gives, and one for a guess.
    `probability` is that of the first of them alone.
    """

    next: list[Number]
    probability: float
    method: str
    kind: Kind
    explanation: str
    suspect: Suspect | None = None
    known_as: str | None = None  # a known sequence that agrees with the rule
    stopped: Stop | None = field(default=None, kw_only=True)  # why `next` was cut short
    departure: Departure | None = field(default=None, kw_only=True)
    parting: Parting | None = field(default=None, kw_only=True)
    offset: int = field(default=0, repr=False)
    evidence: dict[str, float] = field(default_factory=dict, repr=False)
    # `rules` all give next[0], the stated one first. `grounds` go with them, to state another if the first ends
    # early. `exception` is a given term that they do not give. None is a field, so a table shows plain data.
    if TYPE_CHECKING:
        rules: tuple[Continuation, ...] = ()
        grounds: tuple[Ground, ...] = ()
        exception: Suspect | None = None
    else:
        rules: InitVar = ()
        grounds: InitVar = ()
        exception: InitVar = None

        def __post_init__(self, rules, grounds, exception):
            vars(self).update(rules=rules, grounds=grounds, exception=exception)

    def __copy__(self) -> Prediction:
        return replace(self)

    def __deepcopy__(self, _memo: object) -> Prediction:
        return replace(self, next=list(self.next), evidence=dict(self.evidence))

    def __getstate__(self) -> dict[str, Any]:
        """Rules hold closures and FLINT's objects, so a pickle has their programs in their place."""
        programs = {language: self.code(language) for language in get_args(Language)}
        return vars(self) | {"next": list(self.next), "rules": (), "grounds": (), "programs": programs}

    def _code_of(self, rule: Any, language: Language) -> str | None:
        if not (typo := self.exception):
            return rule.code(language, self.offset)
        from nextterm.asking.exceptions import code_with_exception

        return code_with_exception(rule, typo.position - 1, typo.given, typo.expected, language, self.offset)

    @any_digits
    def code(self, language: str) -> str | None:
        """A standalone program that defines a(n), if the language can express a rule that gives `next`."""
        from nextterm.rules.programs import finished

        known = next((each for each in get_args(Language) if each == str(language).strip().lower()), None)
        if known is None:
            raise InputError(
                f"there is no language {language!r}; choose among {', '.join(get_args(Language))}"
            )
        for rule in self.rules:
            if (code := self._code_of(rule, known)) and (
                rule is self.rules[0] or continued(rule, len(self.next)).terms == self.next
            ):
                return finished(known, code)
        return vars(self).get("programs", {}).get(known)

    @any_digits
    def to_json(self) -> dict[str, Any]:
        """Terms are strings, which no reader of JSON rounds."""
        entry = {
            "next": texts_of(self.next),
            **{name: getattr(self, name) for name in ("probability", "method", "kind", "explanation")},
            **{name: value for name in ("known_as", "stopped") if (value := getattr(self, name))},
        }
        if typo := self.suspect:
            entry["suspect"] = vars(typo) | {"given": str(typo.given), "expected": str(typo.expected)}
        if left := self.departure:
            entry["departure"] = vars(left) | {
                "given": texts_of(left.given),
                "expected": texts_of(left.expected),
            }
        if parting := self.parting:
            entry["parting"] = vars(parting) | {"value": str(parting.value), "other": str(parting.other)}
        return entry


def covers_all(prediction: Prediction, length: int) -> bool:
    """Whether its reason accounts for each of the `length` given terms."""
    if prediction.kind == "match":
        return matches_all(prediction.evidence, length)
    return (
        prediction.kind == "rule" and _leaves_none_out(prediction.evidence) and is_whole(prediction.rules[0])
    )


def mixed(first: Prediction, others: Sequence[Prediction], share: float) -> list[Prediction]:
    """`first` comes from a reading that has probability `share`, and the others from the opposite one."""
    scaled = [replace(each, probability=each.probability * (1 - share)) for each in others]
    agreeing = sum(each.probability for each in scaled if each.next[0] == first.next[0])
    rest = [each for each in scaled if each.next[0] != first.next[0]]
    return sorted(
        [replace(first, probability=first.probability + agreeing), *rest], key=lambda each: -each.probability
    )


def first_difference(one: Continuation, other: Continuation, count: int) -> tuple[int, Number, Number] | None:
    """How far ahead two rules first disagree, within `count` terms, and their terms there."""
    theirs = other.extend(count)
    pairs = enumerate(zip(one.extend(len(theirs)), theirs))
    return next(((ahead, *pair) for ahead, pair in pairs if pair[0] != pair[1]), None)


def _is_rival(reason: Reason, stated: Reason) -> bool:
    if reason.kind == "match":
        return not reason.candidate.evidence["match_unexplained"]
    return reason.candidate.score > stated.candidate.score - _FAR_WEAKER


def prediction_of(choice: Choice, count: int, offset: int, given: int = 0) -> Prediction:
    """Stated by its best reason, unless another one gives the same terms and more of those asked for.

    It has at most a few of the `count` terms that are to follow the `given` ones.
    """
    sound = [
        (each, each.candidate.rule) for each in choice.reasons if each.kind != "guess" and each.candidate.rule
    ]
    stated, terms, few = choice.reasons[0], list[Number]([choice.value]), min(count, FEW)
    for reason, rule in sound:
        if len(terms) < few and len(more := rule.extend(few)) > len(terms) and more[: len(terms)] == terms:
            stated, terms = reason, list(more)
    sound.sort(key=lambda pair: pair[0] is not stated)
    known_as, partings = None, list[Parting]()
    for reason, rule in sound[1:]:
        names_it = reason.kind == "match" and stated.kind == "rule"
        if not (names_it or (count > 1 and _is_rival(reason, stated))):
            continue
        found = first_difference(sound[0][1], rule, LOOKED_AHEAD if names_it else min(count, LOOKED_AHEAD))
        if names_it and not found:
            known_as = reason.explanation(offset)
        elif found and found[0] < count and _is_rival(reason, stated):
            partings.append(Parting(offset + given + found[0], *found[1:], reason.explanation(offset)))
    return Prediction(
        next=terms,
        probability=choice.probability,
        method=stated.method,
        kind=stated.kind,
        explanation=stated.explanation(offset),
        known_as=known_as,
        parting=min(partings, key=lambda each: each.index, default=None),
        offset=offset,
        evidence=stated.candidate.evidence,
        rules=tuple(rule for _, rule in sound),
        grounds=tuple((each.method, each.kind, each.candidate.evidence) for each, _ in sound),
    )
