"""Whole responses, question by question, where the store keeps them run by run."""

from collections.abc import Iterator, Sequence

import pandas as pd

from leaderboard.records import Counting, Response
from leaderboard.store import reads
from leaderboard.store.database import Database, numbers_in

_BATCH_BYTES = 64 << 20


def answered(db: Database, run_ids: Sequence[int]) -> pd.DataFrame:
    """The questions that these runs have answered, with the number of their `responses`."""
    return db.frame(f"""
        SELECT question_no, dataset, question_id, responses FROM questions JOIN (
            SELECT question_no, count(*) AS responses
            FROM responses WHERE run_id IN {numbers_in(run_ids)} GROUP BY question_no
        ) USING (question_no) ORDER BY dataset, question_no
    """)


def sizes(db: Database, run_ids: Sequence[int]) -> pd.DataFrame:
    """For each `question_no` that these runs have answered, the number of its `runs` and `pictures`.

    `bytes` is what its responses take in memory. `text` is their length, with a prompt that they share counted once.
    """
    return db.frame(f"""
        SELECT question_no, count(DISTINCT run_id) AS runs,
            coalesce(max(json_array_length(pictures)), 0)::BIGINT AS pictures,
            sum({reads.WEIGHT})::BIGINT AS bytes,
            (sum(strlen(concat(response, steps, verifier)) + coalesce(transcript_bytes, 0))
                + coalesce(sum(DISTINCT strlen(prompt)), 0))::BIGINT AS text
        FROM responses WHERE run_id IN {numbers_in(run_ids)} GROUP BY question_no
    """)


def batches(questions: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Rows of `sizes`, as many at a time as are easy to hold in memory."""
    return (rows for _, rows in questions.groupby(questions.bytes.cumsum() // _BATCH_BYTES))


def read(
    db: Database, run_ids: Sequence[int], questions: pd.DataFrame, counting: Counting
) -> list[tuple[int, Response]]:
    """Each response with its question's number."""
    numbers = dict(
        db.rows(f"""
            SELECT response_id, question_no FROM responses
            WHERE run_id IN {numbers_in(run_ids)} AND question_no IN {numbers_in(questions.question_no.tolist())}
        """)
    )
    return [
        (numbers[response.id], response) for response in reads.responses_by_id(db, list(numbers), counting)
    ]


def names_with_slashes(db: Database) -> list[str]:
    """Those of the questions' ids, datasets, variants, tags' names and tags' values that could hold a path."""
    found = db.rows(r"""
        WITH tagged AS (SELECT DISTINCT tags FROM responses WHERE regexp_matches(tags, '[/\\]'))
        SELECT DISTINCT name FROM (
            SELECT unnest([dataset, question_id]) AS name FROM questions
            UNION ALL SELECT unnest([dataset, question_id, variant])
                FROM (SELECT DISTINCT dataset, question_id, variant FROM responses)
            UNION ALL SELECT unnest(json_keys(tags) || (tags ->> '$.*')) FROM tagged
        ) WHERE regexp_matches(name, '[/\\]') ORDER BY name
    """)
    return [name for (name,) in found]


def authors(db: Database) -> list[str]:
    found = db.rows("SELECT author FROM verdict_log UNION SELECT author FROM changes")
    return sorted(author for (author,) in found if author)
