from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

from nextterm.rules.arithmetic import stored as module
from nextterm.rules.arithmetic.stored import stored
from nextterm.rules.families.classics import classic_residues

TABLE = np.arange(1000) ** 2


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setattr(module, "_BUILDERS", [])
    return tmp_path / "cache" / "tables"


@pytest.fixture
def is_built(folder, capsys):
    """Loads the table as a new process would, and tells whether it had to be built."""

    def squares():
        return TABLE

    def load():
        module._announce.cache_clear()
        assert (stored(squares)() == TABLE).all()
        captured = capsys.readouterr()
        assert not captured.out
        return "Building" in captured.err

    return load


def test_a_table_is_built_once_and_says_so(is_built):
    assert [is_built(), is_built()] == [True, False]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:500],
        lambda data: b"PK" + data[2:],
        lambda data: data[:-1] + b"\x01",
    ],
)
def test_a_damaged_file_is_replaced(is_built, folder, damage):
    is_built()
    (path,) = folder.iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [is_built(), is_built()] == [True, False]


def test_the_first_run_builds_the_other_tables_too(is_built, folder):
    @stored
    def cubes():
        return np.arange(10) ** 3

    is_built()
    assert sorted(path.name.split("-")[0] for path in folder.iterdir()) == ["cubes", "squares"]


def test_a_change_of_source_replaces_the_table(is_built, folder, monkeypatch):
    is_built()
    monkeypatch.setattr(module, "_shared_sources", lambda: b"changed")
    assert is_built()
    assert len(list(folder.iterdir())) == 1


def test_a_cache_folder_that_cannot_be_made_is_done_without(is_built, folder):
    folder.parent.write_text("a file in its way")
    assert [is_built(), is_built()] == [True, True]


def test_processes_may_build_at_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with ProcessPoolExecutor(2, mp_context=get_context("spawn"), max_tasks_per_child=1) as pool:
        tables = [pool.submit(classic_residues) for _ in range(2)]
    assert all((table.result() == classic_residues.__wrapped__()).all() for table in tables)
    assert len(list((tmp_path / "nextterm" / "tables").glob("*classic_residues*"))) == 1
