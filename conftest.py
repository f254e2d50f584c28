"""Where Keras cannot be installed, what needs it is skipped."""

from importlib.util import find_spec

import pytest

CAN_TRAIN = bool(find_spec("keras"))
collect_ignore = (
    [] if CAN_TRAIN else [f"nextterm/neural/{name}.py" for name in ("backend", "trainable", "training")]
)


def pytest_runtest_setup(item):
    if item.get_closest_marker("trains") and not CAN_TRAIN:
        pytest.skip("training needs Keras")
