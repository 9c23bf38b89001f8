"""Grading and storing in a thread of their own, while the model is asked."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Self

from leaderboard.records import Item


class Storer:
    """What is added is worked on at once, but is stored only if it is committed."""

    def __init__(self, store: Callable[[Iterable[Item]], None]) -> None:
        self._store = store
        self._thread = ThreadPoolExecutor(1)
        self._open: _Write | None = None
        self._committed: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        if self._open:
            self._open.abandon()
        self._thread.shutdown()
        if not error:
            self.wait()

    def add(self, items: Iterable[Item]) -> None:
        """A generator is run in the storer's thread."""
        if not self._open:
            self._open = _Write()
            self._open.done = self._thread.submit(self._store, self._open)
        self._open.parts.put(items)

    def commit(self) -> None:
        """Begins to store all that was added, in one write, once the write before it has succeeded."""
        self.wait()
        if write := self._open:
            write.parts.put(None)
            self._open, self._committed = None, write.done

    def wait(self) -> None:
        """Until what was committed is stored. Raises what storing it raised."""
        if self._committed:
            self._committed.result()


class _Write:
    done: Future[None]

    def __init__(self) -> None:
        self.parts: SimpleQueue[Iterable[Item] | None] = SimpleQueue()  # None ends it
        self._abandoned = False

    def __iter__(self) -> Iterator[Item]:
        while (part := self.parts.get()) is not None and not self._abandoned:
            yield from part
        if self._abandoned:
            raise CancelledError

    def abandon(self) -> None:
        self._abandoned = True
        self.parts.put(None)
