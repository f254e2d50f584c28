"""A real scheduler and two workers on loopback. The workers have a home of their own, with no index."""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import pytest
from distributed import Client

from nextterm.core import InputError
from nextterm.experiment.sample import generate
from nextterm.formats.kaggle import read_answers
from nextterm.formats.writing import write_rows
from nextterm.shards import Workers

LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    described = folder / "scheduler.json"
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", described, *LOCAL]
            environment = {
                **os.environ,
                "NEXTTERM_HOME": str(folder / "home"),
                "DASK_TEMPORARY_DIRECTORY": str(folder),
            }
            process = stack.enter_context(
                subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)

        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        client = stack.enter_context(Client(scheduler_file=str(described), timeout=60, set_as_default=False))
        client.wait_for_workers(2, timeout=60)
        client.address = json.loads(described.read_text())["address"]
        yield client


def test_workers_read_their_own_copy_of_a_path(client, tmp_path):
    (tmp_path / "input").write_text("sent")
    with Workers(scheduler=client.address) as workers:
        ((path, text),) = workers.map(lambda path: (path, path.read_text()), [tmp_path / "input"], "")
    assert text == "sent" and tmp_path not in path.parents
    assert not path.exists()


@pytest.mark.parametrize("on_cluster", [True, False])
def test_workers_convert_long_integers(on_cluster, client):
    with Workers(2, client.address if on_cluster else None) as workers:
        assert workers.map(str, [10**5000] * 2, "") == ["1" + "0" * 5000] * 2


def test_a_worker_with_other_code_is_refused(client, monkeypatch):
    monkeypatch.setattr("nextterm.cluster.library_digest", lambda: "another")
    with Workers(scheduler=client.address) as workers, pytest.raises(InputError, match="another nextterm"):
        workers.map(abs, [1], "")


def test_mining_finds_the_same_programs(client, nextterm, tmp_path):
    write_rows(rows := tmp_path / "rows.csv", dict(zip(map(str, range(60)), generate(60))))
    command = ("loda", "mine", rows, "--mutants", 300_000, "--store")
    here = nextterm(*command, tmp_path / "here", "--jobs", 1)[1]
    assert here.count("\n") > 5
    assert nextterm(*command, tmp_path / "there", "--scheduler", client.address)[1] == here


def test_a_batch_is_the_same_although_a_worker_is_killed(client, nextterm, tmp_path):
    chance = random.Random(0)
    known = {str(key): tuple(chance.choices(range(10**6), k=12)) for key in range(1000)}
    write_rows(tmp_path / "known.csv", known)
    write_rows(rows := tmp_path / "rows.csv", {key: terms[:-1] for key, terms in known.items()})
    nextterm("index", tmp_path / "known.csv")
    command = ("batch", rows, "--methods", "lookup,number", "--details", "-o")
    nextterm(*command, tmp_path / "here.csv", "--jobs", 1)
    processes = client.run(os.getpid)

    def kill_a_busy_worker():
        while not (busy := [worker for worker, tasks in client.processing().items() if tasks]):
            time.sleep(0.01)
        os.kill(processes[busy[0]], signal.SIGKILL)

    threading.Thread(target=kill_a_busy_worker, daemon=True).start()
    assert nextterm(*command, tmp_path / "there.csv", "--scheduler", client.address)[0] == 0
    assert len(client.nthreads()) == 1
    assert (tmp_path / "there.csv").read_bytes() == (tmp_path / "here.csv").read_bytes()
    assert read_answers(tmp_path / "there.csv") == {key: terms[-1] for key, terms in known.items()}


@pytest.mark.parametrize("address", ["nonsense://x", "tcp://127.0.0.1:port"])
def test_a_malformed_address_gets_one_line(nextterm, tmp_path, address):
    status, _, error = nextterm("batch", __file__, "-o", tmp_path / "out.csv", "--scheduler", address)
    assert (status, error.count("\n")) == (2, 1) and "is no address" in error
