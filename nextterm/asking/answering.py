"""From a question to its predictions, which get better as the costlier methods run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from nextterm.asking.continuing import Budget
from nextterm.asking.lengthening import lengthened
from nextterm.asking.prediction import FEW, Prediction, fits_all, matches_all, prediction_of
from nextterm.choices import Choice
from nextterm.core import Candidate, Effort, InputError, Terms
from nextterm.formats.question import Question
from nextterm.formats.terms import MAX_TERMS
from nextterm.predictor import predict_in_stages
from nextterm.rules.simplest import is_elementary, is_obvious

_SETTLED = 0.8  # a typo or a recurrence over the rationals this likely spares the later stages

Revision = Callable[
    [list[Prediction], list[Choice]], tuple[list[Prediction], bool]
]  # and whether that settles it


def _is_obvious(first: Choice, length: int) -> bool:
    """A plain rule with half of the terms to spare leaves no room for a typo, or for a simpler rule in fractions."""
    return any(
        kind == "rule" and is_elementary(candidate) and 2 * candidate.evidence["spare"] >= length
        for at, (_, kind, candidate) in enumerate(first.reasons)
        if at == 0 or is_obvious(candidate)
    )


def _is_known(first: Choice, length: int) -> bool:
    """Terms that a known sequence has hold no typo."""
    return any(
        each.kind == "match" and matches_all(each.candidate.evidence, length) for each in first.reasons
    )


def _with_rules(choices: list[Choice]) -> list[Candidate]:
    return [each for choice in choices for method, each in choice.backing if method != "lookup" and each.rule]


def _offering_both(predictions: list[Prediction], top: int) -> list[Prediction]:
    """The likeliest. Where a term may be a slip, they include one for each reading of it."""
    shown = predictions[:top]
    if top > 1 and shown[0].departure and len({bool(each.exception) for each in shown}) == 1:
        other = [each for each in predictions[top:] if bool(each.exception) != bool(shown[0].exception)]
        shown[-1:] = other[:1] or shown[-1:]
    return shown


@dataclass(frozen=True)
class Asker:
    methods: Sequence[str]
    effort: Effort
    count: int = 1
    top: int = 3
    announce: Callable[[str], None] = lambda _step: None

    def __post_init__(self) -> None:
        if not 1 <= self.count <= MAX_TERMS or self.top < 1:
            raise InputError(f"ask for 1 to {MAX_TERMS:,} terms, and at least one prediction")

    def predictions(self, choices: list[Choice], place: tuple[int, int]) -> list[Prediction]:
        """`place` is the offset of the given terms, and their number."""
        return [prediction_of(choice, self.count, *place) for choice in choices[: self.top]]

    def answers(self, question: Question) -> Iterator[list[Prediction]]:
        """The best predictions so far, after each stage. The last ones are the answer."""
        offset = question.offset or 0
        if question.denominators:
            stages = self._of_fractions(question.terms, question.denominators, offset)
        else:
            stages = self._of_integers(question.terms, offset)
        return (_offering_both(predictions, self.top) for predictions in stages)

    def continued(self, predictions: list[Prediction], budget: Budget) -> list[Prediction]:
        """The answer, with as many terms as were asked for. The stages compute only the first few."""
        return lengthened(predictions, self.count, budget)

    def _stages(self, *rows: Terms) -> Iterator[list[list[Choice]]]:
        return predict_in_stages(rows, self.methods, self.effort, self.announce)

    def _of_integers(self, terms: Terms, offset: int) -> Iterator[list[Prediction]]:
        revise: Revision | None = None
        for stage, (choices,) in enumerate(self._stages(terms)):
            # A revision may reorder them, so the answer must not depend on how many are shown.
            as_typed = [
                prediction_of(each, self.count, offset, len(terms)) for each in choices[: max(self.top, 3)]
            ]
            if stage == 0 and "rules" in self.methods and not _is_obvious(choices[0], len(terms)):
                yield as_typed
                revise = self._in_fractions(terms, offset) or self._near_rule(terms, choices, offset)
            predictions, is_settled = revise(as_typed, choices) if revise else (as_typed, False)
            yield predictions
            if is_settled:
                return

    def _in_fractions(self, terms: Terms, offset: int) -> Revision | None:
        from nextterm.asking.fractions import joined, leaving_integers

        if not (found := leaving_integers(terms, min(self.count, FEW), offset)):
            return None
        return lambda as_typed, _: (joined(found, as_typed), found.probability >= _SETTLED)

    def _near_rule(self, terms: Terms, choices: list[Choice], offset: int) -> Revision:
        from nextterm.asking.departing import with_departure, with_near_miss
        from nextterm.asking.typos import find_near_miss

        self.announce("typos")
        miss = None if _is_known(choices[0], len(terms)) else find_near_miss(terms, _with_rules(choices))
        if miss is None:
            return lambda as_typed, _: (with_departure(as_typed, terms), False)
        (mended,) = next(self._stages(miss.mended))
        chosen = next((each for each in mended if each.value == miss.candidate.value), mended[0])
        by_rule = prediction_of(chosen, self.count, offset, len(terms))
        named = (
            each for each in chosen.reasons if each.kind == "rule" and each.candidate.family == "classic"
        )
        parent = next(
            (each.explanation(offset) for each in named if fits_all(each.candidate)), by_rule.explanation
        )

        def revise(as_typed: list[Prediction], choices: list[Choice]) -> tuple[list[Prediction], bool]:
            odds = miss.odds(_with_rules(choices))
            if by_rule.kind != "rule":
                return with_departure(as_typed, terms), False
            return with_near_miss(as_typed, by_rule, parent, miss, odds), odds.slip >= _SETTLED

        return revise

    def _of_fractions(self, above: Terms, below: Terms, offset: int) -> Iterator[list[Prediction]]:
        from nextterm.asking.fractions import by_parts, by_recurrence, joined

        few = min(self.count, FEW)
        whole = by_recurrence(above, below, few, offset) if "rules" in self.methods else None
        for numerators, denominators in self._stages(above, below):
            apart = by_parts(numerators, denominators, few, offset)
            yield joined(whole, apart) if whole else apart
            if whole and whole.probability >= _SETTLED:
                return
