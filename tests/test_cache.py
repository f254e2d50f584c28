import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from nextterm import cache
from nextterm.rules.families.classics import classic_residues

TABLES = (np.arange(1000) ** 2, np.arange(13, dtype=np.uint8))
DAMAGES = [
    lambda data: b"",
    lambda data: data[: len(data) // 2],
    lambda data: b"PK" + data[2:],
    lambda data: bytes(len(data)),
    lambda data: data[:-1] + b"\x01",
]


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(cache, "before_building", [])
    return tmp_path / "cache"


@pytest.fixture
def is_built(root, capsys, monkeypatch):
    """Loads the tables as a new process would, and tells whether they had to be built."""

    def load(origin=b"1"):
        monkeypatch.setattr(cache, "_told", set())
        found = cache.arrays(cache.entry("squares", origin) / "table", lambda: TABLES, "squares")
        assert [each.tolist() for each in found] == [each.tolist() for each in TABLES]
        captured = capsys.readouterr()
        assert not captured.out
        return "Building squares" in captured.err

    return load


def test_a_table_is_built_once_and_says_so(is_built):
    assert [is_built(), is_built()] == [True, False]


@pytest.mark.parametrize("damage", DAMAGES)
@pytest.mark.parametrize("name", ["table.0.npy", "table.1.npy", "table.sums"])
def test_a_damaged_file_is_replaced(is_built, root, damage, name):
    is_built()
    (path,) = root.glob(f"*/{name}")
    path.write_bytes(damage(path.read_bytes()))
    assert [is_built(), is_built()] == [True, False]


def test_a_change_of_source_replaces_the_entry_and_those_of_the_first_version(is_built, root):
    is_built()
    (root / "tables").mkdir()
    (root / "notes.txt").write_text("not ours")
    assert is_built(b"2")
    assert sorted(path.name.split("-")[0] for path in root.iterdir()) == ["notes.txt", "squares"]


@pytest.mark.parametrize("fate", ["removed", "forgotten"])
def test_another_installations_entry_stays_for_as_long_as_it_is_used(
    is_built, root, tmp_path, monkeypatch, fate
):
    with monkeypatch.context() as patch:
        (other := tmp_path / "other").mkdir()
        patch.setattr(cache, "INSTALLATION", other)
        is_built(b"theirs")
    (theirs,) = root.iterdir()
    assert [is_built(b"theirs"), is_built(b"1"), theirs.exists()] == [False, True, True]
    if fate == "removed":
        other.rmdir()
    else:
        os.utime(next(theirs.glob("used-by-*")), (0, 0))
    assert is_built(b"2") and len(list(root.iterdir())) == 1


def test_a_cache_folder_that_cannot_be_made_is_done_without(is_built, root):
    root.write_text("a file in its way")
    assert [is_built(), is_built()] == [True, True]


def test_processes_may_build_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with ProcessPoolExecutor(2, mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
        tables = [pool.submit(classic_residues) for _ in range(2)]
    assert all((table.result() == classic_residues()).all() for table in tables)


def test_an_easy_first_question_builds_little_and_compiles_nothing(tmp_path):
    command = [sys.executable, "-m", "nextterm", *map(str, [n**4 + 7 * 3**n for n in range(20)])]
    subprocess.run(command, env={**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}, check=True)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*.npy")) < 1_000_000
    assert not list(tmp_path.rglob("*.nbi"))


def test_damaged_compiled_code_or_a_full_disk_costs_only_a_compilation(tmp_path):
    (tmp_path / "package").mkdir()
    (tmp_path / "package/kernel.py").write_text("def double(n):\n    return 2 * n\n")
    script = f"""if True:
        import json, pathlib, resource, signal, sys
        sys.path.insert(0, "package")
        from kernel import double
        from nextterm.jit import _cache_folder, jit

        def is_loaded():
            _cache_folder.cache_clear()
            jit(double, callees=(json,))  # an entry beside it, which must not displace it
            compiled = jit(double)
            assert compiled(21) == 42
            return bool(compiled.stats.cache_hits)

        assert [is_loaded(), is_loaded()] == [False, True]
        for ending, kept in ("nbi", 0), ("nbi", 30), ("nbc", 0), ("nbc", 900):
            (path,) = pathlib.Path({str(tmp_path)!r}).rglob("*." + ending)
            path.write_bytes(path.read_bytes()[:kept])
            assert [is_loaded(), is_loaded()] == [False, True]
        path.unlink()
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))
        assert [is_loaded(), is_loaded()] == [False, False]
    """
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = subprocess.run([sys.executable, "-Bc", script], cwd=tmp_path, env=environment, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
