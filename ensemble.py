"""Ranks the members' candidates, writes submission.csv and prints the score table."""

import click

from nextterm.cli import run
from nextterm.experiment.ensembling import FOLDS, Ensemble, find_members
from nextterm.experiment.plots import draw_results
from nextterm.experiment.report import calibration_table, make_records, table, write_results
from nextterm.experiment.search import search_settings
from nextterm.experiment.workspace import Workspace, workspace_options
from nextterm.files import write_text
from nextterm.formats.writing import write_answers
from nextterm.progress import note
from nextterm.ranking.fitting import Settings
from nextterm.ranking.ranker import shipped_ranker
from nextterm.shards import default_jobs


@click.command(help=__doc__)
@workspace_options
@click.option("--refit", is_flag=True, help="Fit the ranker although every member is as shipped.")
@click.option("--search", type=click.IntRange(1), help="Fit it with the best of this many settings.")
@click.option("--jobs", type=click.IntRange(1), default=default_jobs, help="Processes.  [default: up to 4]")
def main(workspace: Workspace, refit: bool, search: int | None, jobs: int) -> None:
    members, benchmark = find_members(workspace), workspace.benchmark
    ensemble, solution = Ensemble(benchmark, members), benchmark.solution()

    settings = search_settings(ensemble, search) if search else Settings()
    if refit or search or not all(stored.record.shipped for stored in members.values()):
        ranker = ensemble.fit(settings)
        ranker.save(workspace.trained("ranker"))
    else:
        note("Every member ran as shipped, so the shipped ranker is used.")
        ranker = shipped_ranker()
    answers = ensemble.submission(ranker, jobs)
    write_answers(workspace.submission, answers.items())

    if solution:
        scores = ensemble.test_scores(ranker, solution)
        rows = "rows of the generated sample, not real data" if workspace.is_sample else "test rows"
    else:
        scores = ensemble.cross_validated_scores(settings)
        rows = f"validation rows, cross-validated in {FOLDS} folds, as there is no answers file"
    records = make_records(workspace, members, scores, f"{len(scores['ensemble'].right):,} {rows}")
    write_results(workspace.results, records)
    write_answers(workspace.results / "submission.csv.gz", answers.items())
    by_rows = {"whole rows": scores, "held-out rows of 6 to 15 terms": ensemble.short_scores(ranker)}
    write_text(workspace.results / "calibration.md", calibration_table(set(members), by_rows))
    draw_results(workspace.results, records)
    click.echo(table(records))
    note(f"Wrote {workspace.submission} and {workspace.results}/.")


if __name__ == "__main__":
    run(main)
