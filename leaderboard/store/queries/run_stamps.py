"""Stamps that change whenever a run does. They are found without reading its long texts."""

from typing import NamedTuple

from leaderboard.store.database import Database

# Apart from a corrected gold answer, only an import writes a response's texts, and it sets the run's `imported`.
# A verdict is never changed. Its id would do, but a restored copy of the database gives the same ids again.
_SQL = """
    WITH wanted AS (FROM runs WHERE benchmark = $benchmark),
    corrected AS (
        SELECT run_id, sum(hash(response_id, gold)) AS golds
        FROM responses WHERE published_gold IS NOT NULL GROUP BY run_id
    ),
    marks AS (
        SELECT run_id, sum(hash(verdict_id, response_id, grader, score, status, time)) AS verdicts
        FROM verdict_log WHERE run_id IN (SELECT run_id FROM wanted) GROUP BY run_id
    )
    SELECT run_id, concat_ws(' ', format, imported, golds), concat_ws(' ', primary_grader, verdicts)
    FROM wanted LEFT JOIN corrected USING (run_id) LEFT JOIN marks USING (run_id)
"""


class Stamp(NamedTuple):
    texts: str  # its format, questions, gold answers, prompts and replies
    verdicts: str  # all of them, and which count


def run_stamps(db: Database, benchmark: str) -> dict[int, Stamp]:
    return {run_id: Stamp(*parts) for run_id, *parts in db.rows(_SQL, {"benchmark": benchmark})}
