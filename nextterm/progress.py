"""Progress and notes, on standard error so that standard output holds only results."""

from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


def note(message: str) -> None:
    console.print(message)


def progress_bar() -> Progress:
    """A bar that shows on a terminal and leaves nothing in a log."""
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
