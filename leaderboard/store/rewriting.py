"""Write a database afresh. DuckDB leaves deleted text readable in a file's free blocks, and keeps their space."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from duckdb import DuckDBPyConnection

from leaderboard.scratch import scratch_folder
from leaderboard.store.engines import quoted

Connect = Callable[[Path], AbstractContextManager[DuckDBPyConnection]]


@contextmanager
def rewritten(path: Path, connect: Connect) -> Iterator[DuckDBPyConnection]:
    """A connection to a copy of the database. Afterwards a new file of its live rows takes the database's place.

    Only that last rename changes what is stored, so a kill leaves the old database or the new one. The
    caller holds the exclusive lock, and `connect` opens a file for writing.
    """
    with connect(path) as connection:  # this also fails if another program has the file open
        connection.execute("CHECKPOINT")  # a log that outlived the rename would be applied to the new file
    shutil.rmtree(f"{path}.tmp", ignore_errors=True)  # what a killed query spilled
    with scratch_folder(path.parent) as folder:
        draft, fresh = folder / "draft.duckdb", folder / "fresh.duckdb"
        shutil.copyfile(path, draft)
        with connect(draft) as connection:
            yield connection
            connection.execute(f"ATTACH {quoted(fresh)} AS fresh")
            connection.execute("COPY FROM DATABASE marksheet TO fresh; CHECKPOINT fresh; DETACH fresh")
        draft.unlink()  # first, so that no kill leaves it beside the new file
        shutil.copymode(path, fresh)
        fresh.replace(path)
