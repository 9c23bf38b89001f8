"""The audit's cache: the results of its costly steps, each with a stamp of the data that it was computed from.

It is an SQLite file, so that an audit reads and writes only the steps that it needs.
"""

import hashlib
import io
import json
import pickle
import sqlite3
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from leaderboard.paths import cache_dir

T = TypeVar("T")

_MOST_FILES = 32  # one for each database, benchmark and grader
# Nothing is lost with this file, so it need not survive a crash. A checksum guards each step.
_SETUP = """
    PRAGMA synchronous = OFF;
    PRAGMA journal_mode = MEMORY;
    CREATE TABLE IF NOT EXISTS steps (name, run_id, stamp, given, checksum, content);
    CREATE INDEX IF NOT EXISTS slots ON steps (name, run_id);
"""
_FIND = "SELECT checksum, content FROM steps WHERE name = ? AND run_id IS ? AND stamp = ? AND given = ?"
_DROP_STALE = "DELETE FROM steps WHERE stamp NOT IN (SELECT value FROM json_each(?))"


class AuditCache:
    """Where the file is damaged or cannot be written, the steps are simply computed again."""

    def __init__(
        self,
        path: Path,
        stamps: Mapping[int | None, str],
        runs: Mapping[int, Any],
        is_current: Callable[[], bool],
    ) -> None:
        """`stamps` has each run's stamp, and under None that of all the runs' texts.

        `is_current` says whether the data is still as it was stamped.
        """
        self.stamps = stamps
        self._path, self._runs, self._is_current = path, runs, is_current
        self._connection: sqlite3.Connection | None = None
        self._has_written = False

    def get(self, name: str, run_id: int | None, compute: Callable[[], T], given: object = None) -> T:
        """The result of a step on one run or (None) on all their texts. `given` is whatever else goes into it."""
        step = (name, run_id, self.stamps[run_id], digest(given))
        with self._forgiving():
            for checksum, content in self._opened().execute(_FIND, step).fetchall():
                if isinstance(content, bytes) and checksum == zlib.crc32(content):
                    value: T = _Unpickler(content, self._runs).load()
                    return value
        value = compute()
        if self._is_current():
            content, self._has_written = _pickled(value, self._runs), True
            with self._forgiving(), self._opened() as connection:
                connection.execute("DELETE FROM steps WHERE name = ? AND run_id IS ?", step[:2])
                row = (*step, zlib.crc32(content), content)
                connection.execute("INSERT INTO steps VALUES (?, ?, ?, ?, ?, ?)", row)
        return value

    def close(self) -> None:
        """Close the file. If it has grown, drop its stale steps, and the oldest files beside it."""
        if self._has_written:
            with self._forgiving():
                with self._opened() as connection:
                    connection.execute(_DROP_STALE, [json.dumps(list(self.stamps.values()))])
                files = sorted(self._path.parent.iterdir(), key=lambda each: each.stat().st_mtime)
                for old in files[:-_MOST_FILES]:
                    old.unlink()
        self._disconnect()

    def _opened(self) -> sqlite3.Connection:
        if not self._connection:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(self._path)
            self._connection.executescript(_SETUP)
        return self._connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
        self._connection = None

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


def steps_file(database: Path, benchmark: str, grader: str | None) -> Path:
    return cache_dir() / "audits" / f"{digest(benchmark)[:16]}.{digest((str(database), grader))[:16]}"


def replies_file(benchmark: str) -> Path:
    """The journal of a model that was asked about a benchmark's questions."""
    return cache_dir() / "audit-replies" / f"{digest(benchmark)[:16]}.jsonl"


def cached_files(benchmarks: Collection[str]) -> list[Path]:
    """The files that may hold these benchmarks' texts, from whichever database or file they were read.

    The names of version 0.1's files do not tell their benchmark, so they are all among them.
    """
    names = {digest(benchmark)[:16] for benchmark in benchmarks}
    steps = [path for path in cache_dir().glob("audits/*") if path.stem in names or not path.suffix]
    return [*steps, *map(replies_file, benchmarks), cache_dir() / "audit-replies.jsonl"]


def digest(value: object) -> str:
    """A hash of plain values, whose `repr` shows all of them."""
    return hashlib.sha256(repr(value).encode()).hexdigest()


def _pickled(value: object, runs: Mapping[int, Any]) -> bytes:
    """The value, with each run in it written as a call of `_run` with its id alone."""
    pickler = pickle.Pickler(written := io.BytesIO())
    pickler.dispatch_table = dict.fromkeys(map(type, runs.values()), lambda run: (_run, (run.id,)))
    pickler.dump(value)
    return written.getvalue()


def _run(runs: Mapping[int, object], run_id: int) -> object:
    return runs[run_id]


class _Unpickler(pickle.Unpickler):
    """Supplies today's runs to the calls of `_run`."""

    def __init__(self, content: bytes, runs: Mapping[int, object]) -> None:
        super().__init__(io.BytesIO(content))
        self._runs = runs

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return partial(_run, self._runs) if found is _run else found
