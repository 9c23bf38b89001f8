"""What a judge has already said, so that identical work is judged once."""

import hashlib

from leaderboard.store.database import Database


def prompt_key(prompt: str) -> str:
    return hashlib.sha256(prompt.encode()).hexdigest()


def earlier_replies(db: Database, graders: list[str], model: str) -> dict[str, str]:
    """The judge's latest reply that held a verdict, by `prompt_key`."""
    return dict(
        db.rows(
            """
            SELECT sha256(prompt), arg_max(reply, verdict_id) FROM verdict_log
            WHERE grader IN ? AND judge_model = ? AND score IS NOT NULL
                AND prompt IS NOT NULL AND reply IS NOT NULL
            GROUP BY ALL
            """,
            [graders, model],
        )
    )
