"""Remove runs, and add to their settings."""

import json
from collections.abc import Sequence
from typing import Any

from leaderboard.store.database import Database
from leaderboard.store.loading.numbering import forget_unused_questions
from leaderboard.store.rows import to_json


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
        connection.execute("""
            DELETE FROM definitions d WHERE NOT EXISTS (
                FROM questions q WHERE q.benchmark = d.benchmark
                AND (d.dataset IN ('', q.dataset) OR name = 'group_average')
            )
        """)


def add_settings(db: Database, run_id: int, settings: dict[str, Any]) -> None:
    with db.writing() as connection:
        found = connection.execute("SELECT settings FROM runs WHERE run_id = ?", [int(run_id)]).fetchall()
        for (stored,) in found:
            merged = to_json(json.loads(stored) | settings)
            connection.execute("UPDATE runs SET settings = ? WHERE run_id = ?", [merged, int(run_id)])
