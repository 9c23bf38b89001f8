"""Read-only connections that stay open for a moment, so that the many small reads of a page or a report share one.

Opening the file costs several times as much as a small read.
"""

import atexit
import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import NamedTuple

from duckdb import DuckDBPyConnection

LIFE_SECONDS = 0.5  # a reader holds the shared lock, so a writer may wait this long for one that is idle


class Reader(NamedTuple):
    connection: DuckDBPyConnection
    revision: str


class _Lease:
    """An open reader, with what closes it and the timer that ends its life."""

    def __init__(self, file: Hashable, opening: AbstractContextManager[Reader]) -> None:
        self.file, self.closing, self.expired = file, ExitStack(), False
        self.reader = self.closing.enter_context(opening)
        self.timer = threading.Timer(LIFE_SECONDS, self.expire)
        self.timer.daemon = True
        self.timer.start()

    def expire(self) -> None:
        """Close it now if it is idle, or else when it is given back."""
        with _lock:
            self.expired = True
            self.timer.cancel()
            if self in _idle:
                _idle.remove(self)
                self.closing.close()


_idle: list[_Lease] = []
_lock = threading.RLock()


@contextmanager
def borrowed(file: Hashable, opening: Callable[[], AbstractContextManager[Reader]]) -> Iterator[Reader]:
    """An idle reader of this file, or a newly opened one. One that an exception has passed through is closed."""
    with _lock:
        if lease := next((each for each in _idle if each.file == file), None):
            _idle.remove(lease)
    lease = lease or _Lease(file, opening())
    with lease.closing:
        yield lease.reader
        still_open = lease.closing.pop_all()
    with _lock:
        lease.closing = still_open
        _idle.append(lease)
        if lease.expired:
            lease.expire()


@atexit.register
def close_idle() -> None:
    """Let go of every file that no thread is reading."""
    with _lock:
        for lease in list(_idle):
            lease.expire()
