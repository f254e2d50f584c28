"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any, get_args

import click

from nextterm.core import Effort
from nextterm.methods import EXPERIMENTS

methods_option = click.option(
    "--methods",
    metavar="LIST",
    callback=lambda _context, _option, text: None if text is None else text.split(","),
    help=f"Any of {','.join(EXPERIMENTS)}.  [default: all that suit]",
)
effort_option = click.option(
    "--effort",
    type=click.Choice(get_args(Effort), case_sensitive=False),
    default="normal",
    show_default=True,
    help="quick loads no neural network.",
)


def workers_options(function: Callable[..., None]) -> Callable[..., None]:
    """Adds --jobs and --scheduler to a command, and passes it `workers`."""
    # A single question does not pay for importing multiprocessing.
    from nextterm.shards import Workers, default_jobs

    @click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: the cores, up to 4]")
    @click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
    @functools.wraps(function)
    def with_workers(*arguments: Any, jobs: int | None, scheduler: str | None, **options: Any) -> None:
        with Workers(jobs or default_jobs(), scheduler) as workers:
            function(*arguments, workers=workers, **options)

    return with_workers
