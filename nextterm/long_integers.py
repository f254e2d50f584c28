"""Terms may have more digits than the 4,300 that Python converts between integers and text by default."""

import sys
import threading
from contextlib import ContextDecorator


class _AnyDigits(ContextDecorator):
    """Lifts the limit for a `with` block or a decorated function. A generator needs the block.

    The limit belongs to the whole process, so the last thread to leave puts it back.
    """

    def __init__(self) -> None:
        self._lock, self._users, self._limit = threading.Lock(), 0, 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = sys.get_int_max_str_digits()
                sys.set_int_max_str_digits(0)
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                sys.set_int_max_str_digits(self._limit)


any_digits = _AnyDigits()
