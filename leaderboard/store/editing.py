"""Remove runs, and add to their settings."""

import json
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.store import changes
from leaderboard.store.database import Database
from leaderboard.store.loading.numbering import forget_unused_questions
from leaderboard.store.loading.pairing import answer_keys
from leaderboard.store.pictures import forget_unused_pictures
from leaderboard.store.rows import to_arrow, to_json

_WORDING = {"question_no": pa.int32(), "question": pa.string(), "gold_text": pa.string()}


def remove_runs(db: Database, run_ids: Sequence[int]) -> None:
    """Delete runs with their responses and verdicts, and the questions, samples and decisions that only they used."""
    ids = [[int(run_id) for run_id in run_ids]]
    with db.writing(erase=True) as connection:
        connection.execute(
            """
            DELETE FROM claims c USING runs r WHERE run_id IN ? AND with_run
            AND (c.benchmark, c.model, c.format, c.method, c.label)
                = (r.benchmark, r.model, r.format, r.method, r.label)
            """,
            ids,
        )
        touched = connection.execute(
            "SELECT benchmark, bool_and(run_id IN $1) FROM runs GROUP BY ALL HAVING bool_or(run_id IN $1)",
            ids,
        ).fetchall()
        emptied = [benchmark for benchmark, is_emptied in touched if is_emptied]
        for table in (
            "tallies",
            "usage_tallies",
            "prices",
            "verdict_log",
            "transcripts",
            "responses",
            "runs",
        ):
            connection.execute(f"DELETE FROM {table} WHERE run_id IN ?", ids)
        _forget_decisions(connection)
        forget_unused_questions(connection)
        reword_questions(connection)
        forget_unused_pictures(connection)
        changes.forget_removed(connection, dict(touched))
        for table in ("exclusions", "samples", "conversions"):
            connection.execute(f"DELETE FROM {table} WHERE benchmark IN ?", [emptied])
        connection.execute("""
            DELETE FROM definitions d WHERE NOT EXISTS (
                FROM questions q WHERE q.benchmark = d.benchmark
                AND (d.dataset IN ('', q.dataset) OR name = 'group_average')
            )
        """)


def _forget_decisions(connection: DuckDBPyConnection) -> None:
    """Delete what `convert` said of the questions, and the whole datasets, that no response has any more."""
    connection.execute("""
        WITH asked AS (
            SELECT benchmark, dataset, stem_key, question_no IN (SELECT question_no FROM responses) AS is_used
            FROM questions JOIN question_keys USING (question_no)
        )
        DELETE FROM conversions
        WHERE (benchmark, stem_key) IN (SELECT benchmark, stem_key FROM asked GROUP BY ALL HAVING NOT bool_or(is_used))
        OR (benchmark, dataset) IN (SELECT benchmark, dataset FROM asked GROUP BY ALL HAVING NOT bool_or(is_used))
    """)


def reword_questions(connection: DuckDBPyConnection) -> None:
    """A question is listed in its first response's words. If no response has them now, it takes another's."""
    stale = connection.execute("""
        WITH stale AS (
            SELECT question_no, arg_min(response_id, (r.question IS NULL, response_id)) AS response_id
            FROM responses r JOIN questions q USING (question_no) GROUP BY question_no
            HAVING NOT bool_or(q.question IS NULL OR starts_with(coalesce(r.question, ''), q.question))
                OR NOT bool_or(gold_text IS NULL OR list_bool_or(list_transform(
                    list_concat(gold, published_gold, choices), lambda text: starts_with(text, gold_text)
                )) IS TRUE)
        )
        SELECT question_no, left(question, 20000), choices, coalesce(published_gold, gold)
        FROM responses SEMI JOIN stale USING (response_id)
    """).fetchall()
    rows = [(number, text, answer_keys(choices, gold)[2]) for number, text, choices, gold in stale]
    connection.register("reworded", to_arrow(rows, _WORDING))
    connection.execute("""
        UPDATE questions q SET question = r.question, gold_text = left(r.gold_text, 2000)
        FROM reworded r WHERE q.question_no = r.question_no
    """)


def add_settings(db: Database, run_id: int, settings: dict[str, Any]) -> None:
    with db.writing() as connection:
        found = connection.execute("SELECT settings FROM runs WHERE run_id = ?", [int(run_id)]).fetchall()
        for (stored,) in found:
            merged = to_json(json.loads(stored) | settings)
            connection.execute("UPDATE runs SET settings = ? WHERE run_id = ?", [merged, int(run_id)])
