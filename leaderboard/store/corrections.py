"""What the log's corrections do to the stored responses."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from leaderboard.changes import Correction, LeftOut, Log, OnQuestion
from leaderboard.errors import LeaderboardError
from leaderboard.records import Change, Verdict
from leaderboard.store import changes, facts
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.reviews import ask_to_look_again
from leaderboard.store.rows import to_arrow
from leaderboard.store.verdicts import CORRECTED_GOLD, insert_verdicts, settle

_MARKED = """published_gold IS NOT NULL
    OR response_id IN (SELECT response_id FROM verdict_log WHERE corrected_gold IS NOT NULL)"""


@dataclass
class Regrading:
    """What brings stored responses into line with the corrections, by response id."""

    golds: dict[int, list[str] | None] = field(default_factory=dict)  # None: back to the published answer
    verdicts: list[tuple[int, Verdict]] = field(default_factory=list)


def in_effect(log: Log) -> dict[int, Correction]:
    """The correction of each question's gold answer, by the question's number."""
    return {each.number: each for each in log.standing(Correction) if each.number is not None}


def left_out(db: Database, benchmark: str) -> frozenset[int]:
    return frozenset(
        each.number for each in facts.log(db, benchmark).standing(LeftOut) if each.number is not None
    )


@per_revision()
def unreached(db: Database, benchmark: str) -> list[OnQuestion]:
    """The entries in effect that change no response: their question is not stored, or their answer fits no run."""
    log = facts.log(db, benchmark)
    own = [each for each in log.standing(OnQuestion) if log.state(each) == "in effect"]
    query = "SELECT DISTINCT question_no FROM responses WHERE published_gold IS NOT NULL"
    reached = {number for (number,) in db.rows(query)} if own else set()
    return [
        each
        for each in own
        if each.number is None or (isinstance(each, Correction) and each.number not in reached)
    ]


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
        db.rows(
            f"SELECT 1 FROM changes WHERE kind = 'Correction' UNION ALL SELECT 1 FROM responses WHERE {_MARKED} LIMIT 1"
        )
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


def save(db: Database, revision: str, regrading: Regrading, entry: Change | None = None) -> bool:
    """Store a regrading and the entry that causes it, in one transaction. No verdict is deleted.

    Returns False, with nothing stored, if the data is no longer at that `revision`.
    """
    with db.writing() as connection:
        if connection.execute("SELECT revision FROM meta").fetchall() != [(revision,)]:
            return False
        runs, these = set(), f"response_id IN {numbers_in(regrading.golds)}"
        if regrading.golds:
            columns = {"response_id": pa.int64(), "answers": pa.list_(pa.string())}
            connection.register("golds", to_arrow(list(regrading.golds.items()), columns))
            found = connection.execute(f"""
                UPDATE responses r SET gold = coalesce(answers, published_gold, gold),
                    published_gold = CASE WHEN answers IS NOT NULL THEN coalesce(published_gold, gold) END
                FROM golds WHERE r.{these} AND r.response_id = golds.response_id;

                UPDATE verdict_log v SET set_aside = nullif(corrected_gold IS DISTINCT FROM {CORRECTED_GOLD}, false)
                FROM responses r WHERE r.{these} AND v.response_id = r.response_id AND corrected_gold IS NOT NULL;

                SELECT DISTINCT run_id FROM responses WHERE {these}
            """).fetchall()
            runs = {run_id for (run_id,) in found}
        if regrading.verdicts:
            runs |= insert_verdicts(connection, regrading.verdicts)
        if entry:
            changes.add(connection, [entry])
            ask_to_look_again(connection, list(regrading.golds))
        if runs:
            settle(connection, runs)
        return True
