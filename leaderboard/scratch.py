"""Temporary folders that a later command clears, if the one that made them was killed."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import portalocker
from portalocker import LockFlags

_PREFIX, _OWNER = ".marksheet-scratch-", ".owner"
_AT_ONCE = LockFlags.EXCLUSIVE | LockFlags.NON_BLOCKING


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """An empty folder, in the system's temporary one by default. Its owner holds a lock for as long as it lives."""
    clear_abandoned(parent)
    with (
        tempfile.TemporaryDirectory(prefix=_PREFIX, dir=parent, ignore_cleanup_errors=True) as folder,
        Path(folder, _OWNER).open("wb", buffering=0) as file,
    ):
        with suppress(portalocker.LockException):  # on a disk without locks it is never taken for abandoned
            portalocker.lock(file, LockFlags.EXCLUSIVE)
            file.write(b"locked")
        (work := Path(folder, "work")).mkdir()
        yield work


def clear_abandoned(parent: Path | None = None) -> None:
    """Delete the scratch folders that killed commands left there."""
    for owner in Path(parent or tempfile.gettempdir()).glob(f"{_PREFIX}*/{_OWNER}"):
        if _is_abandoned(owner):
            shutil.rmtree(owner.parent, ignore_errors=True)


def _is_abandoned(owner: Path) -> bool:
    """An empty file's owner has not locked it yet."""
    try:
        with owner.open("rb") as file:
            portalocker.lock(file, _AT_ONCE)
            return bool(file.read())
    except (OSError, portalocker.LockException):
        return False
