"""Numba compilation with a disk cache that is never stale and never needs a writable installation."""

import functools
import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
from numba.core import caching, event

from nextterm import cache


class _Announcer(event.Listener):
    """Explains the wait. Numba signals only a real compilation, not a load from the cache."""

    def on_start(self, started: event.Event) -> None:
        package = ".".join(started.data["dispatcher"].py_func.__module__.split(".")[:2])
        if package.startswith("nextterm."):
            cache.tell_once(f"Compiling {package} for this machine; the result is kept for later runs.")

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())


class _Forgiving(caching.FunctionCache):
    """Numba's own cache fails on a damaged file or a full disk. Here either costs only a compilation."""

    allocates = True

    def load_overload(self, *args: Any) -> Any:
        try:
            # Numba first imports all that it could compile, in 0.25 s. Code that allocates nothing needs none of it.
            return super().load_overload(*args) if self.allocates else self._load_overload(*args)
        except Exception:  # unpickling raises many kinds
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *args: Any) -> None:
        with suppress(Exception):
            super().save_overload(*args)


@functools.cache
def _cache_folder(*packages: Path) -> Path:
    # Numba watches only a function's own file, and misses a change to a helper beside it.
    name = "_".join(["compiled", *(part for package in packages for part in package.parts[-2:])])
    return cache.entry(name, cache.sources(*packages), bytes(packages[0]), numba.__version__.encode())


def jit[Function: Callable[..., Any]](
    function: Function, callees: tuple[ModuleType, ...] = (), **options: Any
) -> Function:
    """`numba.njit`, cached. The compiled code that it calls must lie in its own folder, or those of `callees`."""
    folder = _cache_folder(*(Path(inspect.getfile(each)).parent for each in (function, *callees)))  # type: ignore[arg-type]
    compiled: Any = numba.njit(**options)(function)
    config: Any = numba.config
    if os.access(folder, os.W_OK):
        users_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        with suppress(RuntimeError):  # it finds no place to write
            compiled._cache = _Forgiving(function)
            compiled._cache.allocates = options.get("_nrt", True)
        config.CACHE_DIR = users_folder
    return compiled
