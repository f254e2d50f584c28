"""One writer at a time."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from nextterm.files import beside
from nextterm.progress import note

_SILENT_SECONDS = 0.2


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for any other writer of `path`. The system frees a killed writer's lock. A thread may enter twice."""
    from filelock import FileLock, Timeout

    lock_path = beside(path, "lock")
    lock = FileLock(lock_path, is_singleton=True)
    try:
        lock.acquire(timeout=_SILENT_SECONDS)
    except Timeout:
        try:
            lock_path.touch()  # filelock also keeps trying where no file can be made
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(path)) from None
        note(f"Waiting for another nextterm that is writing {path}")
        lock.acquire()
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # a waiter sees that the file is gone, and makes a new one
                lock_path.unlink()
        lock.release()
