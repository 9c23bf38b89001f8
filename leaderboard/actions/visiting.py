"""The database that a read-only visitor sees. A visit neither creates nor migrates the user's file."""

import atexit
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import lru_cache

from leaderboard.actions import starter
from leaderboard.errors import LeaderboardError
from leaderboard.scratch import scratch_folder
from leaderboard.store.database import Database

Mark = tuple[int, ...] | None  # the state of a database's file, if it has one

_stand_ins: dict[tuple[Database, Mark], Database] = {}
_folders = ExitStack()
_building = threading.Lock()
atexit.register(_folders.close)


def readable(db: Database, waiting: Callable[[], AbstractContextManager[object]]) -> Database:
    """The database itself; or, in the temporary folder, a migrated copy of it or the starter results."""
    stat = db.path.stat() if db.exists() else None
    key = (db, (stat.st_ino, stat.st_size, stat.st_mtime_ns) if stat else None)
    if _is_ready(*key):
        return db
    if not _is_built(key):
        with waiting(), _building:
            if not _is_built(key):
                _folders.close()  # a server has one database, so any other stand-in is out of date
                _stand_ins[key] = _stand_in(db)
    return _stand_ins[key]


@lru_cache(maxsize=1)
def _is_ready(db: Database, mark: Mark) -> bool:
    return mark is not None and db.is_current()


def _is_built(key: tuple[Database, Mark]) -> bool:
    return key in _stand_ins and _stand_ins[key].exists()


def _stand_in(db: Database) -> Database:
    try:
        made = Database(_folders.enter_context(scratch_folder()) / db.path.name)
        if db.exists():
            db.copy_to(made.path)
            made.revision()  # migrates
        else:
            starter.load(made)
        return made
    except OSError as error:
        need = "an older database is read from a copy" if db.exists() else "the starter results are loaded"
        raise LeaderboardError(
            f"{need} in the temporary folder, which cannot be written ({error.strerror}); name another with TMPDIR"
        ) from None
