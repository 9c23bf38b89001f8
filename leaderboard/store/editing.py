"""Remove runs, and rename models."""

import json
from collections.abc import Sequence
from typing import Any

from leaderboard.errors import LeaderboardError, option, suggestion
from leaderboard.store.database import Database
from leaderboard.store.loading.numbering import forget_unused_questions
from leaderboard.store.rows import to_json
from leaderboard.store.usage import reprice


def remove_runs(db: Database, run_ids: Sequence[int]) -> None:
    """Delete runs with their responses and verdicts, and the questions, samples and decisions that only they used."""
    ids = [[int(run_id) for run_id in run_ids]]
    with db.writing() as connection:
        connection.execute(
            """
            DELETE FROM claims c USING runs r WHERE run_id IN ? AND with_run
            AND (c.benchmark, c.model, c.format, c.method, c.label)
                = (r.benchmark, r.model, r.format, r.method, r.label)
            """,
            ids,
        )
        [(emptied,)] = connection.execute(
            "SELECT list(benchmark) FROM (SELECT benchmark FROM runs GROUP BY ALL HAVING bool_and(run_id IN ?))",
            ids,
        ).fetchall()
        for table in ("tallies", "usage_tallies", "prices", "verdict_log", "responses", "runs"):
            connection.execute(f"DELETE FROM {table} WHERE run_id IN ?", ids)
        forget_unused_questions(connection)
        for table in ("exclusions", "samples", "conversions", "corrections", "dismissals"):
            connection.execute(f"DELETE FROM {table} WHERE benchmark IN ?", [emptied])


def rename_model(db: Database, old: str, new: str) -> None:
    """Later imports under the old name follow."""
    if not new.strip() or new == old:
        raise LeaderboardError(f"{old}: give it another name, and not an empty one")
    with db.writing() as connection:
        if old not in (
            models := {name for (name,) in connection.execute("SELECT model FROM runs").fetchall()}
        ):
            meant = suggestion(old, models)
            raise LeaderboardError(f"no model is named {old!r}; {meant}`leaderboard rank` lists them")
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
        connection.execute(
            "DELETE FROM models WHERE model = ? AND ? IN (SELECT model FROM models)", [old, new]
        )
        for table in ("runs", "claims", "aliases", "models"):
            connection.execute(f"UPDATE {table} SET model = ? WHERE model = ?", [new, old])
        connection.execute("UPDATE renames SET new = ? WHERE new = ?", [new, old])
        connection.execute("DELETE FROM renames WHERE old IN (?, ?)", [old, new])
        connection.execute("INSERT INTO renames VALUES (?, ?)", [old, new])
        reprice(connection)


def add_settings(db: Database, run_id: int, settings: dict[str, Any]) -> None:
    with db.writing() as connection:
        found = connection.execute("SELECT settings FROM runs WHERE run_id = ?", [int(run_id)]).fetchall()
        for (stored,) in found:
            merged = to_json(json.loads(stored) | settings)
            connection.execute("UPDATE runs SET settings = ? WHERE run_id = ?", [merged, int(run_id)])
