"""Makes the lines to learn from, and the two test sets."""

import json
from pathlib import Path

import click

from exp7_polynomial.folders import GENERATOR, SUMMARY, is_from_a_file, part_path, read_summary, with_own_data
from exp7_polynomial.generator import generate, generate_rare_forms
from exp7_polynomial.lines import MOST_LINES, read_pairs, write_pairs
from exp7_polynomial.splits import FEWEST_LINES, split
from nextterm.cli import run
from nextterm.experiment.cached import is_readable
from nextterm.experiment.training import require_keras, retrain_flag
from nextterm.experiment.workspace import Experiment, stage
from nextterm.files import refuse_overwriting, sha256, write_text
from nextterm.progress import note


@stage(__file__)
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--lines", type=click.IntRange(FEWEST_LINES, MOST_LINES), help="Generate this many anew.")
@retrain_flag
def main(experiment: Experiment, file: Path | None, lines: int | None, retrain: bool) -> None:
    """Split FILE, which has factored=expanded on each line. Without it keep what is there, or generate a million."""
    experiment = with_own_data(experiment)
    if retrain:
        require_keras()
    if file and lines:
        raise click.UsageError("give FILE or --lines, not both")
    is_kept = is_from_a_file(experiment) or is_readable(experiment.folder, lambda _: read_summary(experiment))
    if file or lines or not is_kept:
        lines = lines or (4000 if experiment.workspace.toy else 1_000_000)
        parts = split(read_pairs(file)) if file else split(generate(lines), generate_rare_forms(lines // 25))
        refuse_overwriting(
            [experiment.folder / SUMMARY, *(part_path(experiment, name) for name in parts)], [file]
        )
        (experiment.folder / SUMMARY).unlink(missing_ok=True)
        for name, pairs in parts.items():
            write_pairs(part_path(experiment, name), pairs)
        summary = {
            "source": file.name if file else GENERATOR,
            "fingerprint": sha256(part_path(experiment, "train"))[:16],
            "lines": {name: len(pairs) for name, pairs in parts.items()},
        }
        write_text(experiment.folder / SUMMARY, json.dumps(summary))
    summary = read_summary(experiment)
    note(f"{experiment.name}: the lines from {summary['source']} are in {experiment.folder}")


if __name__ == "__main__":
    run(main)
