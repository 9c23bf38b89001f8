"""Short-lived connections to one DuckDB file."""

import os
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import duckdb
import pandas as pd
from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError, option
from leaderboard.paths import database_path
from leaderboard.scratch import scratch_folder
from leaderboard.store import damage, schema
from leaderboard.store.engines import connected
from leaderboard.store.locking import turn
from leaderboard.store.readers import Reader, borrowed
from leaderboard.store.rewriting import rewritten
from leaderboard.store.rows import dicts

_DAMAGED = (
    "it is damaged, and has been left as it is; restore a copy, "
    f"or import your files or an export into another database with {option('db')}"
)
_LONG_LIST = 500
_COARSEST_TICK = 2_000_000_000  # of a file system's clock, in nanoseconds
Parameters = Sequence[Any] | Mapping[str, Any]


class _Mark(NamedTuple):
    """What changes when a file is written or replaced."""

    inode: int
    size: int
    written: int  # in nanoseconds
    changed: int
    has_log: bool

    def shows_writes_after(self, now: int) -> bool:
        """Whether any later write must change it. One might only add to the log, or fall in the same tick."""
        return not self.has_log and now - self.written > _COARSEST_TICK


_found_sound: dict[Path, object] = {}  # each file's mark after this process last wrote it
_revisions: dict[Path, tuple[_Mark, str]] = {}


@dataclass(frozen=True, init=False)
class Database:
    """Reading a file that does not exist finds nothing and creates nothing; the first write creates it."""

    path: Path

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        object.__setattr__(self, "path", database_path(path))

    def exists(self) -> bool:
        return self.path.exists() and self.path.stat().st_size > 0

    @contextmanager
    def reading(self, *, sandboxed: bool = False, spill: Path | None = None) -> Iterator[DuckDBPyConnection]:
        """A read-only connection, under the shared lock.

        `sandboxed` is for a user's own SQL, which must reach no other file. Bulk work names a `spill` folder.
        """
        alone = sandboxed or spill is not None
        with self._opened(sandboxed, spill) if alone else self._shared() as reader:
            yield reader.connection

    @contextmanager
    def writing(self, *, erase: bool = False) -> Iterator[DuckDBPyConnection]:
        """A connection in one transaction, under the exclusive lock: all of it is stored, or none.

        With `erase` the file is written afresh, so that nothing deleted stays readable in it.
        """
        connect = partial(self._connect, write=True, frugal=True)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with turn(self.path, write=True):
                self._prepare()
                with rewritten(self.path, connect) if erase else connect(self.path) as connection:
                    connection.begin()
                    yield connection
                    connection.execute("UPDATE meta SET revision = ?", [uuid.uuid4().hex])
                    connection.commit()
                _found_sound[self.path] = self._mark()
        except (
            OSError,
            duckdb.IOException,
            duckdb.TransactionException,
            duckdb.FatalException,
            duckdb.OutOfMemoryException,
        ) as error:
            raise LeaderboardError(
                f"{self.path}: cannot write ({first_line(error)}); check the free space and permissions. "
                "What was stored before is safe"
            ) from None

    def create_from(self, fill: "Callable[[Database], object]") -> None:
        """Create this database whole, as `fill` leaves a new one; unless someone else creates it first."""
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with scratch_folder(self.path.parent) as folder:
                draft = Database(folder / self.path.name)
                fill(draft)
                with turn(self.path, write=True):
                    if draft.exists() and not self.exists():
                        Path(f"{self.path}.wal").unlink(missing_ok=True)
                        draft.path.replace(self.path)
        except OSError as error:
            raise LeaderboardError(
                f"{self.path}: cannot be created ({error.strerror}); name another with {option('db')}"
            ) from None

    def is_current(self) -> bool:
        """Whether the file can be read as it is. Any other reading of an older one migrates it."""
        with turn(self.path, write=False), self._connect(self.path) as connection:
            return schema.read_meta(connection, self.path).is_current

    def copy_to(self, target: Path) -> None:
        # Alone, as closing the file would drop the locks of this process's other readers.
        with turn(self.path, write=False, alone=True):
            shutil.copyfile(self.path, target)
            if (log := Path(f"{self.path}.wal")).exists():
                shutil.copyfile(log, f"{target}.wal")

    def revision(self) -> str:
        """A text that changes with every write. Every cache asks for it, so an unchanged file is not opened again."""
        mark, now = self._mark(), time.time_ns()
        if (known := _revisions.get(self.path)) and known[0] == mark:
            return known[1]
        with self._shared() as reader:
            if mark and mark.shows_writes_after(now) and mark == self._mark():
                _revisions[self.path] = mark, reader.revision
            return reader.revision

    def rows(self, sql: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
        with self.reading() as connection:
            return connection.execute(sql, parameters).fetchall()

    def records(self, sql: str, parameters: Parameters = ()) -> list[dict[str, Any]]:
        with self.reading() as connection:
            return dicts(connection, sql, parameters)

    def frame(self, sql: str, parameters: Parameters = ()) -> pd.DataFrame:
        with self.reading() as connection:
            return connection.execute(sql, parameters).df()

    def _shared(self) -> AbstractContextManager[Reader]:
        return borrowed((self, self._mark()), self._opened)

    @contextmanager
    def _opened(self, sandboxed: bool = False, spill: Path | None = None) -> Iterator[Reader]:
        """A new reader, after any migration that the file needs."""
        connect = partial(self._connect, frugal=spill is not None, sandboxed=sandboxed, spill=spill)
        if not self.exists():
            with connect(None) as connection:
                yield Reader(connection, "")
            return
        with turn(self.path, write=False), connect(self.path) as connection:
            if (meta := schema.read_meta(connection, self.path)).is_current:
                yield Reader(connection, meta.revision)
                return
        _found_sound.pop(self.path, None)
        with self.writing():  # migrates
            pass
        with self._opened(sandboxed, spill) as reader:
            yield reader

    def _mark(self) -> _Mark | None:
        """None if there is no file."""
        try:
            stat = self.path.stat()
        except OSError:
            return None
        has_log = os.access(f"{self.path}.wal", os.F_OK)
        return _Mark(stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, has_log)

    def _prepare(self) -> None:
        """Create the file, or check and migrate one that has changed since this process last wrote it."""
        if not self.exists():
            self._create()
        elif _found_sound.get(self.path) != self._mark():
            # Closing a file drops the process's locks on it, so read it before DuckDB has it open.
            sound = damage.sound_bytes(self.path) if self.path.is_file() else 0
            # Look before opening for writing, which would already alter a file that is not ours to change.
            with self._connect(self.path) as connection:
                current = schema.read_meta(connection, self.path).is_current
                damage.check_whole(connection, sound)
            if not current:
                # A migration may change every row in one transaction, which a frugal connection would not hold.
                with self._connect(self.path, write=True) as connection:
                    schema.migrate(connection, self.path)

    def _create(self) -> None:
        # Written aside and renamed, so that a crash never leaves a file without its tables.
        draft = Path(f"{self.path}.new")
        with draft.open("wb") as file:
            file.write(_empty_file())
            file.flush()
            os.fsync(file.fileno())
        Path(f"{self.path}.wal").unlink(missing_ok=True)
        draft.replace(self.path)

    @contextmanager
    def _connect(
        self,
        file: Path | None,
        *,
        write: bool = False,
        frugal: bool = False,
        sandboxed: bool = False,
        spill: Path | None = None,
    ) -> Iterator[DuckDBPyConnection]:
        folder = spill or Path(f"{self.path}.tmp")
        with ExitStack() as stack:
            try:
                opening = connected(file, folder, write=write, frugal=frugal, sandboxed=sandboxed)
                connection = stack.enter_context(opening)
            except duckdb.Error as error:
                raise LeaderboardError(f"{self.path}: {self._why_unopened(error)}") from None
            try:
                yield connection
            except duckdb.Error as error:
                if damage.is_damage(error) and not write:
                    raise LeaderboardError(f"{self.path}: {_DAMAGED}") from None
                raise

    def _why_unopened(self, error: duckdb.Error) -> str:
        if self.path.is_dir():
            return f"this is a folder; name a database file with {option('db')}"
        if any(sign in str(error) for sign in ("lock on file", "used by another process", "handle conflict")):
            return "another program has it open; close it there and try again"
        if damage.is_damage(error):
            return _DAMAGED
        if {".csv", ".tsv", ".json", ".jsonl", ".parquet"} & set(self.path.suffixes):
            return f"a data file, not a database; import it, and leave {option('db')} for the database"
        return f"cannot be opened as a Marksheet database ({first_line(error)}); name another file with {option('db')}"


@cache
def _empty_file() -> bytes:
    """The contents of a new database, with its tables."""
    with scratch_folder() as folder:
        file = folder / "empty.duckdb"
        with connected(file, folder / "spill", write=True, frugal=True, sandboxed=False) as connection:
            schema.migrate(connection)
            connection.execute("CHECKPOINT")
        return file.read_bytes()


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]


def numbers_in(values: Iterable[int]) -> str:
    """A literal list, which lets DuckDB skip the row groups that hold none of them."""
    return f"({', '.join(str(int(value)) for value in values) or 'NULL'})"


def among(column: str, values: Sequence[int]) -> str:
    """A condition that the column has one of these values.

    With a range as well as a list, DuckDB skips the other rows of a row group without decompressing them.
    """
    low, high = int(min(values, default=0)), int(max(values, default=0))
    listed = numbers_in(values)
    if len(values) > _LONG_LIST:  # DuckDB parses one text far faster than thousands of literals
        listed = f"(SELECT unnest('[{listed[1:-1]}]'::BIGINT[]))"
    return f"{column} BETWEEN {low} AND {high} AND {column} IN {listed}"


def reserve(connection: DuckDBPyConnection, counter: str, amount: int) -> int:
    """The first of `amount` new ids. An id is never used twice, so a stale link finds nothing."""
    [(following,)] = connection.execute(
        "UPDATE counters SET next = next + ? WHERE name = ? RETURNING next", [amount, counter]
    ).fetchall()
    return int(following) - amount
