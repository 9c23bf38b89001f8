"""How a run's repeated trials came out."""

import pandas as pd

from leaderboard.records import Counting
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.verdicts import graded


@per_revision(size=12)
def trial_counts(db: Database, run_id: int, counting: Counting) -> pd.DataFrame:
    """For each ranked question and variant: its `trials`, how many are `scored`, and how many have full marks."""
    return db.frame(
        f"""
        SELECT question_no, count(*) AS trials, count(score) AS scored, count(*) FILTER (score = 1) AS correct
        FROM (
            SELECT question_no, variant, min(score) AS score FROM {graded("run_id = $run", counting)}
            WHERE ranked GROUP BY question_no, variant, trial
        ) GROUP BY question_no, variant ORDER BY question_no, variant
        """,
        {"run": run_id},
    )
