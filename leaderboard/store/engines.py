"""DuckDB engines that are kept between uses. Starting one takes ten times as long as attaching a file to one."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
from duckdb import DuckDBPyConnection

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
    """A connection to the file, or to an empty database in memory. Afterwards the file is closed.

    What does not fit in memory goes to the folder `spill`, and a `frugal` connection holds little. A
    `sandboxed` one can reach no other file and change no setting; being read-only would not ensure that.
    """
    idle = _idle[os.getpid(), frugal]
    try:
        engine = idle.pop()
    except IndexError:
        engine = duckdb.connect(config={**_SETTINGS, **(_FRUGAL if frugal else {})})
    reusable = False
    try:
        access = "READ_ONLY" if file and not write else "READ_WRITE"
        engine.execute(f"SET temp_directory = {quoted(spill)}")
        engine.execute(f"ATTACH {quoted(file or ':memory:')} AS marksheet (TYPE duckdb, {access})")
        with engine.cursor() as connection:
            connection.execute("USE marksheet; SET enable_progress_bar = false")
            if sandboxed:
                connection.execute("SET enable_external_access = false; SET lock_configuration = true")
            yield connection
        engine.execute("DETACH marksheet")
        reusable = not sandboxed and not spill.exists()  # an engine that has spilled is tied to that folder
    finally:
        if reusable:
            idle.append(engine)
        else:
            engine.close()


def quoted(text: Path | str) -> str:
    """The text as an SQL literal."""
    return "'" + str(text).replace("'", "''") + "'"
