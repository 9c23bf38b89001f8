"""What ties questions together: a passage that they share, or being the same question."""

from typing import Any

from leaderboard.store.database import Database

SHORTEST_PASSAGE = 200  # characters


def datasets(db: Database, benchmark: str) -> dict[int, str]:
    """Each question's dataset, by its number."""
    return dict(db.rows("SELECT question_no, dataset FROM questions WHERE benchmark = ?", [benchmark]))


def repeats(db: Database, benchmark: str) -> list[list[int]]:
    """The numbers of each set of questions that have one dataset, text, pictures, choices and gold answer.

    A text that comes with several gold answers asks about something else, such as a picture that was not recorded.
    """
    found = db.rows(
        """
        SELECT list(question_no) FROM questions JOIN (
            SELECT question_no, min(stem_key) AS stem, min(nullif(choices_key, 0)) AS choices,
                min(nullif(gold_key, 0)) AS gold, min(nullif(pictures_key, 0)) AS pictures
            FROM question_keys WHERE stem_key <> 0 GROUP BY question_no
        ) USING (question_no) WHERE benchmark = ?
        GROUP BY dataset, stem, hash(question), pictures, choices
        HAVING count(*) > 1 AND min(gold) IS NOT DISTINCT FROM max(gold)
        """,
        [benchmark],
    )
    return [numbers for (numbers,) in found]


def long_questions(db: Database, benchmark: str) -> list[tuple[Any, ...]]:
    """The number and the text of each question that is long enough to hold a passage."""
    query = "SELECT question_no, question FROM questions WHERE benchmark = ? AND length(question) > ?"
    return db.rows(query, [benchmark, SHORTEST_PASSAGE])


def tagged_passages(db: Database, benchmark: str) -> list[tuple[Any, ...]]:
    """The number of each question whose tags name or hold a passage, and a hash of that passage."""
    return db.rows(
        """
        SELECT question_no, hash(min(passage)) FROM (
            SELECT question_no, coalesce(tags ->> 'passage_id', tags ->> 'passage') AS passage FROM (
                SELECT DISTINCT question_no, tags FROM responses
                WHERE run_id IN (SELECT run_id FROM runs WHERE benchmark = ?) AND contains(tags, '"passage')
            )
        ) WHERE passage NOT IN ('', '-') GROUP BY question_no
        """,
        [benchmark],
    )
