"""Runs one function over the shards of a job, on as many cores as are asked for."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from nextterm.progress import progress_bar

Shard = TypeVar("Shard")
Result = TypeVar("Result")

_THREAD_COUNTS = (
    "TF_NUM_INTRAOP_THREADS",
    "TF_NUM_INTEROP_THREADS",
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def default_jobs() -> int:
    """A worker that holds the networks takes about 1.5 GB, so more than four must be asked for."""
    return min(usable_cores(), 4)


def _start_worker() -> None:
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Ctrl-C only the parent speaks

    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()


def map_shards(
    function: Callable[[Shard], Result], shards: Sequence[Shard], jobs: int, label: str
) -> Iterator[Result]:
    """The results in the order of the shards. With several jobs, `function` must be picklable."""
    jobs = min(jobs, len(shards))
    with progress_bar() as bar:
        if jobs <= 1:
            yield from bar.track(map(function, shards), len(shards), description=label)
            return
        # TensorFlow does not survive a fork.
        pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("spawn"), _start_worker)
        try:
            yield from bar.track(pool.map(function, shards), len(shards), description=label)
        except BrokenProcessPool:
            raise OSError("a worker was killed, perhaps for lack of memory; try fewer --jobs") from None
        finally:
            pool.shutdown(cancel_futures=True)
