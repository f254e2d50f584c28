"""The records and the table that go into `results/`."""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from nextterm.experiment.candidates import Stored
from nextterm.experiment.members import weights_in_use
from nextterm.experiment.results import COMBINATIONS, Scores, situations
from nextterm.experiment.workspace import Workspace
from nextterm.files import write_text
from nextterm.pretrained.weight_files import total_training
from nextterm.scoring import calibration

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
    return subprocess.run(
        ["git", "rev-parse", "--short", "HEAD"], capture_output=True, text=True
    ).stdout.strip()


def make_records(
    workspace: Workspace, members: Mapping[str, Stored], scores: Scores, origin: Mapping[str, Any]
) -> Records:
    """A record for each line of the table, in its order. `origin` tells how the rows were chosen and ranked."""
    weights = weights_in_use(workspace, members)
    cost = {
        m: 1000 * each.record.cpu_seconds["test"] / each.record.rows["test"] for m, each in members.items()
    }
    records = {"mode": scores["mode"].record()}
    for member, stored in members.items():
        record = records[stored.folder.name] = scores[member].record()
        record["accuracy_unranked"] = scores[f"{member} unranked"].accuracy
        record["gain"] = scores["ensemble"].accuracy - scores[f"without {member}"].accuracy
        record["cpu_ms_a_row"], record["effort"] = cost[member], stored.record.effort
        if training := total_training(weights.get(member, {})):
            record["settings"], record["training"] = weights[member].get("settings"), training
    for name in [*(name for name in _VARIANTS if name in scores), "ensemble"]:
        others = members.keys() - ({"program"} if name == "Kaggle's files alone" else set())
        used = COMBINATIONS.get("both networks" if name == "the original's rule" else name, others)
        records[name] = {**scores[name].record(), "cpu_ms_a_row": sum(cost[member] for member in used)}
    origin = {**origin, "data": workspace.benchmark.fingerprint, "commit": _commit()}
    return {name: {**record, **origin} for name, record in records.items()}


def _markdown(frame: pd.DataFrame) -> str:
    """With the columns lined up, so that it reads well on a terminal too."""
    return frame.to_markdown(index=False, tablefmt="github", disable_numparse=True) + "\n"


def _heading(record: Mapping[str, Any]) -> str:
    sentences = [f"Scored on {record['scored_on']}."]
    if unrecorded := record.get("unrecorded"):
        sentences.append(f"The weights of {', '.join(unrecorded)} list no rows, and may have seen these.")
    elif "left_out_as_seen" in record:
        sentences.append("No weight in use has seen them.")
    if seen := record.get("left_out_as_seen"):
        sentences.append(f"Rows left out as seen: {seen:,}.")
    return " ".join(sentences)


def table(records: Records) -> str:
    names = {"Kaggle's files alone": "ensemble, Kaggle's files alone"}
    if names.keys() <= records.keys():
        names["ensemble"] = "ensemble, with the LODA corpus"
    lines = [
        {
            "System": names.get(name, name),
            "Accuracy": f"{record['accuracy']:.4f}",
            "95% interval": "{:.3f} to {:.3f}".format(*record["interval"]),
            "Top 5": f"{record['top_5']:.3f}",
            "Coverage": f"{record['coverage']:.3f}",
            "Gain": f"{record['gain']:+.4f}" if "gain" in record else "",
            "CPU ms a row": f"{record['cpu_ms_a_row']:.1f}" if "cpu_ms_a_row" in record else "",
            "Published": str(PUBLISHED.get(name, "")),
        }
        for name, record in records.items()
    ]
    return f"{_heading(records['ensemble'])}\n\n{_markdown(pd.DataFrame(lines))}"


def calibration_table(members: set[str], by_rows: Mapping[str, Scores]) -> str:
    lines = []
    for rows, scores in by_rows.items():
        for name in filter(scores.__contains__, situations(members)):
            outcomes = scores[name]
            found = calibration(outcomes.probabilities, outcomes.right)
            lines.append(
                {
                    "Rows": f"{len(outcomes.right):,} {rows}",
                    "Run with": name,
                    "Accuracy": f"{outcomes.accuracy:.3f}",
                    "Calibration error": f"{found['error']:.3f}",
                    "Given 0.95 or more": f"{found['share_sure']:.3f}",
                    "Right of those": f"{found['right_when_sure']:.3f}" if found["share_sure"] else "",
                    "Answered at 99% precision": f"{found['answered_at_99']:.3f}",
                }
            )
    return _markdown(pd.DataFrame(lines))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return round(value, 5) if isinstance(value, float) else value


def _as_json(record: dict[str, Any]) -> str:
    """A line for each key, which keeps the file short and its changes readable."""
    return (
        "{\n"
        + ",\n".join(f" {json.dumps(k)}: {json.dumps(v)}" for k, v in _rounded(record).items())
        + "\n}\n"
    )


def write_results(folder: Path, records: Records) -> None:
    compared = {name: records[name] for name in ("mode", *_VARIANTS) if name in records}
    write_text(folder / "comparisons.json", _as_json(compared))
    for name in records.keys() - compared.keys():
        write_text(folder / f"{name}.json", _as_json(records[name]))
    write_text(folder / "table.md", table(records))
