"""Rename a model, or merge it into another, and take that back."""

import json
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError, option, suggestion
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.rows import to_json
from leaderboard.store.usage import reprice

# The rows that a rename changes, apart from the runs. They are kept, so that an undo can put them back.
_TOUCHED = {
    "claims": "model = $names[1]",
    "aliases": "model = $names[1]",
    "models": "model IN $names",
    "renames": "new = $names[1] OR old IN $names",
}


class Renaming(NamedTuple):
    old: str
    new: str
    runs: int
    merged: bool  # the new name had runs of its own


def rename_model(db: Database, old: str, new: str) -> Renaming:
    """Rename a model in every table. Later imports under the old name follow."""
    if not new.strip() or new == old:
        raise LeaderboardError(f"{old}: give it another name, and not an empty one")
    with db.writing() as connection:
        runs = dict(connection.execute("SELECT model, list(run_id) FROM runs GROUP BY model").fetchall())
        if old not in runs:
            raise LeaderboardError(
                f"no model is named {old!r}; {suggestion(old, runs)}`leaderboard rank` lists them"
            )
        _refuse_clashes(connection, old, new)
        before = {
            table: connection.execute(f"FROM {table} WHERE {where}", {"names": [old, new]}).fetchall()
            for table, where in _TOUCHED.items()
        }
        connection.execute(
            "INSERT INTO rename_log SELECT coalesce(max(place), 0) + 1, ?, ?, ?, ?, ? FROM rename_log",
            [old, new, runs[old], new in runs, to_json(before)],
        )
        connection.execute(
            "DELETE FROM models WHERE model = ? AND ? IN (SELECT model FROM models)", [old, new]
        )
        for table in ("runs", "claims", "aliases", "models"):
            connection.execute(f"UPDATE {table} SET model = ? WHERE model = ?", [new, old])
        connection.execute("UPDATE renames SET new = ? WHERE new = ?", [new, old])
        connection.execute("DELETE FROM renames WHERE old IN (?, ?)", [old, new])
        connection.execute("INSERT INTO renames VALUES (?, ?)", [old, new])
        reprice(connection)
        return Renaming(old, new, len(runs[old]), new in runs)


@per_revision()
def latest_renaming(db: Database) -> Renaming | None:
    found = db.rows("SELECT old, new, len(run_ids), merged FROM rename_log ORDER BY place DESC LIMIT 1")
    return Renaming(*found[0]) if found else None


def undo_rename(db: Database, old: str, new: str) -> Renaming:
    """Take back the latest rename. Runs that have been imported since keep the new name."""
    with db.writing() as connection:
        found = connection.execute("FROM rename_log ORDER BY place DESC LIMIT 1").fetchall()
        if not found or found[0][1:3] != (old, new):
            latest = f"the latest is of {found[0][1]} to {found[0][2]}" if found else "there is none"
            raise LeaderboardError(f"only the latest rename can be undone, and {latest}")
        [(place, _, _, run_ids, merged, text)] = found
        before = json.loads(text)
        moved = connection.execute(
            f"UPDATE runs SET model = ? WHERE run_id IN {numbers_in(run_ids)} RETURNING run_id", [old]
        ).fetchall()
        for table in ("claims", "aliases"):  # in both, the model is the second column
            stored = connection.execute(f"SELECT rowid, * FROM {table} WHERE model = ?", [new]).fetchall()
            rows = {(row[1], *row[3:]): row[0] for row in stored}
            ids = [rows[key] for row in before[table] if (key := (row[0], *row[2:])) in rows]
            connection.execute(f"UPDATE {table} SET model = ? WHERE rowid IN {numbers_in(ids)}", [old])
        if any(row[0] == old for row in before["models"]):
            _put_back(connection, "models", "model", [old, new], before["models"])
        _put_back(
            connection, "renames", "old", [old, *(row[0] for row in before["renames"])], before["renames"]
        )
        connection.execute("DELETE FROM rename_log WHERE place = ?", [place])
        reprice(connection)
        return Renaming(old, new, len(moved), merged)


def _put_back(
    connection: DuckDBPyConnection, table: str, column: str, names: list[str], rows: list[list[object]]
) -> None:
    connection.execute(f"DELETE FROM {table} WHERE {column} IN ?", [names])
    for row in rows:
        connection.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", row)


def _refuse_clashes(connection: DuckDBPyConnection, old: str, new: str) -> None:
    clashes = connection.execute(
        """
        SELECT benchmark, format, method FROM runs WHERE model IN (?, ?)
        GROUP BY benchmark, format, method, label HAVING count(*) > 1
        """,
        [old, new],
    ).fetchall()
    if clashes:
        raise LeaderboardError(
            f"{old} and {new} both have the run {', '.join(clashes[0])}; "
            f"import one of them with {option('label')}, or remove it"
        )
