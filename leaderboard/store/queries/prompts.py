"""Whether two runs were given the same prompts."""

import pandas as pd

from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, numbers_in


@per_revision(size=16)
def compared_prompts(db: Database, a: tuple[int, ...], b: tuple[int, ...]) -> pd.DataFrame:
    """For each question_no, a response of `a` and of `b` that has a prompt, and whether the prompts' digests differ.

    Each side is the stored runs of one row. Variants and trials may have several prompts; one in common is enough.
    """

    def side(run_ids: tuple[int, ...]) -> str:
        return f"""(
            SELECT question_no, min(response_id) AS first, list(DISTINCT hash(prompt)) AS digests FROM responses
            WHERE run_id IN {numbers_in(run_ids)} AND ranked AND prompt IS NOT NULL GROUP BY question_no
        )"""

    return db.frame(f"""
        SELECT question_no, a.first AS a, b.first AS b, NOT list_has_any(a.digests, b.digests) AS differs
        FROM {side(a)} a FULL JOIN {side(b)} b USING (question_no) ORDER BY question_no
    """)
