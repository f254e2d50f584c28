"""Runs a generator where it can be stopped at any moment, even within one long native call: in a child process.

The child is forked. So it needs no guarded script and nothing pickled, and it starts with every table loaded.
"""

import faulthandler
import math
import os
import resource
import signal
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import NoReturn

_TICK = 0.1  # seconds
_GRACE = 5  # seconds after which a child ends itself, should its parent have been killed
_forking = threading.Lock()  # a child that held another thread's pipe open would hide that pipe's end


def _confine(seconds: float, memory: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(math.ceil(min(seconds, 1e9)) + _GRACE)
    # When memory runs out, FLINT writes to standard output and aborts.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # only Linux tells the size, and only Linux enforces the limit
        most = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + memory
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (most if soft < 0 else min(most, soft), hard))


def _serve(
    produce: Callable[[], Iterable[object]], pipe: Connection, seconds: float, memory: int
) -> NoReturn:
    try:
        _confine(seconds, memory)
        for item in produce():
            pipe.send(item)
        pipe.send(None)
    except Exception as error:
        pipe.send(error)
    finally:
        os._exit(0)


def _received[Item](pipe: Connection) -> Iterator[Item | None]:
    while True:
        if not pipe.poll(_TICK):
            yield None
            continue
        try:
            item = pipe.recv()
        except EOFError, OSError:
            raise MemoryError from None  # the one cause for which native code or the system ends a process
        if item is None:
            return
        if isinstance(item, Exception):
            raise item
        yield item


@contextmanager
def watched[Item](
    produce: Callable[[], Iterable[Item]], seconds: float, memory: int
) -> Iterator[Iterator[Item | None]]:
    """The items as they come, with None for each tick without one. Leaving the block ends the work.

    The caller leaves it within `seconds`. Work that takes over `memory` more bytes raises MemoryError.
    """
    with _forking, warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        # The warning is about locks that other threads hold. A child that waits for one is ended like any other.
        reader, writer = Pipe(duplex=False)
        with writer:
            if not (child := os.fork()):
                reader.close()
                _serve(produce, writer, seconds, memory)
    try:
        yield _received(reader)
    finally:
        reader.close()
        with suppress(ProcessLookupError, ChildProcessError):  # the program may reap its children itself
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)
