"""Numba compilation with a disk cache that is never stale and never needs a writable installation."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, cast

import numba
import platformdirs
from numba.core import event


class _Announcer(event.Listener):
    """Explains the wait. Numba signals only a real compilation, not a load from the cache."""

    def __init__(self) -> None:
        self.announced: set[str] = set()

    def on_start(self, started: event.Event) -> None:
        package = ".".join(started.data["dispatcher"].py_func.__module__.split(".")[:2])
        if package.startswith("nextterm.") and package not in self.announced:
            from nextterm.progress import note

            self.announced.add(package)
            note(f"Compiling {package} for this machine; the result is kept for later runs.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


@cache
def _cache_folder(*packages: Path) -> Path | None:
    # Numba watches only a function's own file, and misses a change to a helper beside it.
    sources = b"".join(path.read_bytes() for package in packages for path in sorted(package.glob("*.py")))
    folder = platformdirs.user_cache_path("nextterm") / "numba" / hashlib.sha256(sources).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def jit[Function: Callable[..., Any]](
    function: Function, callees: tuple[ModuleType, ...] = (), **options: Any
) -> Function:
    """`numba.njit`, cached. The compiled code that it calls must lie in its own folder, or those of `callees`."""
    files = [inspect.getfile(function), *map(inspect.getfile, callees)]
    folder = _cache_folder(*(Path(file).parent for file in files))
    users_folder = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    numba.config.CACHE_DIR = str(folder or "")  # type: ignore[attr-defined]
    try:
        return cast(Function, numba.njit(cache=folder is not None, **options)(function))
    finally:
        numba.config.CACHE_DIR = users_folder  # type: ignore[attr-defined]
