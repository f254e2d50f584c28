"""Measures the answers to questions as people type them, and the calibration of each probability that is shown.

    python benchmarks/answers.py departures|five|slips|fractions|random VALIDATION.csv

VALIDATION.csv holds whole sequences. The index is the one under NEXTTERM_HOME, and a row that it holds is left
out. No network runs, as one gives a single term and has seen most of the OEIS.
"""

import math
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from itertools import accumulate, islice, pairwise
from pathlib import Path

import click
import numpy as np

import nextterm
from nextterm.core import Terms
from nextterm.files import user_index
from nextterm.formats.kaggle import read_rows
from nextterm.lookup.index import Index, parse_text
from nextterm.rules.engine import guess_image

METHODS = {"no index": "rules,formula", "index": "rules,lookup,formula"}
BINS = (0, 0.2, 0.5, 0.8, 1.01)
CHANCE = random.Random(0)
NOISE: dict[str, Callable[[int], Iterable[int]]] = {
    "coin": lambda n: CHANCE.choices((0, 1), k=n),
    "die": lambda n: CHANCE.choices(range(1, 7), k=n),
    "digits": lambda n: CHANCE.choices(range(10), k=n),
    "walk": lambda n: accumulate(CHANCE.choices((-1, 1), k=n)),
    "0 to 99": lambda n: CHANCE.choices(range(100), k=n),
}


def report(name: str, outcomes: list[tuple[float, bool]], weights: list[float] | None = None) -> None:
    """The mean probability, the share that came true and the count: in all, and then by probability."""
    stated, right = np.array(outcomes, float).T
    weight = np.array(weights or [1.0] * len(stated))
    parts = [stated >= 0, *((low <= stated) & (stated < high) for low, high in pairwise(BINS))]
    cells = [
        "{:.2f}, {:.2f} ({})".format(*np.average([stated[part], right[part]], 1, weight[part]), part.sum())
        if part.any()
        else ""
        for part in parts
    ]
    click.echo(f"| {name} | {' | '.join(cells)} |")


def cut(rows: list[Terms], shortest: int, longest: int, ahead: int) -> Iterator[tuple[Terms, list[int]]]:
    for row in rows:
        if len(row) >= (given := CHANCE.randint(shortest, longest)) + ahead:
            yield row[:given], list(row[given : given + ahead])


def followed(rows: list[Terms]) -> Iterator[tuple[Terms, int, list[int]]]:
    """The rows that begin by a simple rule, each with the terms that it took and the rule's further ones."""
    for row in (row[:40] for row in rows):
        for given in (5, 6, 8, 11, 15):
            best = next(iter(guess_image(row[:given])), None) if given < len(row) else None
            if best and best.rule and best.score >= 8 and not best.evidence.get("skipped"):
                yield row, given, best.rule.extend(len(row) - given)
                break


def departures(rows: list[Terms], count: int) -> None:
    """How real rows leave a simple rule, and how the question is answered that ends just there."""
    from nextterm.asking.slips import repeats

    at_risk, left, sizes, exposed = Counter[int](), Counter[int](), Counter[int](), Counter[bool]()
    returns, questions = defaultdict[tuple[bool, bool], list[bool]](list), []
    for row, given, further in followed(rows):
        obeys = [term == own for term, own in zip(row[given:], further)]
        first = given + [*obeys, False].index(False)
        at_risk.update(min(at // 4 * 4, 24) for at in range(given, min(first + 1, given + len(obeys))))
        exposed[repeats(row[:first])] += first - given
        if all(obeys):
            continue
        left[min(first // 4 * 4, 24)] += 1
        sizes[(row[first] - further[first - given]).bit_length()] += 1
        after = obeys[first - given + 1 :][:7]
        for step, again in enumerate(after[: [*after, False].index(False) + 1]):
            returns[repeats(row[:first]), step > 0].append(again)
        questions += [(row[: first + 1], row[first + 1])] if first + 1 < len(row) else []
    click.echo(f"Leave after k terms: { {k: f'{left[k]}/{at_risk[k]}' for k in sorted(at_risk)} }")
    click.echo(f"Bits in the difference: {sorted(sizes.items())[:10]} of {sizes.total()}")
    for (repeating, later), each in sorted(returns.items()):
        click.echo(
            f"Obey again, {repeating=} {later=}: {sum(each)}/{len(each)}, in {exposed[repeating]} terms"
        )
    for name, methods in METHODS.items():
        answers = [(nextterm.predict(terms, methods=methods)[0], true) for terms, true in questions[:count]]
        report(
            f"At a real departure, {name}",
            [(best.probability, best.next == [true]) for best, true in answers],
        )
        click.echo(f"Called a typo: {sum(bool(best.suspect) for best, _ in answers)} of {len(answers)}")


def five(rows: list[Terms], count: int) -> None:
    questions = list(islice(cut(rows, 4, 15, 5), count))
    for name, methods in METHODS.items():
        answers = [(nextterm.predict(terms, count=5, methods=methods)[0], true) for terms, true in questions]
        report(
            f"4 to 15 terms, {name}", [(best.probability, best.next[0] == true[0]) for best, true in answers]
        )
        for low, high in ((4, 7), (8, 11), (12, 15), (4, 15)):
            part = [answer for answer, (terms, _) in zip(answers, questions) if low <= len(terms) <= high]
            first, whole = (sum(best.next[:n] == true[:n] for best, true in part) / len(part) for n in (1, 5))
            click.echo(f"{low} to {high} given, {len(part)} rows: next {first:.3f}, all five {whole:.3f}")


def mistyped(term: int) -> int:
    digits, sign = str(abs(term)), -1 if term < 0 else 1
    at = CHANCE.randrange(len(digits))
    before, digit, after = digits[:at], digits[at], digits[at + 1 :]
    slips = {
        f"{before}{(int(digit) + CHANCE.choice((1, -1))) % 10}{after}": 25,
        f"{before}{CHANCE.randrange(10)}{after}": 25,
        before + after[:1] + digit + after[1:]: 15,
        before + after or digits: 12,
        before + 2 * digit + after: 10,
        str(abs(term) + CHANCE.randint(-20, 20)): 10,
        str(min(term, abs(term))): 20,
    }
    typed = sign * int(CHANCE.choices(list(slips), list(slips.values()))[0])
    return typed if typed != term else mistyped(term)


def slips(rows: list[Terms], count: int) -> None:
    """Each row is asked as it is and with one slip. The second weighs a fifth, as the assumed rate has it."""
    slip, following, weights, named = [], [], [], Counter[str]()
    for terms, true in islice(cut(rows, 6, 20, 1), count):
        at = CHANCE.randrange(len(terms))
        clean = nextterm.predict(terms, methods=METHODS["no index"])[0]
        best = nextterm.predict(
            (*terms[:at], mistyped(terms[at]), *terms[at + 1 :]), methods=METHODS["no index"]
        )[0]
        following.append((best.probability, best.next == true))
        named["clean rows called mistyped"] += bool(clean.suspect)
        if at and clean.kind == "rule" and clean.probability >= 0.9:
            place = "last" if at == len(terms) - 1 else "inner"
            named[f"{place} slips in rows with a sure rule"] += 1
            named[f"{place} slips named"] += bool(best.suspect and best.suspect.position == at + 1)
        for answer, position, weight in ((clean, None, 0.8), (best, at + 1, 0.2)):
            if answer.departure and answer.departure.slip_probability is not None:
                slip.append((answer.departure.slip_probability, answer.departure.position == position))
                weights.append(weight)
    report("The next term, after a slip", following)
    report("That a term is a slip", slip, weights)
    click.echo(sorted(named.items()))


def real_fractions() -> Iterator[list[Fraction]]:
    """Known sequences whose names differ only in "numerator" and "denominator"."""
    index, halves = Index(user_index()), defaultdict[str, dict[bool, Terms]](dict)
    for source in range(len(index)):
        name = index.title(source)[1]
        if (blank := re.sub("[Nn]umerator|[Dd]enominator", "#", name)) != name:
            halves[blank]["umerator" in name] = parse_text(index.text(source))
    # Convergents to square roots would be half of all.
    for name, pair in halves.items():
        if len(pair) == 2 and ("convergents" not in name or CHANCE.random() < 0.1):
            both = list(zip(pair[True], pair[False]))
            if all(below > 0 and math.gcd(above, below) == 1 for above, below in both):
                yield [Fraction(*each) for each in both]


def fractions(_rows: list[Terms], count: int) -> None:
    outcomes = []
    for row in islice(real_fractions(), count):
        if len(row) > (given := CHANCE.randint(4, 15)):
            best = nextterm.predict(row[:given], methods=METHODS["no index"])[0]
            outcomes.append((best.probability, best.next == [row[given]]))
    report("Real fractions, no index", outcomes)


def noise(_rows: list[Terms], count: int) -> None:
    for kind, draw in NOISE.items():
        rows = [list(draw(CHANCE.randint(11, 50))) for _ in range(count // (3 if kind == "coin" else 6))]
        answers = [nextterm.predict(row[:-1], methods=METHODS["index"])[0] for row in rows]
        report(
            f"Random: {kind}", [(best.probability, best.next == row[-1:]) for best, row in zip(answers, rows)]
        )
        click.echo(f"The highest: {max(best.probability for best in answers):.2f}")


MEASURES = {"departures": departures, "five": five, "slips": slips, "fractions": fractions, "random": noise}


@click.command(help=__doc__)
@click.argument("measure", type=click.Choice(list(MEASURES)))
@click.argument("table", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--rows", "count", default=600, help="The most questions to ask.")
def main(measure: str, table: Path, count: int) -> None:
    index = Index(user_index())
    MEASURES[measure]([row for row in read_rows(table).values() if index.span_of(row) == (0, 0)], count)


if __name__ == "__main__":
    main()
