"""Add verdicts, and decide which one counts. Nothing outside this module decides that."""

from collections.abc import Iterable

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError
from leaderboard.records import IN_EFFECT, REGRADED, Counting, Verdict
from leaderboard.store.database import Database, numbers_in, reserve
from leaderboard.store.engines import quoted
from leaderboard.store.rows import QUESTIONS_IN_ROW, VERDICT_COLUMNS, VERDICT_FIELDS, to_arrow, verdict_row

_ADDED = VERDICT_FIELDS | {"response_id": pa.int64(), "place": pa.int64()}
CORRECTED_GOLD = "if(published_gold IS NULL, NULL, array_to_string(gold, chr(10)))"  # as `Response` has it
# DuckDB counts a column's values faster than it applies a FILTER to each group.
VERDICT_COUNTS = """
    count(score) AS scored, count(nullif(correct, false)) AS correct,
    coalesce(fsum(if(correct IS NULL, score, NULL)), 0) AS credit,
    count(if(status = 'no_answer', 1, NULL)) AS no_answer, count(if(status = 'truncated', 1, NULL)) AS truncated,
    count(if(status = 'error', 1, NULL)) AS error, count(nullif(sure, true)) AS unsure,
    count(if(correct AND NOT sure, 1, NULL)) AS unsure_correct
"""


def latest(where: str, log: str = "verdict_log") -> str:
    """A subquery: each grader's latest verdict on each response, among the log's rows that meet `where`."""
    newest = (
        f"SELECT max(verdict_id) FROM {log} WHERE {where} AND set_aside IS NULL GROUP BY response_id, grader"
    )
    return f"(FROM {log} WHERE {where} AND verdict_id IN ({newest}))"


def in_effect(verdicts: str) -> str:
    """A subquery: each response's review, unless that was withdrawn, else its primary grader's verdict.

    `REGRADED` takes the primary grader's place until that grades the response again.
    `verdicts` are the `latest` ones, with a column `primary_grader`. `settle` keeps the result in
    `responses.verdict_id`.
    """
    return f"""(
        SELECT response_id, bool_or(correct) <> bool_and(correct) AS disputed, coalesce(
            max(if(grader = 'review' AND score IS NOT NULL, verdict_id, NULL)),
            max(if(grader IN (primary_grader, '{REGRADED}'), verdict_id, NULL))
        ) AS verdict_id FROM {verdicts} GROUP BY response_id
    )"""


def graded(where: str, counting: Counting) -> str:
    """A subquery: responses, each with the verdict that counts.

    `where` tests `run_id` or `response_id`. The verdict's columns are null for a response without one.
    """
    return f"""(
        FROM (SELECT * EXCLUDE (verdict_id) FROM responses WHERE {where}) LEFT JOIN (
            SELECT * EXCLUDE (run_id, prompt, prompt_is_chat) FROM verdict_log
            WHERE {where} AND verdict_id IN (SELECT verdict_id FROM {counted(where, counting)})
        ) USING (response_id)
    )"""


def counted(where: str, counting: Counting) -> str:
    """A subquery: the `response_id` and `verdict_id` of each verdict that counts."""
    if counting == IN_EFFECT:
        return f"(SELECT response_id, verdict_id FROM responses WHERE {where})"
    return f"""(
        SELECT response_id, max(verdict_id) AS verdict_id
        FROM (FROM verdict_log WHERE {where}) JOIN (SELECT run_id, primary_grader FROM runs) USING (run_id)
        WHERE grader = {quoted(counting.grader) if counting.grader else "primary_grader"}
            AND set_aside IS NULL {"AND corrected_gold IS NULL" if counting.as_published else ""}
        GROUP BY response_id
    )"""


def add_verdicts(db: Database, verdicts: Iterable[tuple[int, Verdict]]) -> None:
    """Append (response id, verdict) pairs."""
    if added := list(verdicts):
        with db.writing() as connection:
            settle(connection, insert_verdicts(connection, added))


def insert_verdicts(connection: DuckDBPyConnection, verdicts: list[tuple[int, Verdict]]) -> set[int]:
    """Returns the ids of the responses' runs, which the caller must `settle`."""
    rows = [(*verdict_row(verdict), response, place) for place, (response, verdict) in enumerate(verdicts)]
    connection.register("added", to_arrow(rows, _ADDED))
    run_ids = connection.execute(
        f"""
        INSERT INTO verdict_log BY NAME
        SELECT ? + place AS verdict_id, response_id, run_id, {VERDICT_COLUMNS} FROM (
            SELECT * REPLACE (if(grader = 'review', NULL, corrected) AS corrected_gold) FROM added JOIN (
                SELECT response_id, run_id, {CORRECTED_GOLD} AS corrected FROM responses
            ) USING (response_id)
        ) RETURNING run_id
        """,
        [reserve(connection, "verdict", len(rows))],
    ).fetchall()
    if len(run_ids) != len(rows):
        raise LeaderboardError("a response was removed or replaced while it was being graded; try again")
    return {run_id for (run_id,) in run_ids}


def set_primary(db: Database, run_id: int, grader: str) -> None:
    with db.writing() as connection:
        connection.execute("UPDATE runs SET primary_grader = ? WHERE run_id = ?", [grader, run_id])
        settle(connection, [run_id])


def settle(connection: DuckDBPyConnection, run_ids: Iterable[int]) -> None:
    """Point each response of these runs at its verdict in effect, and count the runs' tallies afresh."""
    these = f"run_id IN {numbers_in(run_ids)}"
    connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE latest AS
        SELECT run_id, response_id, verdict_id, grader, correct, status, score, sure, rules_version, scale
        FROM {latest(these)};

        CREATE OR REPLACE TEMP TABLE in_effect AS
        SELECT run_id, response_id, question_no, ranked, coalesce(len(choices), 0) AS options,
            r.verdict_id AS before, counted.verdict_id, disputed
        FROM (FROM responses WHERE {these}) r
        LEFT JOIN {in_effect("latest JOIN runs USING (run_id)")} counted USING (response_id);

        UPDATE responses r SET verdict_id = e.verdict_id FROM in_effect e
        WHERE r.{these} AND r.response_id = e.response_id AND e.verdict_id IS DISTINCT FROM e.before;

        DELETE FROM tallies WHERE {these};

        INSERT INTO tallies BY NAME
        WITH marks AS (
            SELECT run_id, '' AS grader, question_no, options, correct, status, disputed, score, sure, rules_version
            FROM in_effect LEFT JOIN latest USING (run_id, verdict_id) WHERE ranked
            UNION ALL
            SELECT run_id, grader, question_no, options, correct, status, disputed, score, sure, rules_version
            FROM in_effect JOIN (SELECT DISTINCT run_id, grader FROM latest WHERE grader <> '{REGRADED}') USING (run_id)
            LEFT JOIN latest USING (run_id, response_id, grader) WHERE ranked
        ), counts AS (
            SELECT run_id, grader, question_no, count(*) AS responses, max(options) AS options,
                {VERDICT_COUNTS}, count(nullif(disputed, false)) AS disputed,
                count(score) - count(correct) AS partial, min(rules_version) AS rules_version
            FROM marks GROUP BY ALL
        )
        SELECT run_id, grader, sum(partial) AS partial, min(rules_version) AS rules_version,
            if(sum(partial) > 0, list(credit), NULL) AS credit,
            list(COLUMNS(* EXCLUDE (run_id, grader, partial, rules_version, credit)))
        FROM counts GROUP BY run_id, grader, question_no // {QUESTIONS_IN_ROW}
    """)
    if connection.execute("SELECT 1 FROM latest WHERE scale IS NOT NULL LIMIT 1").fetchall():
        _note_scales(connection)


def _note_scales(connection: DuckDBPyConnection) -> None:
    """Give the tallies that `settle` has counted each dataset's scale. One whose verdicts differ in scale has none."""
    connection.execute("""
        UPDATE tallies SET scales = found.scales FROM (
            SELECT run_id, grader, map(list(dataset), list(scale)) AS scales FROM (
                SELECT run_id, counted_as AS grader, dataset, min(scale) AS scale
                FROM (FROM latest WHERE scale IS NOT NULL) v JOIN in_effect e USING (run_id, response_id)
                JOIN questions USING (question_no),
                unnest(if(v.verdict_id = e.verdict_id, [v.grader, ''], [v.grader])) AS names(counted_as)
                WHERE ranked GROUP BY ALL HAVING min(scale) = max(scale)
            ) GROUP BY ALL
        ) found WHERE tallies.run_id = found.run_id AND tallies.grader = found.grader
    """)
