"""What a run can say of itself when it is set beside a reported figure."""

from leaderboard.records import Counting
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.verdicts import graded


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


def unreadable(db: Database, run_id: int, counting: Counting) -> dict[int, int]:
    """The question of each ranked reply in which the verdict that counts found no answer."""
    found = f"""
        SELECT response_id, question_no FROM {graded("run_id = $run", counting)}
        WHERE ranked AND response IS NOT NULL AND status = 'no_answer' ORDER BY response_id
    """
    return dict(db.rows(found, {"run": run_id}))
