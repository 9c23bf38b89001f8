"""Take turns on the database file: many readers or one writer, across threads and processes.

DuckDB refuses a second process instead of waiting. Everyone passes through a gate on the way to the data
lock, so a waiting writer holds new readers back and cannot be starved.
"""

import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import portalocker
from portalocker import LockFlags

from leaderboard.errors import LeaderboardError
from leaderboard.store.readers import close_idle

TIMEOUT_SECONDS = 120.0


@contextmanager
def turn(database: Path, *, write: bool, alone: bool = False) -> Iterator[None]:
    if not write and not _can_lock(database):
        yield  # DuckDB's own lock still keeps a writer out, though with an error and not a wait
        return
    deadline = time.monotonic() + TIMEOUT_SECONDS
    with ExitStack() as held:
        with _locked(database, "gate", LockFlags.EXCLUSIVE, deadline):
            if write or alone:
                close_idle()
            mode = LockFlags.EXCLUSIVE if write or alone else LockFlags.SHARED
            held.enter_context(_locked(database, "lock", mode, deadline))
        yield


def _can_lock(database: Path) -> bool:
    """Whether the lock files exist or can be made. A database that was copied to a read-only folder has none."""
    sidecars = (database.with_name(f"{database.name}.{suffix}") for suffix in ("gate", "lock"))
    return os.access(database.parent, os.W_OK) or all(sidecar.exists() for sidecar in sidecars)


@contextmanager
def _locked(database: Path, suffix: str, mode: LockFlags, deadline: float) -> Iterator[None]:
    sidecar = database.with_name(f"{database.name}.{suffix}")
    try:
        # Reading is enough to lock, so a database on a read-only disk still opens.
        file = sidecar.open("rb" if sidecar.exists() else "ab")
    except OSError as error:
        raise LeaderboardError(
            f"{database}: cannot create its lock file ({error.strerror}); put it in a folder that you can write"
        ) from None
    with file:
        while True:
            try:
                portalocker.lock(file, mode | LockFlags.NON_BLOCKING)
                break
            except portalocker.LockException:
                if time.monotonic() > deadline:
                    raise LeaderboardError(
                        f"{database}: another leaderboard command has kept it busy for "
                        f"{TIMEOUT_SECONDS:.0f} seconds; try again when that has finished"
                    ) from None
                time.sleep(0.005)
        try:
            yield
        finally:
            portalocker.unlock(file)
