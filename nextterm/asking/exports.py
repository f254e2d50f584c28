"""A prediction as a b-file, a picture or a program."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from operator import attrgetter
from pathlib import Path

from nextterm.asking.continuing import texts_of
from nextterm.asking.prediction import Prediction
from nextterm.asking.wording import why_fewer
from nextterm.core import InputError, Language, Number
from nextterm.files import atomic_path, atomic_text, is_stream
from nextterm.rules.notation import number

_PICTURE_ENDINGS = (".png", ".svg", ".pdf", ".jpg", ".jpeg")
_LINEAR_UP_TO = 10_000  # times the median size of the terms
_MARKED_UP_TO, _AS_VECTORS_UP_TO = 200, 10_000  # terms


def refuse_fractions(terms: Iterable[Number]) -> None:
    if max(map(attrgetter("denominator"), terms), default=1) > 1:
        raise InputError("a b-file holds integers, and these terms are fractions")


def write_b_file(path: Path, prediction: Prediction, given: Sequence[Number], count: int, step: int) -> None:
    """`step` is -1 if the user's indices fall, so that each term keeps its index as well as its value."""
    refuse_fractions(chain(given, prediction.next))
    offset, explanation = prediction.offset, " ".join(prediction.explanation.split())
    notes = [f"From a({step * (offset + len(given))}) on, the terms are conjectured: {explanation}"]
    if step < 0:
        notes.append("That rule's a(n) is this file's a(-n).")
    if typo := prediction.suspect or prediction.exception:
        notes.append(
            f"a({step * (offset + typo.position - 1)}) is kept as given, but may be a typo. "
            f"The conjectured terms assume {number(typo.expected)} there."
        )
    if len(prediction.next) < count:
        notes.append(why_fewer(prediction, count))
    texts = chain(texts_of(given), texts_of(prediction.next))
    with atomic_text(path) as file:
        file.writelines(f"# {note}\n" for note in notes)
        file.writelines(f"{step * n} {text}\n" for n, text in enumerate(texts, offset))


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


def picture_format(path: Path) -> str:
    """By the name's ending. A stream, such as `-`, needs none."""
    if path.suffix.lower() in _PICTURE_ENDINGS:
        return path.suffix.lower()[1:]
    if is_stream(path):
        return "png"
    raise InputError(f"{path}: a picture's name must end in one of {' '.join(_PICTURE_ENDINGS)}")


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
    plot = partial(axes.plot, rasterized=len(terms) > _AS_VECTORS_UP_TO)
    plot(indices[:split], heights[:split], "o", markersize=size, label="Given")
    label = f"Predicted by a {prediction.kind}, probability {prediction.probability:.2f}"
    plot(indices[split:], heights[split:], "D", markersize=max(size, 3), color="#b3261e", label=label)
    if typo := prediction.suspect:
        axes.plot(
            indices[typo.position - 1], heights[typo.position - 1], "kx", markersize=12, label="Likely typo"
        )
    axes.set(xlabel="n", ylabel="a(n)" if is_linear else "log10(1 + |a(n)|), with the sign of a(n)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=120, format=picture_format(path))
