import pytest

from nextterm.loda.machine import Machine


@pytest.fixture(scope="session")
def machine():
    return Machine()
