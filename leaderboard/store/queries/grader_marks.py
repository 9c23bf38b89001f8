"""What graders have said: two graders' latest verdicts on the same responses, and a judge's earlier replies."""

import hashlib
from collections.abc import Sequence

import pandas as pd

from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.verdicts import latest

CELLS = ["both_right", "only_grader", "only_reference", "both_wrong"]
_RUNS_AT_ONCE = 10  # bounds the memory, and the time for which a reviewer waits on the lock


def _sided(run_ids: Sequence[int]) -> str:
    """`_marked`, with each score as right or wrong. Partial credit is right if it is more than half marks."""
    sides = "by_grader > 0.5 AS by_grader, by_reference > 0.5 AS by_reference"
    return f"SELECT * REPLACE ({sides}) FROM ({_marked(run_ids)})"


def _marked(run_ids: Sequence[int]) -> str:
    """Each response of these runs, with the scores of $grader and $reference; NULL where unscored."""
    these = f"run_id IN {numbers_in(run_ids)}"
    return f"""
        FROM (SELECT response_id, run_id, question_no, dataset, ranked FROM responses WHERE {these}) JOIN (
            SELECT response_id, max(score) FILTER (grader = $grader) AS by_grader,
                max(score) FILTER (grader = $reference) AS by_reference
            FROM {latest(f"{these} AND grader IN ($grader, $reference)")} GROUP BY response_id
            -- Verdicts against different gold answers say nothing of the graders.
            HAVING count(DISTINCT coalesce(corrected_gold, '')) FILTER (grader <> 'review') < 2
        ) USING (response_id)
    """


@per_revision(size=32)
def confusions(
    db: Database, run_ids: tuple[int, ...], grader: str, reference: str, without: frozenset[int] = frozenset()
) -> pd.DataFrame:
    """run_id, dataset and the four `CELLS`: counts of the responses that both graders have scored.

    `without` are the numbers of questions to leave out.
    """
    frames = [
        db.frame(
            f"""
            SELECT run_id, dataset,
                count(*) FILTER (by_grader AND by_reference) AS both_right,
                count(*) FILTER (by_grader AND NOT by_reference) AS only_grader,
                count(*) FILTER (NOT by_grader AND by_reference) AS only_reference,
                count(*) FILTER (NOT by_grader AND NOT by_reference) AS both_wrong
            FROM ({_sided(run_ids[start : start + _RUNS_AT_ONCE])})
            WHERE by_grader IS NOT NULL AND by_reference IS NOT NULL
                AND question_no NOT IN (SELECT unnest($without::INTEGER[]))
            GROUP BY ALL ORDER BY run_id, dataset
            """,
            {"grader": grader, "reference": reference, "without": list(map(int, without))},
        )
        for start in range(0, max(len(run_ids), 1), _RUNS_AT_ONCE)
    ]
    return pd.concat(frames, ignore_index=True)


def disputed(db: Database, run_id: int, grader: str, reference: str) -> pd.DataFrame:
    """response_id, question_no, dataset and by_grader, where the two graders differ on a run."""
    return db.frame(
        f"""
        SELECT response_id, question_no, dataset, by_grader FROM ({_sided([run_id])})
        WHERE by_grader <> by_reference ORDER BY response_id
        """,
        {"grader": grader, "reference": reference},
    )


def marks(db: Database, run_id: int, grader: str, reference: str) -> pd.DataFrame:
    """A run's ranked responses. Scores are NaN where there is none."""
    return db.frame(
        f"""
        SELECT response_id, question_no, dataset, by_grader, by_reference
        FROM (SELECT response_id, question_no, dataset FROM responses WHERE run_id = {int(run_id)} AND ranked)
        LEFT JOIN (SELECT response_id, by_grader, by_reference FROM ({_marked([run_id])})) USING (response_id)
        ORDER BY response_id
        """,
        {"grader": grader, "reference": reference},
    )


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
