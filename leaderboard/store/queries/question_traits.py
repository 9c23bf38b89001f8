"""What questions can be sliced by: their tags and lengths. Each is read once for a revision."""

import pandas as pd

from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database
from leaderboard.store.queries.outcomes import TAGS


@per_revision(size=100)
def tags(db: Database, benchmark: str) -> dict[str, pd.DataFrame]:
    """For each tag, by question_no: its `value`, and whether the question's responses have `several`.

    A tag that only a question's unranked responses carry, such as a perturbation, counts as several.
    """
    found = db.frame(
        f"""
        SELECT entry.key AS tag, question_no, count(DISTINCT entry.value) > 1 OR NOT bool_or(ranked) AS several,
            array_to_string(list_sort(list(DISTINCT entry.value))[:3], ' / ') AS value
        FROM (
            SELECT question_no, ranked, unnest(map_entries({TAGS}::MAP(VARCHAR, VARCHAR))) AS entry FROM (
                SELECT DISTINCT question_no, ranked, tags FROM responses
                WHERE run_id IN (SELECT run_id FROM runs WHERE benchmark = $1) AND tags IS NOT NULL
            )
        ) WHERE entry.value <> '' AND question_no IN (
            SELECT question_no FROM responses WHERE run_id IN (SELECT run_id FROM runs WHERE benchmark = $1) AND ranked
        ) GROUP BY ALL
        """,
        [benchmark],
    )
    return {
        str(tag): rows.set_index("question_no")[["value", "several"]] for tag, rows in found.groupby("tag")
    }


@per_revision()
def question_lengths(db: Database, benchmark: str) -> "pd.Series[int]":
    """In characters, by question_no, where the text was recorded."""
    query = (
        "SELECT question_no, length(question) AS size FROM questions WHERE benchmark = ? AND question <> ''"
    )
    return db.frame(query, [benchmark]).set_index("question_no")["size"]


@per_revision(size=256)
def reply_lengths(db: Database, run_id: int) -> "pd.Series[int]":
    """The mean length of a run's ranked replies to each question, in the same form."""
    query = """
        SELECT question_no, avg(length(response))::INTEGER AS size FROM responses
        WHERE run_id = ? AND ranked AND response IS NOT NULL GROUP BY question_no
    """
    return db.frame(query, [run_id]).set_index("question_no")["size"]
