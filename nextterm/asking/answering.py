"""From a question to its predictions, which get better as the costlier methods run."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from nextterm.asking.continuing import Budget
from nextterm.asking.lengthening import lengthened
from nextterm.asking.prediction import FEW, Prediction, prediction_of
from nextterm.choices import Choice
from nextterm.core import Effort, InputError, Number, Terms
from nextterm.formats.question import Question
from nextterm.formats.terms import MAX_TERMS
from nextterm.predictor import predict_in_stages

_LIKELY = 0.5


def _merged(first: list[Prediction], others: list[Prediction]) -> list[Prediction]:
    """The others share the probability that the first ones leave, and repeat none of their values."""
    kept: dict[Number, Prediction] = {each.next[0]: each for each in first}
    left = 1 - sum(each.probability for each in first)
    for each in sorted(others, key=lambda each: -each.probability):
        kept.setdefault(each.next[0], replace(each, probability=each.probability * left))
    return sorted(kept.values(), key=lambda each: -each.probability)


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

    def predictions(self, choices: list[Choice], offset: int) -> list[Prediction]:
        return [prediction_of(choice, self._few, offset) for choice in choices[: self.top]]

    def answers(self, question: Question) -> Iterator[list[Prediction]]:
        """The best predictions so far, after each stage. The last ones are the answer."""
        offset = question.offset or 0
        if question.denominators:
            stages = self._of_fractions(question.terms, question.denominators, offset)
        else:
            stages = self._of_integers(question.terms, offset)
        return (predictions[: self.top] for predictions in stages)

    def continued(self, predictions: list[Prediction], budget: Budget) -> list[Prediction]:
        """The answer, with as many terms as were asked for. The stages compute only the first few."""
        return lengthened(predictions, self.count, budget)

    @property
    def _few(self) -> int:
        return min(self.count, FEW)

    def _stages(self, *rows: Terms) -> Iterator[list[list[Choice]]]:
        return predict_in_stages(rows, self.methods, self.effort, self.announce)

    def _of_integers(self, terms: Terms, offset: int) -> Iterator[list[Prediction]]:
        for stage, (choices,) in enumerate(self._stages(terms)):
            as_typed = self.predictions(choices, offset)
            yield as_typed
            if stage == 0 and (corrected := self._corrected(terms, choices, offset)):
                yield _merged(corrected, as_typed)
                return

    def _corrected(self, terms: Terms, choices: list[Choice], offset: int) -> list[Prediction]:
        """The prediction after a likely typo is mended. Terms that a known sequence has are no typo."""
        known = any(
            reason.kind == "match" and not reason.candidate.evidence["match_unexplained"]
            for reason in choices[0].reasons
        )
        if known or "rules" not in self.methods:
            return []
        from nextterm.asking.typos import find_typo

        self.announce("typos")
        by_rules = [
            candidate for choice in choices for method, candidate in choice.backing if method == "rules"
        ]
        if not (suspect := find_typo(terms, by_rules)):
            return []
        mended = (*terms[: suspect.position - 1], suspect.expected, *terms[suspect.position :])
        (choices,) = next(self._stages(mended))
        first = replace(prediction_of(choices[0], self._few, offset), suspect=suspect)
        return [first] if first.kind == "rule" and first.probability >= _LIKELY else []

    def _of_fractions(self, above: Terms, below: Terms, offset: int) -> Iterator[list[Prediction]]:
        from nextterm.asking.fractions import by_parts, by_recurrence

        whole = by_recurrence(above, below, self._few, offset) if "rules" in self.methods else []
        for numerators, denominators in self._stages(above, below):
            apart = by_parts(numerators, denominators, self._few, offset)
            likeliest = sorted([*whole, *apart], key=lambda each: -each.probability)
            predictions = _merged(likeliest[:1], likeliest[1:]) if whole else _merged([], apart)
            yield predictions
            if whole and whole[0].probability >= _LIKELY:
                return
