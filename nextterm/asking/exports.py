"""A prediction as a b-file, a picture or a program."""

import math
from collections.abc import Sequence
from pathlib import Path

from nextterm.asking.prediction import Prediction
from nextterm.core import InputError, Language, Number
from nextterm.files import atomic_path, write_text

PICTURE_ENDINGS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_LINEAR_UP_TO = 10_000  # times the median size of the terms
_MARKED_UP_TO = 200


def _mended(prediction: Prediction, given: Sequence[Number]) -> list[Number]:
    terms = list(given)
    if prediction.suspect:
        terms[prediction.suspect.position - 1] = prediction.suspect.expected
    return terms


def write_b_file(path: Path, prediction: Prediction, given: Sequence[Number]) -> None:
    offset, terms = prediction.offset, [*_mended(prediction, given), *prediction.next]
    if any(term.denominator > 1 for term in terms):
        raise InputError("a b-file holds integers, and these terms are fractions")
    notes = [
        f"From a({offset + len(given)}) on, the terms are conjectured: {' '.join(prediction.explanation.split())}"
    ]
    if typo := prediction.suspect:
        notes.append(f"a({offset + typo.position - 1}) was given as {typo.given}, a likely typo.")
    lines = [*(f"# {note}" for note in notes), *(f"{n} {term}" for n, term in enumerate(terms, offset))]
    write_text(path, "\n".join(lines) + "\n")


def program(prediction: Prediction, given: int, language: Language) -> str | None:
    """The rule's code; in Python it also prints the terms when it is run as a script."""
    code = prediction.code(language)
    if code is None or language != "python":
        return code
    indices = f"range({prediction.offset}, {prediction.offset + given + len(prediction.next)})"
    return (
        f'{code.rstrip()}\n\n\nif __name__ == "__main__":\n    import sys\n\n'
        f'    sys.set_int_max_str_digits(0)\n    print(*map(a, {indices}), sep=", ")\n'
    )


def _logarithm(term: Number) -> float:
    """Of 1 + |term|, with its sign, for terms too large for a float as well."""
    size = math.log10(abs(term.numerator) + term.denominator) - math.log10(term.denominator)
    return size if term >= 0 else -size


def draw(path: Path, prediction: Prediction, given: Sequence[Number]) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

    terms = [*given, *prediction.next]
    sizes = sorted(max(term, -term) for term in terms)
    is_linear = sizes[-1] <= min(_LINEAR_UP_TO * max(sizes[len(sizes) // 4], 1), 10**300)
    heights = [float(term) if is_linear else _logarithm(term) for term in terms]
    indices, split = range(prediction.offset, prediction.offset + len(terms)), len(given)
    size = 6 if len(terms) <= _MARKED_UP_TO else 1
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.plot(indices[:split], heights[:split], "o", markersize=size, label="Given")
    label = f"Predicted by a {prediction.kind}, probability {prediction.probability:.2f}"
    axes.plot(indices[split:], heights[split:], "D", markersize=max(size, 3), color="#b3261e", label=label)
    if typo := prediction.suspect:
        axes.plot(
            indices[typo.position - 1], heights[typo.position - 1], "kx", markersize=12, label="Likely typo"
        )
    axes.set(xlabel="n", ylabel="a(n)" if is_linear else "log10(1 + |a(n)|), with the sign of a(n)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=120)
