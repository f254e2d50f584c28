from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder with the real benchmark, which is no part of the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real data is not here")
    return folder


@pytest.fixture(autouse=True)
def empty_home(tmp_path, monkeypatch):
    """No test sees or changes the user's index."""
    monkeypatch.setenv("NEXTTERM_HOME", str(tmp_path / "home"))
