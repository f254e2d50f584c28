"""Downloads, with progress. A file appears only once it has arrived whole."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pooch
import requests
from rich.progress import DownloadColumn, Progress

from nextterm.core import InputError
from nextterm.files import atomic_path
from nextterm.formats.oeis import read_names, read_stripped
from nextterm.formats.programs import read_programs
from nextterm.progress import note, progress_bar

OEIS_URL = "https://oeis.org"
LODA_URL = "https://github.com/loda-lang/loda-programs/archive/refs/heads/main.tar.gz"


class PublicFiles(NamedTuple):
    stripped: Path
    names: Path
    programs: Path


class _Bar:
    """A Rich progress bar in the shape that pooch drives."""

    def __init__(self, progress: Progress, name: str) -> None:
        self.total = 0
        self._progress, self._task = progress, progress.add_task(name, total=None)

    def update(self, count: int) -> None:
        self._progress.update(self._task, advance=count, total=self.total or None)

    def reset(self) -> None:
        self._progress.reset(self._task)

    def close(self) -> None:
        self._progress.stop_task(self._task)


def fetch(url: str, target: Path, check: Callable[[Path], object] | None = None) -> Path:
    """Downloads `url` to `target`. `check` raises InputError if the file is not what it should be."""
    note(f"Downloading {url}")
    with atomic_path(target) as scratch:
        try:
            with progress_bar(DownloadColumn()) as progress:
                download = pooch.HTTPDownloader(_Bar(progress, target.name), chunk_size=1 << 16, timeout=60)
                download(url, str(scratch), None)
            if check:
                check(scratch)
        except requests.HTTPError as error:
            raise InputError(f"{url}: the server answered {error.response.status_code}") from None
        except requests.exceptions.ChunkedEncodingError:
            raise InputError(f"{url}: the download was cut off; try again") from None
        except requests.RequestException:
            raise InputError(f"{url}: the server cannot be reached, or stopped answering") from None
        except InputError as error:
            cause = str(error).removeprefix(str(scratch)).lstrip(":, ")
            raise InputError(f"{url}: the server sent something else ({cause})") from None
    return target


def fetch_public(folder: Path) -> PublicFiles:
    """The OEIS's terms and names and the LODA corpus. Files that are already in `folder` are kept."""
    oeis = os.environ.get("NEXTTERM_OEIS_URL", OEIS_URL).rstrip("/")
    loda = os.environ.get("NEXTTERM_LODA_URL", LODA_URL)
    files = PublicFiles(folder / "stripped.gz", folder / "names.gz", folder / "loda-programs-main.tar.gz")
    sources: list[tuple[str, Callable[[Path], object]]] = [
        (f"{oeis}/stripped.gz", read_stripped),
        (f"{oeis}/names.gz", read_names),
        (loda, lambda path: sum(1 for _ in read_programs(path))),
    ]
    for target, (url, check) in zip(files, sources):
        if not target.exists():
            fetch(url, target, check)
    return files
