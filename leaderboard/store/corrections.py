"""Corrections of questions, dismissed findings, and the verdicts that people have overruled."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from leaderboard.errors import LeaderboardError
from leaderboard.records import REVIEW, Correction, Dismissal, Verdict
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.facts import write_facts
from leaderboard.store.reviews import ask_to_look_again
from leaderboard.store.rows import RESPONSE_KEY, RUN_KEY
from leaderboard.store.verdicts import append_verdicts, settle

# The open form of a question has no choices, and is still the same question.
_PLACED = """
    SELECT DISTINCT q.question_no, c.* FROM corrections c LEFT JOIN (
        SELECT benchmark, dataset, k.* FROM question_keys k JOIN questions USING (question_no)
    ) q ON (c.benchmark, c.dataset, c.question_id, c.stem_key) = (q.benchmark, q.dataset, q.question_id, q.stem_key)
    AND (c.choices_key = q.choices_key OR c.choices_key = 0 OR q.choices_key = 0)
    ORDER BY time, question_no
"""
_MARKED = """published_gold IS NOT NULL
    OR response_id IN (SELECT response_id FROM verdict_log WHERE corrected_gold IS NOT NULL)"""


@dataclass
class Regrading:
    """What brings stored responses into line with the corrections, by response id."""

    golds: dict[int, str | None] = field(default_factory=dict)  # None: back to the published answer
    verdicts: list[tuple[int, Verdict]] = field(default_factory=list)


@per_revision()
def history(db: Database) -> list[tuple[int | None, Correction]]:
    """Every correction and undo, oldest first, each with the number of its question, if that is stored."""
    found = [(number, Correction(*row)) for number, *row in db.rows(_PLACED)]
    # An export may name the question by another of its ids. Imported here, it is still the same correction.
    return list(
        {(each if number is None else number, each.time): (number, each) for number, each in found}.values()
    )


def standing(db: Database, benchmark: str | None = None) -> dict[int, Correction]:
    """The corrections that have not been undone or superseded, by question number."""
    latest = {number: each for number, each in history(db) if benchmark in (None, each.benchmark)}
    return {number: each for number, each in latest.items() if number is not None and each.action != "undo"}


def left_out(db: Database, benchmark: str) -> frozenset[int]:
    return frozenset(number for number, each in standing(db, benchmark).items() if each.action == "exclude")


@per_revision()
def dismissals(db: Database, benchmark: str) -> dict[str, Dismissal]:
    """The dismissals that have not been undone, by their findings' keys."""
    found = db.rows("FROM dismissals WHERE benchmark = ? ORDER BY time", [benchmark])
    latest = {each.finding: each for each in (Dismissal(*row) for row in found)}
    return {key: each for key, each in latest.items() if not each.undone}


def questions_named(db: Database, benchmark: str, question_id: str) -> list[tuple[int, str]]:
    """The number and dataset of each question that some run has under this id."""
    return db.rows(
        """
        SELECT DISTINCT question_no, dataset FROM question_keys k JOIN questions USING (question_no)
        WHERE benchmark = ? AND k.question_id = ? ORDER BY ALL
        """,
        [benchmark, question_id],
    )


def question_of(db: Database, response_id: int) -> int:
    for (number,) in db.rows("SELECT question_no FROM responses WHERE response_id = ?", [int(response_id)]):
        return int(number)
    raise LeaderboardError("this response has been removed or replaced; open it again")


def any_made(db: Database) -> bool:
    """Whether there is any correction, or any response or verdict that bears the mark of one."""
    return bool(
        db.rows(f"SELECT 1 FROM corrections UNION ALL SELECT 1 FROM responses WHERE {_MARKED} LIMIT 1")
    )


def responses_to(
    db: Database, numbers: Sequence[int], *, corrected: bool = False
) -> dict[int, tuple[int, str]]:
    """The responses to these questions: by id, the question's number and the run's primary grader.

    `corrected` adds all that bear the marks of any correction.
    """
    found = db.rows(f"""
        SELECT response_id, question_no, primary_grader FROM responses JOIN runs USING (run_id)
        WHERE question_no IN {numbers_in(numbers)} OR {_MARKED if corrected else "false"} ORDER BY 1
    """)
    return {response_id: (number, primary) for response_id, number, primary in found}


def save(db: Database, revision: str, regrading: Regrading, correction: Correction | None = None) -> bool:
    """Store a regrading and its correction in one transaction.

    Returns False, with nothing stored, if the data is no longer at that `revision`.
    """
    with db.writing() as connection:
        if connection.execute("SELECT revision FROM meta").fetchall() != [(revision,)]:
            return False
        golds = pd.DataFrame(regrading.golds.items(), columns=["response_id", "answer"], dtype=object)
        connection.register("golds", golds)
        these = f"response_id IN {numbers_in(regrading.golds)}"
        if regrading.golds:
            connection.execute(f"""
                DELETE FROM verdict_log v USING golds WHERE v.response_id = golds.response_id
                AND corrected_gold IS NOT NULL AND corrected_gold IS DISTINCT FROM answer::VARCHAR;

                UPDATE responses r SET
                    gold = CASE WHEN answer IS NULL THEN coalesce(published_gold, gold) ELSE [answer::VARCHAR] END,
                    published_gold = CASE WHEN answer IS NOT NULL THEN coalesce(published_gold, gold) END
                FROM golds WHERE r.{these} AND r.response_id = golds.response_id
            """)
            runs = connection.execute(f"SELECT DISTINCT run_id FROM responses WHERE {these}").fetchall()
            settle(connection, [run_id for (run_id,) in runs])
        if regrading.verdicts:
            append_verdicts(connection, regrading.verdicts)
        if correction:
            write_facts(connection, [correction])
            ask_to_look_again(connection, list(regrading.golds))
        return True


@per_revision()
def overrides(db: Database, benchmark: str) -> pd.DataFrame:
    """The reviews in effect, the latest first, each with the score that the primary grader gave."""
    return db.frame(
        f"""
        WITH reviews AS (
            SELECT response_id, question_no, r.run_id, {RUN_KEY}, {RESPONSE_KEY}, ranked, primary_grader,
                correct, score, author, reason, time, sample
            FROM (FROM verdict_log WHERE grader = '{REVIEW}') JOIN responses r USING (response_id, verdict_id)
            JOIN runs ON runs.run_id = r.run_id WHERE benchmark = ?
        )
        SELECT * FROM reviews LEFT JOIN (
            SELECT response_id, arg_max_null(v.score, verdict_id) AS graded FROM verdict_log v
            JOIN reviews USING (response_id) WHERE grader = primary_grader GROUP BY response_id
        ) USING (response_id) ORDER BY time DESC, response_id
        """,
        [benchmark],
    )
