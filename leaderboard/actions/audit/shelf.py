"""A file of an audit's kept steps. It is SQLite, so that an audit reads and writes only those that it needs."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from leaderboard.auditing.keeping import Step

_MOST_FILES = 32  # one for each database, benchmark and grader
_MOST_WAITING = 32_000_000  # bytes
_SETUP = """
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS steps (name, run_id, stamp, given, checksum, content);
    CREATE INDEX IF NOT EXISTS slots ON steps (name, run_id);
"""
_FIND = "SELECT checksum, content FROM steps WHERE name = ? AND run_id IS ? AND stamp = ? AND given = ?"
_DROP_STALE = "DELETE FROM steps WHERE stamp NOT IN (SELECT value FROM json_each(?))"
_DROP_ONE = "DELETE FROM steps WHERE name = ? AND run_id IS ?"


class Shelf:
    """Where the file is damaged or cannot be written, the steps are simply computed again."""

    def __init__(self, path: Path, stamps: Iterable[str]) -> None:
        """A write drops the steps that have none of these `stamps`."""
        self._path, self._stamps = path, json.dumps(list(stamps))
        self._connection: sqlite3.Connection | None = None
        self._waiting: dict[Step, bytes] = {}
        self._size = 0

    def get(self, step: Step) -> bytes | None:
        with self._forgiving():
            for checksum, content in self._opened().execute(_FIND, step).fetchall():
                if isinstance(content, bytes) and checksum == zlib.crc32(content):
                    return content
        return None

    def put(self, step: Step, content: bytes) -> None:
        self._waiting[step] = content
        self._size += len(content)
        if self._size > _MOST_WAITING:
            self._write()

    def close(self) -> None:
        if self._waiting:
            self._write()
        self._disconnect()

    def _write(self) -> None:
        rows = [(*step, zlib.crc32(content), content) for step, content in self._waiting.items()]
        self._waiting, self._size = {}, 0
        with self._forgiving():
            with self._opened() as connection:
                connection.execute(_DROP_STALE, [self._stamps])
                connection.executemany(_DROP_ONE, (row[:2] for row in rows))
                connection.executemany("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", rows)
            files = sorted(self._path.parent.iterdir(), key=lambda each: each.stat().st_mtime)
            for old in files[:-_MOST_FILES]:
                old.unlink()

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

    def _opened(self) -> sqlite3.Connection:
        if not self._connection:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path)
            self._connection.executescript(_SETUP)
        return self._connection

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.OperationalError):  # out of reach, full or busy
            self._disconnect()
        except sqlite3.DatabaseError:  # damaged
            self._disconnect()
            with suppress(OSError):
                self._path.unlink()
