"""Progress and notes, on standard error so that standard output holds only results."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, ProgressColumn


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress_bar(*columns: ProgressColumn) -> Progress:
    """A bar that shows on a terminal and leaves nothing in a log."""
    # Importing Rich would take a tenth of the time of an easy question.
    from rich.console import Console
    from rich.progress import Progress, TimeElapsedColumn

    console = Console(stderr=True, highlight=False, soft_wrap=True)
    shown = (*Progress.get_default_columns(), *columns, TimeElapsedColumn())
    return Progress(*shown, console=console, transient=True, disable=not console.is_terminal)
