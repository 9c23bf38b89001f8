"""Questions: finding them, their tags and lengths, and the responses to them in brief."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from leaderboard.records import Counting
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, among, numbers_in
from leaderboard.store.queries.outcomes import TAGS
from leaderboard.store.verdicts import graded, latest
from leaderboard.text.searching import pattern

PREVIEW_LENGTH = 300
# What a list can ask of a response's verdict. These agree with the counts in the tallies.
_CONDITIONS = {
    "right": "score > 0",
    "wrong": "score < 1",
    "wrong or unscored": "coalesce(score, 0) < 1",
    "unsure": "NOT sure",
    "unscored": "score IS NULL",
    "unjudged": "score IS NULL AND status IS DISTINCT FROM 'error'",
    **{status: f"status = '{status}'" for status in ("no_answer", "truncated", "error")},
    "graders": """response_id IN (
        SELECT response_id FROM {latest} GROUP BY response_id HAVING bool_or(correct) <> bool_and(correct)
    )""",
}


def previews(db: Database, numbers: Sequence[int]) -> pd.DataFrame:
    """question_no, question and gold, cut short."""
    return db.frame(
        f"""
        SELECT question_no, left(question, $1) AS question, left(gold_text, $1) AS gold
        FROM questions WHERE {among("question_no", numbers)}
        """,
        [PREVIEW_LENGTH * 4],
    )


@per_revision()
def search(
    db: Database,
    benchmark: str,
    text: str,
    run_ids: tuple[int, ...] = (),
    public: Callable[[str], str] | None = None,
) -> list[int]:
    """Questions whose id, text or gold answer holds the text; or to which one of these runs replied with it.

    With `public`, only that form of a text counts, or a visitor could spell out a withheld key letter by letter.
    """
    hits = f"""
        SELECT question_no, said FROM (
            SELECT question_no, unnest([question, gold_text, question_id]) AS said FROM questions WHERE benchmark = $1
            UNION ALL SELECT question_no, response FROM responses WHERE run_id IN {numbers_in(run_ids)}
        ) WHERE contains(lower(said), lower($2))
    """
    if public is None:
        return [n for (n,) in db.rows(f"SELECT DISTINCT question_no FROM ({hits})", [benchmark, text])]
    found, sought = set[int](), pattern(text)
    with db.reading() as connection:
        for number, said in iter(connection.execute(hits, [benchmark, text]).fetchone, None):
            if number not in found and sought.search(public(said)):
                found.add(number)
    return list(found)


def find(db: Database, benchmark: str | None, question_id: str) -> pd.DataFrame:
    """question_no, benchmark and dataset of each question with this id in some run. Its own id sorts first."""
    return db.frame(
        """
        SELECT question_no, benchmark, dataset, q.question_id FROM questions q
        WHERE ($1::VARCHAR IS NULL OR benchmark = $1)
        AND question_no IN (SELECT question_no FROM question_keys WHERE question_id = $2)
        ORDER BY q.question_id <> $2, question_no
        """,
        [benchmark, question_id],
    )


@per_revision(size=64)
def response_keys(db: Database, numbers: tuple[int, ...], run_ids: tuple[int, ...]) -> pd.DataFrame:
    """The responses of some runs to some questions, without their texts."""
    return db.frame(f"""
        SELECT response_id, run_id, question_no, variant, trial, attempt, ranked FROM responses
        WHERE {among("run_id", run_ids)} AND {among("question_no", numbers)}
        ORDER BY run_id, NOT ranked, variant, trial, attempt
    """)


@per_revision(size=2)
def responses_that(
    db: Database, conditions: tuple[str, ...], run_ids: tuple[int, ...], counting: Counting
) -> pd.DataFrame:
    """The response_id, run_id, question_no and `ranked` of these runs' responses that meet all the named conditions."""
    these = among("run_id", run_ids)
    met = " AND ".join(_CONDITIONS[name].format(latest=latest(these)) for name in conditions) or "true"
    return db.frame(
        f"SELECT response_id, run_id, question_no, ranked FROM {graded(these, counting)} WHERE {met}"
    )


def briefs(db: Database, ids: Sequence[int], counting: Counting) -> dict[int, dict[str, Any]]:
    """The start of each of these responses, by its id, with the verdict that counts.

    `extracted` is the answer that the verdict read, else the words that decided it, else what another grader read.
    """
    wanted = among("response_id", ids)
    found = db.records(
        f"""
        SELECT response_id, dataset, question_id, left(response, $length) AS response, choices,
            left(coalesce(extracted, response[span_start + 1 : span_end], other), $length) AS extracted,
            grader AS graded_by, left(reason, $length) AS reason,
            correct, score, sure, scale, coalesce(status, 'unjudged') AS status
        FROM {graded(wanted, counting)} LEFT JOIN (
            SELECT response_id, arg_max(extracted, verdict_id) AS other FROM verdict_log
            WHERE {wanted} AND extracted IS NOT NULL GROUP BY response_id
        ) USING (response_id)
        """,
        {"length": PREVIEW_LENGTH * 4},
    )
    return {row["response_id"]: row for row in found}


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
    """The length in characters of each question whose text was recorded, by question_no."""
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
