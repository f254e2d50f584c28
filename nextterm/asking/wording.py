"""Predictions as text for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from operator import sub

from nextterm.asking.continuing import texts_of
from nextterm.asking.prediction import LOOKED_AHEAD, Departure, Prediction, first_difference, is_whole
from nextterm.core import Number
from nextterm.rules.notation import number

DOUBTFUL = 0.3  # below this, the answer begins by saying that it is in doubt
_SURE, _WORTH_LISTING = 0.95, 0.02
_FEW_TERMS = 20
_ROWS_SHOWN, _WIDEST_ROW = 14, 160
_WHY_FEWER = {
    "guess": "A guess is for one term",
    "match": "The known sequence ends",
    "rule": "The rule determines no further term at a bearable cost",
    "time": "The limit on time was reached (--seconds raises it)",
    "memory": "The limit on memory was reached",
    "interrupted": "The continuation was interrupted",
}


def _probability(value: float) -> str:
    """Held-out rows cannot tell certainty from one error in a thousand."""
    return (
        "over 0.999" if value > 0.999 else f"{value:.3f}" if value > 0.99 or value < 0.01 else f"{value:.2f}"
    )


def _terms(first: int, terms: Sequence[Number]) -> str:
    indices = f"{first}..{first + len(terms) - 1}" if len(terms) > 1 else first
    return f"a({indices}) = {', '.join(texts_of(terms))}"


def _headline(prediction: Prediction, first: int) -> str:
    alone = f" for a({first}) alone" if len(prediction.next) > 1 else ""
    return f"{_terms(first, prediction.next)}    probability {_probability(prediction.probability)}{alone}"


def _read(given: Sequence[Number], offset: int) -> str:
    first = f"a({offset}) = {number(given[0])}"
    if len(given) == 1:
        return f"Read 1 term, {first}."
    return f"Read {len(given):,} terms, from {first} to a({offset + len(given) - 1}) = {number(given[-1])}."


def _departure(departure: Departure, offset: int, given: int) -> Iterator[str]:
    at, excesses = offset + departure.position - 1, list(map(sub, departure.given, departure.expected))
    amounts = ", ".join(f"{number(abs(each))} {'more' if each > 0 else 'less'}" for each in excesses)
    follows = f"The sequence follows {departure.rule}{',' * (',' in departure.rule)}"
    if departure.position + len(excesses) > given:
        yield f"{follows} up to a({at - 1}), and then is {amounts}."
    else:
        yield f"{follows} except at a({at}), which is {amounts}."
    if departure.slip_probability is not None:
        yield f"That a({at}) is a slip has probability {_probability(departure.slip_probability)}."


def _standing(prediction: Prediction, given: int) -> str:
    if prediction.kind == "guess":
        return "Only a guess: no rule or known sequence was found that gives it."
    if prediction.kind == "match":
        return "A match with a known sequence. Yours may still differ from it."
    skipped, spare = int(prediction.evidence.get("skipped", 0)), prediction.evidence.get("spare")
    fitted = f"the last {given - skipped:,} of {given:,} terms" if skipped else f"all {given:,} terms"
    if "step" in prediction.evidence and not is_whole(prediction.rules[0]):
        fitted = "a part of the terms"
    fitted = f"the other {given - 1:,} terms" if prediction.exception else fitted
    left = int(spare or 0) - bool(prediction.exception)
    margin = "" if spare is None else f", with {f'{left:,}' if left > 0 else 'none'} to spare"
    return f"A rule that fits {fitted}{margin}. A conjecture, not a proof."


def why_fewer(prediction: Prediction, count: int) -> str:
    cause = _WHY_FEWER[prediction.stopped or prediction.kind]
    return f"{cause}, so this is {len(prediction.next):,} of the {count:,} terms asked for."


def _rows(prediction: Prediction, given: Sequence[Number]) -> Iterator[str]:
    """A triangle's last rows, with the predicted terms in brackets."""
    count = len(given) + len(prediction.next)
    lengths = prediction.rules[0].row_lengths(count) if prediction.rules else None
    remaining = enumerate(chain(given, prediction.next))
    rows = [row for length in lengths or () if (row := list(islice(remaining, length)))]
    shown = [
        [number(term) if at < len(given) else f"[{number(term)}]" for at, term in row]
        for row in rows[-_ROWS_SHOWN:]
    ]
    widths = [
        max(len(row[k]) for row in shown if k < len(row)) for k in range(max(map(len, shown), default=0))
    ]
    if sum(widths) + len(widths) > _WIDEST_ROW:
        widths = [0] * len(widths)
    yield from ["  ..."] * (len(shown) < len(rows))
    yield from ("  " + " ".join(map(str.rjust, row, widths)) for row in shown)


def _deciding(predictions: Sequence[Prediction], first: int) -> Iterator[str]:
    """Which further term would tell the stated rule from its closest rival."""
    best, offset = predictions[0], predictions[0].offset
    rivals = [
        rule for each in predictions[1:] if each.probability >= _WORTH_LISTING for rule in each.rules[:1]
    ]
    for rival in [*rivals, *best.rules[1:]] if best.rules else ():
        if parting := first_difference(best.rules[0], rival, LOOKED_AHEAD):
            at, mine, theirs = parting
            yield f"a({first + at}) would decide: it is {number(mine)} by the first answer, and {number(theirs)} by"
            yield f"  {rival.describe(offset)}"
            return
    if best.kind != "guess":
        yield f"a({first}) would decide whether the first answer holds."


def _alternatives(predictions: Sequence[Prediction]) -> list[Prediction]:
    """Where a term may be a slip, the best one for the other reading of it is listed, however unlikely."""
    best, *others = predictions
    opposite = next((each for each in others if bool(each.exception) != bool(best.exception)), None)
    is_open = best.departure and (best.departure.slip_probability or 0) < _SURE
    return [
        each
        for each in others
        if each.probability >= _WORTH_LISTING or best.probability < DOUBTFUL or (is_open and each is opposite)
    ]


def answer_lines(predictions: Sequence[Prediction], given: Sequence[Number], count: int) -> Iterator[str]:
    best, first = predictions[0], predictions[0].offset + len(given)
    if best.probability < DOUBTFUL and best.kind == "guess":
        yield "nextterm does not know how this sequence goes on. Its best guess:"
    elif best.probability < DOUBTFUL:
        yield f"These terms do not settle how the sequence goes on. The likeliest {best.kind}:"
    yield _headline(best, first)
    yield best.explanation
    if typo := best.suspect:
        slip = best.departure and best.departure.slip_probability
        yield (
            f"Likely typo: term {typo.position:,}, a({best.offset + typo.position - 1}), is given as "
            f"{number(typo.given)}, where the rule has {number(typo.expected)}."
            + (f" That it is one has probability {_probability(slip)}." if slip else "")
        )
    yield from _rows(best, given)
    yield _standing(best, len(given))
    if best.known_as:
        yield f"Also a match with a known sequence: {best.known_as}"
    if parting := best.parting:
        yield (
            f"Another reason gives the same terms up to a({parting.index - 1}), and then "
            f"{number(parting.other)} for {number(parting.value)}: {parting.explanation}"
        )
    if best.departure and not best.suspect:
        yield from _departure(best.departure, best.offset, len(given))
    if len(best.next) < count:
        yield why_fewer(best, count)
    yield _read(given, best.offset)
    if others := _alternatives(predictions):
        yield from ("", "Alternatives:")
        for each in others:
            yield _headline(each, first)
            yield f"  {each.explanation}"
            yield from [f"  {why_fewer(each, count)}"] if each.stopped else ()
    if (
        len(given) < _FEW_TERMS
        and best.probability < _SURE
        and not best.parting
        and (lines := list(_deciding(predictions, first)))
    ):
        yield from ("", *lines)
