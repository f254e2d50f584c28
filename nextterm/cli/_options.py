"""Options that `predict` and `batch` share."""

from typing import get_args

import click

from nextterm.core import Effort
from nextterm.methods import EXPERIMENTS

methods_option = click.option(
    "--methods",
    metavar="LIST",
    callback=lambda _context, _option, text: None if text is None else text.split(","),
    help=f"Any of {','.join(EXPERIMENTS)}.  [default: all]",
)
effort_option = click.option(
    "--effort",
    type=click.Choice(get_args(Effort), case_sensitive=False),
    default="normal",
    show_default=True,
    help="quick loads no neural network.",
)
