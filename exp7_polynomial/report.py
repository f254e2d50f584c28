"""The table, the record and the loss curve that go into `results/`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from nextterm.experiment.plots import _training, picture
from nextterm.experiment.report import _as_json, _markdown
from nextterm.experiment.workspace import Experiment
from nextterm.files import write_text
from nextterm.neural.polynomial_encoding import Pair
from nextterm.scoring import interval

TEST_SETS = {"random": "Random split", "unseen": "Unseen patterns"}
PUBLISHED = {"random": "0.971"}  # by jaymody/seq2seq-polynomial, on its own data
EXAMPLES = 3


def _score(pairs: list[Pair], expansions: Mapping[str, str]) -> dict[str, Any]:
    right = sum(expansions[factored] == answer for factored, answer in pairs)
    return {
        "lines": len(pairs),
        "wrong": len(pairs) - right,
        "accuracy": right / len(pairs),
        "interval": interval(right, len(pairs)),
    }


def _scores_table(scores: Mapping[str, dict[str, Any]]) -> str:
    rows = [
        {
            "Test set": TEST_SETS[name],
            "Lines": f"{score['lines']:,}",
            "Wrong": f"{score['wrong']:,}",
            "Exact matches": f"{score['accuracy']:.5f}",
            "95% interval": "{:.4f} to {:.4f}".format(*score["interval"]),
            "Published": PUBLISHED.get(name, ""),
        }
        for name, score in scores.items()
    ]
    return _markdown(pd.DataFrame(rows))


def _examples_table(tests: Mapping[str, list[Pair]], expansions: Mapping[str, str]) -> str:
    rows = [
        {
            "Test set": TEST_SETS[name],
            "Line": f"`{factored}`",
            "The model wrote": f"`{expansions[factored]}`",
            "Verdict": "right" if right else f"wrong: `{answer}`",
        }
        for right in (True, False)
        for name, pairs in tests.items()
        for factored, answer in [pair for pair in pairs if (expansions[pair[0]] == pair[1]) == right][
            :EXAMPLES
        ]
    ]
    return _markdown(pd.DataFrame(rows))


def write_report(
    experiment: Experiment,
    tests: Mapping[str, list[Pair]],
    expansions: Mapping[str, str],
    data: dict[str, Any],
    model: dict[str, Any],
) -> str:
    """Writes the three files and returns the table. `model` is the checkpoint's description."""
    scores, training = {name: _score(pairs, expansions) for name, pairs in tests.items()}, model["training"]
    record = {
        "accuracy": scores["random"]["accuracy"],
        "scored_on": f"a random {scores['random']['lines']:,} lines from {data['source']}",
        **scores,
        "data": data,
        "settings": model["settings"],
        "training": training,
    }
    introduction = (
        f"Lines from {data['source']}. The model has {training['parameters']:,} weights, "
        f"trained for {training['cpu_seconds'] / 60:.1f} CPU minutes.\n"
    )
    if model["data"]["fingerprint"] != data["fingerprint"] or "earlier" in model:
        introduction += "It was not trained on this split alone, so it may have seen the unseen patterns.\n"
    table = "\n".join([introduction, _scores_table(scores), _examples_table(tests, expansions)])

    stem = experiment.workspace.results / experiment.name
    with picture(stem.with_suffix(".png")) as axes:
        _training(axes, {experiment.name: record})
        axes.set(yscale="log", ylabel="Loss, in nats a token", title="Training curve")
    write_text(stem.with_suffix(".json"), _as_json(record))
    write_text(stem.with_suffix(".md"), table)
    return table
