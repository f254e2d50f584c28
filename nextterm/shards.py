"""Runs one function over the shards of a job: in this process, on several cores, or on a cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import TYPE_CHECKING, Self

from nextterm.core import InputError
from nextterm.progress import progress_bar

if TYPE_CHECKING:
    from nextterm.cluster import Cluster


_THREAD_COUNTS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "TF_NUM_INTRAOP_THREADS",
)


def default_jobs() -> int:
    """A worker that holds the networks takes over 1 GB, so more than four must be asked for."""
    return min(len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1, 4)


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """For the processes that start in this block. They import NumPy before any initialiser could tell it."""
    unset = [name for name in _THREAD_COUNTS if name not in os.environ]
    os.environ.update(dict.fromkeys(unset, "1"))
    try:
        yield
    finally:
        for name in unset:
            os.environ.pop(name, None)


def _start_worker() -> None:
    sys.set_int_max_str_digits(0)  # the process is ours alone
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # on Ctrl-C only the parent speaks

    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=die_with_parent, daemon=True).start()


class Workers:
    """They start when first needed, and keep what they have loaded until the `with` block ends.

    Functions, shards and results must be picklable. A path in a function or a shard is an input, which a
    cluster's workers are sent; results come back as return values.
    """

    def __init__(self, jobs: int = 1, scheduler: str | None = None) -> None:
        self.jobs, self.scheduler = jobs, scheduler
        self._pool: ProcessPoolExecutor | None = None
        self._cluster: Cluster | None = None

    def __enter__(self) -> Self:
        if self.scheduler:
            try:
                from nextterm.cluster import Cluster
            except ModuleNotFoundError:
                raise InputError("--scheduler needs Dask: pip install distributed") from None
            self._cluster = Cluster(self.scheduler)
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
        if self._cluster:
            self._cluster.close()

    def _on_cores[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Sequence[Shard]
    ) -> Iterator[tuple[int, Result]]:
        # A fork would not be safe after training, or where other threads run.
        spawn = multiprocessing.get_context("spawn")
        self._pool = self._pool or ProcessPoolExecutor(self.jobs, spawn, _start_worker)
        try:
            with _one_thread_each():
                places = {self._pool.submit(function, shard): at for at, shard in enumerate(shards)}
            for future in as_completed(places):
                yield places.pop(future), future.result()
        except BrokenProcessPool:
            raise OSError("a worker was killed, perhaps for lack of memory; try fewer --jobs") from None

    def each[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Sequence[Shard], label: str, at_home: bool = False
    ) -> Iterator[tuple[int, Result]]:
        """Each shard's place and result, as soon as it is finished. Work `at_home` goes to no cluster."""
        if self._cluster and not at_home:
            finished = self._cluster.each(function, shards)
        elif self._pool or min(self.jobs, len(shards)) > 1:
            finished = self._on_cores(function, shards)
        else:
            finished = enumerate(map(function, shards))
        with progress_bar() as bar:
            yield from bar.track(finished, len(shards), description=label)

    def map[Shard, Result](
        self, function: Callable[[Shard], Result], shards: Sequence[Shard], label: str, at_home: bool = False
    ) -> list[Result]:
        results = dict(self.each(function, shards, label, at_home))
        return [results[at] for at in range(len(shards))]
