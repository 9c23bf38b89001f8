"""What a run can say of itself when it is set beside a reported figure."""

from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database


@per_revision(size=512)
def model_versions(db: Database, run_id: int) -> list[str]:
    """The versions that the server or the log named, the commonest first."""
    found = db.rows(
        """
        SELECT usage ->> 'model_version' AS version FROM responses WHERE run_id = ? AND version <> ''
        GROUP BY version ORDER BY count(*) DESC, version
        """,
        [run_id],
    )
    return [version for (version,) in found]


def unreadable(db: Database, run_id: int, grader: str | None) -> dict[int, int]:
    """The question of each ranked reply in which the grader (None: the verdict in effect) found no answer."""
    return dict(
        db.rows(
            """
            SELECT response_id, question_no FROM (
                SELECT response_id, question_no, verdict_id AS in_effect FROM responses
                WHERE run_id = $1 AND ranked AND response IS NOT NULL
            ) JOIN (FROM verdict_log WHERE run_id = $1) USING (response_id)
            WHERE CASE WHEN $2::VARCHAR IS NULL THEN verdict_id = in_effect ELSE grader = $2 END
            GROUP BY ALL HAVING arg_max(status, verdict_id) = 'no_answer' ORDER BY response_id
            """,
            [run_id, grader],
        )
    )
