"""Move a model's rows to another name, for a rename or its undo."""

from collections.abc import Container
from itertools import takewhile

from duckdb import DuckDBPyConnection

from leaderboard.changes import MODELS, Rename, Undo
from leaderboard.errors import LeaderboardError, option, suggestion
from leaderboard.records import Signature
from leaderboard.store import changes
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.rows import dicts
from leaderboard.store.usage import reprice


def rename_model(db: Database, old: str, new: str, signature: Signature) -> tuple[Rename, int | None]:
    """Rename a model in every table. Returns the entry, and the number of runs or None if that is done already."""
    if not new.strip() or new == old:
        raise LeaderboardError(f"{old}: give it another name, and not an empty one")
    with db.writing() as connection:
        models = {model for (model,) in connection.execute("SELECT model FROM runs").fetchall()}
        if old not in models:
            for entry in changes.read(connection)[MODELS].standing(Rename):
                if (entry.old, entry.new) == (old, new) and new in models:
                    return entry, None
            raise LeaderboardError(
                f"no model is named {old!r}; {suggestion(old, models)}`leaderboard rank` lists them"
            )
        moved = _move(connection, old, new)
        marks = tuple(mark for own in moved.values() for mark in own)
        entry = Rename(benchmark=MODELS, old=old, new=new, merged=new in models, moved=marks, **signature)
        changes.record(connection, entry)
        reprice(connection)
        return entry, len(moved["runs"])


def undo_rename(db: Database, rename: Rename, undo: Undo) -> int | None:
    """Give the model its name back. Returns the number of its runs, or None if that is done already."""
    with db.writing() as connection:
        standing = changes.read(connection)[MODELS].standing(Rename)
        if not changes.record(connection, undo):
            return None
        for later in takewhile(lambda each: each.id != rename.id, reversed(standing)):
            if {later.old, later.new} & {rename.old, rename.new}:
                raise LeaderboardError(f"{later.old} was renamed to {later.new} since; undo that first")
        moved = _move(connection, rename.new, rename.old, rename.moved if rename.merged else None)
        reprice(connection)
        return len(moved["runs"])


def _move(
    connection: DuckDBPyConnection, old: str, new: str, only: Container[str] | None = None
) -> dict[str, list[str]]:
    """Returns the marks of the rows that moved, by table. A fact that the new name has too stays behind."""
    moved = {}
    for table in ("runs", "claims", "aliases", "models"):
        found = dicts(connection, f"SELECT rowid, * FROM {table} WHERE model IN (?, ?)", [old, new])
        rows = [(changes.row_mark(table, row), row) for row in found]
        taken = {mark for mark, row in rows if row["model"] == new}
        own = {mark: row for mark, row in rows if row["model"] == old and (only is None or mark in only)}
        for mark in taken & own.keys() if table == "runs" else ():
            raise LeaderboardError(
                f"{old} and {new} both have the run {own[mark]['benchmark']}, {own[mark]['format']}, "
                f"{own[mark]['method']}; import one of them with {option('label')}, or remove it"
            )
        moved[table] = [mark for mark in own if mark not in taken]
        ids = numbers_in(own[mark]["rowid"] for mark in moved[table])
        connection.execute(f"UPDATE {table} SET model = ? WHERE rowid IN {ids}", [new])
    return moved
