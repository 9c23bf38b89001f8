"""The format version, and the numbered migrations that reach it."""

from pathlib import Path
from typing import NamedTuple

import duckdb
from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError, option
from leaderboard.store import changes
from leaderboard.store.usage import tally_usage

MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
_ONE_LOG = 3  # the version whose migration goes on in Python


class Meta(NamedTuple):
    format_version: int
    revision: str

    @property
    def is_current(self) -> bool:
        return self.format_version == len(MIGRATIONS)


def read_meta(connection: DuckDBPyConnection, path: Path) -> Meta:
    """The file's format version and revision. Raises if this Marksheet cannot read it."""
    try:
        [(version, revision)] = connection.execute("SELECT format_version, revision FROM meta").fetchall()
    except (duckdb.CatalogException, duckdb.BinderException, ValueError):
        raise LeaderboardError(
            f"{path}: not a Marksheet database; name another file with {option('db')}"
        ) from None
    if version > len(MIGRATIONS):
        raise LeaderboardError(
            f"{path}: written by a newer Marksheet (format version {version}; this one reads up to "
            f"{len(MIGRATIONS)}); upgrade Marksheet to open it"
        )
    return Meta(version, revision)


def migrate(connection: DuckDBPyConnection, path: Path | None = None) -> None:
    """Bring the database at `path` up to date. Without a path it is a new one."""
    done = read_meta(connection, path).format_version if path else 0
    for version, migration in enumerate(MIGRATIONS[done:], start=done + 1):
        connection.begin()
        connection.execute(migration.read_text(encoding="utf-8"))
        if version == _ONE_LOG:
            changes.migrate(connection)
        if path and version == len(MIGRATIONS):
            for (run_id,) in connection.execute(
                "SELECT DISTINCT run_id FROM responses WHERE usage IS NOT NULL"
            ).fetchall():
                tally_usage(connection, [run_id])
        connection.execute("UPDATE meta SET format_version = ?", [version])
        connection.commit()
