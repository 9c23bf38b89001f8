"""Checksums of what each run holds. They come from the rows themselves, so no write can go unnoticed."""

from typing import NamedTuple

from leaderboard.store.database import Database

_SQL = """
    WITH wanted AS (SELECT run_id FROM runs WHERE benchmark = $benchmark),
    texts AS (
        SELECT run_id, sum(hash(*COLUMNS(* EXCLUDE verdict_id))) AS texts,
            sum(hash(response_id, verdict_id)) AS in_effect
        FROM responses WHERE run_id IN (FROM wanted) GROUP BY run_id
    ),
    marks AS (
        SELECT run_id, sum(hash(*COLUMNS(* EXCLUDE (prompt, reply)))) AS verdicts
        FROM verdict_log WHERE run_id IN (FROM wanted) GROUP BY run_id
    )
    SELECT run_id, texts, in_effect, verdicts, primary_grader
    FROM texts JOIN runs USING (run_id) LEFT JOIN marks USING (run_id)
"""


class Stamp(NamedTuple):
    texts: int  # its questions, gold answers, prompts and replies
    in_effect: int  # which verdicts count
    verdicts: int | None
    primary_grader: str


def run_stamps(db: Database, benchmark: str) -> dict[int, Stamp]:
    return {run_id: Stamp(*sums) for run_id, *sums in db.rows(_SQL, {"benchmark": benchmark})}
