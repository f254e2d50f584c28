"""Runs shards on Dask distributed. The files that they read travel through the scheduler."""

import io
import pickle
import shutil
import threading
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Client, KilledWorker, Worker, WorkerPlugin, as_completed, get_worker
from distributed.client import FutureCancelledError
from distributed.comm import get_address_host_port

from nextterm.core import InputError
from nextterm.files import library_digest
from nextterm.long_integers import any_digits
from nextterm.progress import note

_CONNECT_SECONDS = 10
# Loaded methods and LODA machines serve one thread, and a worker may have several.
_ONE_AT_A_TIME = threading.Lock()


class _Parcel(WorkerPlugin):
    """A file, or a folder's files. The scheduler hands a plugin to every worker, also to one that joins later."""

    def __init__(self, path: Path) -> None:
        self.name = f"nextterm-{uuid.uuid4().hex}"
        files = [each for each in (path, *path.glob("*")) if each.is_file()]
        self.contents = {str(each.relative_to(path.parent)): each.read_bytes() for each in files}

    def setup(self, worker: Worker) -> None:
        while self.contents:
            name, data = self.contents.popitem()
            path = Path(worker.local_directory, self.name, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)

    def teardown(self, worker: Worker) -> None:
        shutil.rmtree(Path(worker.local_directory, self.name), ignore_errors=True)


def _delivered(parcel: str, name: str) -> Path:
    return Path(get_worker().local_directory, parcel, name)


def _run(digest: str, task: bytes) -> Any:
    if digest != library_digest():
        raise InputError(
            f"the worker {get_worker().address} has another nextterm; install the same one on all"
        )
    with _ONE_AT_A_TIME, any_digits:
        function, shard = pickle.loads(task)
        return function(shard)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            # A client that fails on the form of its address hangs as it closes.
            get_address_host_port(address, strict=False)
        except ValueError:
            raise InputError(
                f"{address} is no address of a scheduler; write one as tcp://HOST:8786"
            ) from None
        try:
            self._client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except OSError, ValueError:
            raise InputError(f"no Dask scheduler answers at {address}") from None
        self._parcels: dict[Path, str] = {}

    def _send(self, path: Path) -> str:
        if path not in self._parcels:
            parcel = _Parcel(path)
            self._client.register_plugin(parcel)
            self._parcels[path] = parcel.name
        return self._parcels[path]

    def _packed(self, task: object) -> bytes:
        send, stream = self._send, io.BytesIO()

        class Packer(cloudpickle.Pickler):
            def reducer_override(self, value: object) -> Any:
                if isinstance(value, Path):
                    return _delivered, (send(value), value.name)
                return super().reducer_override(value)

        Packer(stream).dump(task)
        return stream.getvalue()

    def each(self, function: Callable[[Any], Any], shards: Sequence[Any]) -> Iterator[tuple[int, Any]]:
        """The scheduler runs a lost worker's shards again."""
        client = self._client
        for gone in [path for path in self._parcels if not path.exists()]:
            client.unregister_worker_plugin(self._parcels.pop(gone))
        if shards and not client.nthreads():
            note("Waiting for a worker to join the scheduler.")
        tasks = (self._packed((function, shard)) for shard in shards)
        places = {
            client.submit(_run, library_digest(), task, pure=False): at for at, task in enumerate(tasks)
        }
        try:
            for future in as_completed(places, loop=client.loop):
                yield places.pop(future), future.result()
                future.release()
        except KilledWorker:
            raise OSError("one shard killed several workers, perhaps for lack of memory") from None
        except FutureCancelledError:
            raise OSError("the connection to the scheduler was lost") from None

    def close(self) -> None:
        with self._client, suppress(OSError):
            for name in self._parcels.values() if self._client.status == "running" else ():
                self._client.unregister_worker_plugin(name)
