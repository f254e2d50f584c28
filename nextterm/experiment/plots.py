"""The pictures in `results/`, drawn from the records."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from nextterm.experiment.report import PUBLISHED, Records
from nextterm.experiment.results import DIGIT_BANDS
from nextterm.files import atomic_path

_LEAST_IN_BIN = 30  # rows; the share right of fewer is noise


def _members(records: Records) -> Records:
    return {name: record for name, record in records.items() if "gain" in record or name == "ensemble"}


def _scores(axes: Axes, records: Records) -> None:
    names = ["mode", *_members(records)][::-1]
    accuracies = [records[name]["accuracy"] for name in names]
    errors = [
        [abs(records[name]["interval"][end] - records[name]["accuracy"]) for name in names] for end in (0, 1)
    ]
    bars = axes.barh(names, accuracies, xerr=errors, color="#8fb4d9", label="Here, with its 95% interval")
    axes.bar_label(bars, fmt="%.3f", padding=4)
    known = [name for name in names if name in PUBLISHED]
    axes.scatter(
        [PUBLISHED[name] for name in known], known, c="#b3261e", marker="D", label="Published, on Kaggle"
    )
    axes.set(xlabel="Accuracy", title="Each member and the ensemble", xlim=(0, max(accuracies) * 1.18))
    axes.legend(loc="upper right")


def _by_size(axes: Axes, records: Records) -> None:
    bands = zip((0, *DIGIT_BANDS), DIGIT_BANDS)
    labels = [str(most) if most == less + 1 else f"{less + 1}-{most}" for less, most in bands]
    for name, record in _members(records).items():
        axes.plot([*labels, f"{DIGIT_BANDS[-1] + 1}+"], record["accuracy_by_digits"], marker="o", label=name)
    axes.set(xlabel="Digits of the answer", ylabel="Accuracy", title="Accuracy by size of the answer", ylim=0)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))


def _precision(axes: Axes, records: Records) -> None:
    for name, record in _members(records).items():
        if curve := record.get("precision_by_share"):
            axes.plot([(at + 1) / len(curve) for at in range(len(curve))], curve, label=name)
    axes.set(
        xlabel="Share of rows answered, surest first",
        ylabel="Share right",
        title="Precision against coverage",
    )
    axes.legend(loc="lower left")


def _calibration(axes: Axes, records: Records) -> None:
    axes.plot([0, 1], [0, 1], color="0.7", linestyle=":")
    for name, record in _members(records).items():
        if bins := [
            each for each in record.get("calibration", {}).get("bins", ()) if each[2] >= _LEAST_IN_BIN
        ]:
            stated, right, _ = zip(*bins)
            axes.plot(stated, right, marker="o", label=name)
    axes.set(xlabel="Probability given", ylabel="Share right", title="Calibration of the first choice")
    if len(axes.lines) > 1:
        axes.legend()


def _training(axes: Axes, records: Records) -> None:
    for name, record in records.items():
        if curve := record.get("training", {}).get("curve"):
            minutes = [point["cpu_seconds"] / 60 for point in curve]
            (line,) = axes.plot(
                minutes, [point["held_out_loss"] for point in curve], label=f"{name}, held out"
            )
            axes.plot(
                minutes, [point["loss"] for point in curve], ":", color=line.get_color(), label="training"
            )
    axes.set(xlabel="CPU minutes", ylabel="Loss, in nats a step", title="Training curves")
    if axes.lines:
        axes.legend()


@contextmanager
def picture(path: Path) -> Iterator[Axes]:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    yield axes
    with atomic_path(path) as scratch:
        figure.savefig(scratch, dpi=100)


def draw_results(folder: Path, records: Records) -> None:
    for draw in (_scores, _by_size, _precision, _calibration, _training):
        with picture(folder / f"{draw.__name__.lstrip('_')}.png") as axes:
            draw(axes, records)
