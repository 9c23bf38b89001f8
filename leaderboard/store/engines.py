"""DuckDB engines that are kept between uses. Starting one takes ten times as long as attaching a file to one."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

from leaderboard.store import schema

_SETTINGS: dict[str, Any] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "zstd_min_string_length": 1,  # otherwise long texts among short ones are not compressed at all
    "storage_compatibility_version": "v1.4.0",
}
# Each further thread holds a row group of its own, and leaves it part-filled, to be written a second time.
_FRUGAL: dict[str, Any] = {"memory_limit": "400MB", "threads": 1}

# By process id, since a forked child does not inherit an engine's threads.
_idle: defaultdict[tuple[int, bool], list[DuckDBPyConnection]] = defaultdict(list)


@contextmanager
def connected(
    file: Path | None, spill: Path, *, write: bool, frugal: bool, sandboxed: bool
) -> Iterator[DuckDBPyConnection]:
    """A connection to the file, or (None) to an empty database that is only for reading. Afterwards the file is closed.

    What does not fit in memory goes to the folder `spill`, and a `frugal` connection holds little. A
    `sandboxed` one can reach no other file and change no setting; being read-only would not ensure that.
    """
    idle = [] if sandboxed else _idle[os.getpid(), frugal]  # a sandbox cannot be taken down again
    try:
        engine = idle.pop()
    except IndexError:
        engine = duckdb.connect(config={**_SETTINGS, **(_FRUGAL if frugal else {})})
        engine.execute("SET enable_progress_bar = false")  # else a long checkpoint prints one
    reusable = False
    try:
        engine.execute(f"SET temp_directory = {quoted(spill)}")
        with _attached(engine, file, write) if file else _empty(engine) as connection:
            connection.execute("SET enable_progress_bar = false")
            if sandboxed:
                connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            yield connection
        reusable = not sandboxed and not spill.exists()  # an engine that has spilled is tied to that folder
    finally:
        if reusable:
            idle.append(engine)
        else:
            engine.close()


@contextmanager
def _attached(engine: DuckDBPyConnection, file: Path, write: bool) -> Iterator[DuckDBPyConnection]:
    access = "READ_WRITE" if write else "READ_ONLY"
    engine.execute(f"ATTACH {quoted(file)} AS marksheet (TYPE duckdb, {access})")
    with engine.cursor() as connection:
        yield connection.execute("USE marksheet")
    engine.execute("DETACH marksheet")


def _empty(engine: DuckDBPyConnection) -> DuckDBPyConnection:
    """A connection to the engine's own database in memory, which gets its tables when it is first needed."""
    try:
        engine.execute("FROM meta")
    except duckdb.CatalogException:
        schema.migrate(engine)
    return engine.cursor()


def quoted(text: Path | str) -> str:
    """The text as an SQL literal."""
    return "'" + str(text).replace("'", "''") + "'"
