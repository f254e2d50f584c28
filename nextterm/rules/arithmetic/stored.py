"""Tables that take seconds to build, kept in the user's cache folder and mapped into memory."""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path

import numpy as np
import platformdirs

from nextterm import classics
from nextterm.files import atomic_path


def stored(build: Callable[[], np.ndarray]) -> Callable[[], np.ndarray]:
    """Caches a table under a key of the source that it follows from. Without a cache folder it is rebuilt."""

    @cache
    @wraps(build)
    def load() -> np.ndarray:
        here = Path(__file__).parent
        sources = [Path(inspect.getfile(build)), here / "functions.py", here / "properties.py"]
        sources += [here / "reals" / "terms.py"]
        sources += sorted(Path(classics.__file__).parent.glob("*.py"))
        key = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:16]
        path = platformdirs.user_cache_path("nextterm") / "tables" / f"{build.__name__}-{key}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path, mmap_mode="r"))
        table = build()
        with suppress(OSError):
            for outdated in path.parent.glob(f"{build.__name__}-*.npy"):
                outdated.unlink()
            with atomic_path(path) as scratch:
                np.save(scratch, table)
        return table

    return load
