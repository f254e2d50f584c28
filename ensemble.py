"""Ranks the members' candidates, writes submission.csv and prints the score table."""

from pathlib import Path

import click

from nextterm.cli import run
from nextterm.experiment.ensembling import FOLDS, Ensemble
from nextterm.experiment.members import Members, weights_in_use
from nextterm.experiment.plots import draw_results
from nextterm.experiment.report import calibration_table, make_records, table, write_results
from nextterm.experiment.results import Scores
from nextterm.experiment.seen import Exposure, record_seen
from nextterm.experiment.workspace import Workspace, workspace_options
from nextterm.files import sha256, write_text
from nextterm.formats.writing import write_answers
from nextterm.pretrained import bundled
from nextterm.pretrained.weight_files import replacing_weights
from nextterm.progress import note
from nextterm.ranking.fitting import Settings
from nextterm.ranking.ranker import Ranker
from nextterm.shards import default_jobs


def fit_ranker(workspace: Workspace, ensemble: Ensemble, search: int | None) -> Path:
    from nextterm.experiment.search import search_settings

    ranker = ensemble.fit(search_settings(ensemble, search) if search else Settings())
    record_seen(workspace, ranker.description)
    with replacing_weights(workspace.trained("ranker")) as scratch:
        ranker.save(scratch)
    return workspace.trained("ranker")


def score_unseen(ensemble: Ensemble, ranker: Ranker, exposure: Exposure) -> tuple[Scores, str, int]:
    """The scores, what kind of rows they count, and how many rows of that kind have a known answer."""
    benchmark = ensemble.benchmark
    if solution := benchmark.solution():
        rows = "rows of the generated sample, not real data" if exposure.workspace.is_sample else "test rows"
        return ensemble.scores("test", ranker, exposure.answers("test")), rows, len(solution)
    count, reason = len(benchmark.held_out["validation"].rows), "as there is no answers file"
    if unseen := exposure.answers("validation"):
        return ensemble.scores("validation", ranker, unseen), f"validation rows, {reason}", count
    # If the ranker alone has seen them, rankers that are fitted without a fold can still be scored.
    unseen = exposure.without("ranker").answers("validation")
    settings = Settings(**ranker.description["settings"])
    scores = ensemble.cross_validated_scores(settings, unseen) if unseen else Scores()
    return scores, f"validation rows, cross-validated in {FOLDS} folds, {reason}", count


@click.command(help=__doc__)
@workspace_options
@click.option("--refit", is_flag=True, help="Fit the ranker although every member is as shipped.")
@click.option("--search", type=click.IntRange(1), help="Fit it with the best of this many settings.")
@click.option("--jobs", type=click.IntRange(1), default=default_jobs, help="Processes.  [default: up to 4]")
@click.option(
    "--scheduler", metavar="ADDRESS", help="Make missing candidates on this Dask scheduler's workers."
)
def main(workspace: Workspace, refit: bool, search: int | None, jobs: int, scheduler: str | None) -> None:
    benchmark, results = workspace.benchmark, workspace.results
    workspace.refuse_overwriting(workspace.submission, results / "submission.csv.gz")
    options = [f"--jobs={jobs}", *[f"--scheduler={scheduler}"] * bool(scheduler)]
    finder = Members(workspace, Path(__file__).parent, options)
    members = finder.find()
    fits = refit or search or not all(stored.record.shipped for stored in members.values())
    members = finder.completed(members, benchmark.held_out if fits else benchmark.held_out_to_score)
    ensemble = Ensemble(benchmark, members)

    if not fits:
        note("Every member ran as shipped, so the shipped ranker is used.")
    ranker = Ranker.load(path := fit_ranker(workspace, ensemble, search) if fits else bundled("ranker"))
    answers = ensemble.submission(ranker, jobs)
    write_answers(workspace.submission, answers.items())

    exposure = Exposure(workspace, {**weights_in_use(workspace, members), "ranker": ranker.description})
    note(exposure.summary())
    scores, rows, known = score_unseen(ensemble, ranker, exposure)
    if not scores:
        note(f"Wrote {workspace.submission}. There is no table, as no unseen row has a known answer.")
        return
    counted = len(scores["ensemble"].right)
    origin = {"scored_on": f"{counted:,} {rows}", "left_out_as_seen": known - counted}
    origin |= {"unrecorded": exposure.unrecorded, "ranker": sha256(path)}
    records = make_records(workspace, members, scores, origin)
    write_results(results, records)
    write_answers(results / "submission.csv.gz", answers.items())
    short = ensemble.short_scores(ranker, exposure.answers("short"))
    by_rows = {"whole rows": scores, "held-out rows of 6 to 15 terms": short}
    write_text(results / "calibration.md", calibration_table(set(members), by_rows))
    draw_results(results, records)
    click.echo(table(records))
    note(f"Wrote {workspace.submission} and {results}/.")


if __name__ == "__main__":
    run(main)
