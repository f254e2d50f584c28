"""The records and the table that go into `results/`."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nextterm.checkpoint import Checkpoint
from nextterm.experiment.candidates import Stored
from nextterm.experiment.results import COMBINATIONS, Scores
from nextterm.experiment.workspace import Experiment, Workspace
from nextterm.files import write_text

Records = dict[str, dict[str, Any]]

# Kaggle scores: Kyubyong/integer_sequence_learning for the networks, and ptyshevs/int_seq for the best entry.
PUBLISHED = {
    "mode": 0.0575,
    "exp1_number": 0.146,
    "exp2_digit": 0.135,
    "the original's rule": 0.155,
    "both networks": 0.155,
    "ensemble": 0.2525,
}
_VARIANTS = ("the original's rule", *COMBINATIONS, "Kaggle's files alone")


def _commit() -> str | None:
    if not Path(".git").exists():
        return None
    return subprocess.run(["git", "rev-parse", "--short", "HEAD"], capture_output=True, text=True).stdout.strip()


def make_records(workspace: Workspace, members: Mapping[str, Stored], scores: Scores, scored_on: str) -> Records:
    """A record for each line of the table, in its order."""
    cost = {m: 1000 * each.record.cpu_seconds["test"] / each.record.rows["test"] for m, each in members.items()}
    records = {"mode": scores["mode"].record()}
    for member, stored in members.items():
        record = records[stored.folder.name] = scores[member].record()
        record["accuracy_unranked"] = scores[f"{member} unranked"].accuracy
        record["gain"] = scores["ensemble"].accuracy - scores[f"without {member}"].accuracy
        record["cpu_ms_a_row"], record["effort"] = cost[member], stored.record.effort
        weights = Experiment(stored.folder.name, workspace).checkpoint
        if stored.record.weights and weights.exists():
            description = Checkpoint.load(weights).description
            record.update({key: description[key] for key in ("settings", "training") if key in description})
    for name in [*(name for name in _VARIANTS if name in scores), "ensemble"]:
        used = COMBINATIONS.get("both networks" if name == "the original's rule" else name, members)
        records[name] = {**scores[name].record(), "cpu_ms_a_row": sum(cost[member] for member in used)}
    origin = {"scored_on": scored_on, "data": workspace.benchmark.fingerprint, "commit": _commit()}
    return {name: {**record, **origin} for name, record in records.items()}


def table(records: Records) -> str:
    """Markdown, with the columns lined up so that it reads well on a terminal too."""
    lines = [["System", "Accuracy", "95% interval", "Top 5", "Coverage", "Gain", "CPU ms a row", "Published"]]
    for name, record in records.items():
        with_corpus = name == "ensemble" and "Kaggle's files alone" in records
        lines.append(
            [
                "ensemble, with the LODA corpus" if with_corpus else name.replace("Kaggle's", "ensemble, Kaggle's"),
                f"{record['accuracy']:.4f}",
                "{:.3f} to {:.3f}".format(*record["interval"]),
                f"{record['top_5']:.3f}",
                f"{record['coverage']:.3f}",
                f"{record['gain']:+.4f}" if "gain" in record else "",
                f"{record['cpu_ms_a_row']:.1f}" if "cpu_ms_a_row" in record else "",
                str(PUBLISHED.get(name, "")),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*lines)]
    lines.insert(1, ["-" * width for width in widths])
    rows = ["| " + " | ".join(map(str.ljust, cells, widths)) + " |" for cells in lines]
    return "\n".join([f"Scored on {records['ensemble']['scored_on']}.", "", *rows]) + "\n"


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return round(value, 5) if isinstance(value, float) else value


def _as_json(record: dict[str, Any]) -> str:
    """A line for each key, which keeps the file short and its changes readable."""
    return "{\n" + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in _rounded(record).items()) + "\n}\n"


def write_results(folder: Path, records: Records) -> None:
    compared = {name: records[name] for name in ("mode", *_VARIANTS) if name in records}
    write_text(folder / "comparisons.json", _as_json(compared))
    for name in records.keys() - compared.keys():
        write_text(folder / f"{name}.json", _as_json(records[name]))
    write_text(folder / "table.md", table(records))
