"""Compare one run's staged rows with what is stored: which are new, the same, or in conflict."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from leaderboard.records import RunKey
from leaderboard.store.loading.staging import Part

KEY = "dataset, question_id, variant, trial, attempt"
# Usage is left out: the same reply is the same response, however long it took.
_CONTENT = "hash(question, choices, gold, ranked, tags::VARCHAR, prompt, examples::VARCHAR, response, steps::VARCHAR)"
VERDICT_DIGEST = "hash(grader, correct, status, extracted, reason, judge_model, reply, author, time, sample)"


@dataclass(frozen=True)
class Conflict:
    source: int
    other_source: int | None  # None: it conflicts with the database
    dataset: str
    question_id: str
    responses: int


@dataclass(frozen=True)
class Changes:
    added: int
    unchanged: int
    replaced: int
    dropped: int
    verdicts: int  # added to responses that were already stored


@dataclass(frozen=True)
class Stored:
    run_id: int
    responses: Any
    verdicts: Any


def find_run(connection: DuckDBPyConnection, key: RunKey) -> int | None:
    found = connection.execute(
        "SELECT run_id FROM runs WHERE benchmark = ? AND model = ? AND format = ? AND method = ? AND label = ?",
        key,
    ).fetchall()
    return int(found[0][0]) if found else None


def read_stored(connection: DuckDBPyConnection, key: RunKey) -> Stored | None:
    """Keys and digests only, so that the comparison can be made after the lock is released."""
    if (run_id := find_run(connection, key)) is None:
        return None
    responses = f"SELECT response_id, {KEY}, {_CONTENT} AS digest, coalesce(response, '') = '' AS blank FROM responses"
    verdicts = f"SELECT response_id, grader, correct, status, {VERDICT_DIGEST} AS digest FROM verdict_log"
    return Stored(
        run_id,
        *(
            connection.sql(f"{sql} WHERE run_id = ?", params=[run_id]).to_arrow_table()
            for sql in (responses, verdicts)
        ),
    )


def compare(connection: DuckDBPyConnection, parts: Sequence[Part], stored: Stored | None) -> None:
    """Build the temporary tables `incoming`, `plan` (one row a key), `absent` and `late_verdicts`."""
    connection.execute("SET VARIABLE response_files = ?", [[part.responses for part in parts]])
    connection.execute("SET VARIABLE verdict_files = ?", [[part.verdicts for part in parts]])
    connection.execute(f"""
        CREATE OR REPLACE TEMP VIEW staged AS FROM read_parquet(getvariable('response_files'));
        CREATE OR REPLACE TEMP VIEW staged_verdicts AS FROM read_parquet(getvariable('verdict_files'));

        -- Where a key comes twice, `first` is the row that stands for it: a reply before a failed call.
        CREATE OR REPLACE TEMP TABLE incoming AS
        SELECT *, first_value(seq) OVER (PARTITION BY {KEY} ORDER BY failed, seq) AS first
        FROM (
            SELECT seq, source, {KEY}, {_CONTENT} AS digest, marks, failed, stem_key, choices_key, gold_key
            FROM staged
        );
    """)
    if stored:
        _compare_with(connection, stored)
    else:
        connection.execute("""
            CREATE OR REPLACE TEMP TABLE plan AS
            SELECT seq, source, dataset, question_id, NULL::BIGINT AS response_id, 'new' AS state
            FROM incoming WHERE seq = first;
            CREATE OR REPLACE TEMP TABLE late_verdicts (seq BIGINT, position INTEGER);
            CREATE OR REPLACE TEMP TABLE absent (response_id BIGINT);
        """)


def _compare_with(connection: DuckDBPyConnection, stored: Stored) -> None:
    connection.register("stored", stored.responses)
    connection.register("stored_verdicts", stored.verdicts)
    connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE plan AS
        WITH failed_before AS (
            SELECT response_id FROM stored JOIN stored_verdicts USING (response_id) WHERE blank AND status = 'error'
        ), marked_otherwise AS (
            SELECT seq FROM incoming JOIN stored USING ({KEY}) JOIN staged_verdicts new USING (seq)
            JOIN stored_verdicts old USING (response_id, grader)
            WHERE starts_with(grader, 'source') GROUP BY seq, grader, position
            HAVING NOT bool_or(new.correct IS NOT DISTINCT FROM old.correct)
        )
        SELECT seq, source, dataset, question_id, response_id, CASE
            WHEN response_id IS NULL THEN 'new'
            WHEN incoming.digest = stored.digest AND seq NOT IN (FROM marked_otherwise) THEN 'same'
            WHEN response_id IN (FROM failed_before) THEN 'retried'
            WHEN failed AND NOT blank THEN 'answered'
            ELSE 'differs' END AS state
        FROM incoming LEFT JOIN stored USING ({KEY}) WHERE seq = first;

        CREATE OR REPLACE TEMP TABLE absent AS SELECT response_id FROM stored ANTI JOIN plan USING (response_id)
        WHERE dataset IN (SELECT dataset FROM plan);

        -- What a response that is already stored gains. The source has its say only once.
        CREATE OR REPLACE TEMP TABLE late_verdicts AS
        SELECT seq, position
        FROM (SELECT seq, position, grader, implied, {VERDICT_DIGEST} AS digest FROM staged_verdicts) new
        JOIN (SELECT seq, first FROM incoming) USING (seq)
        JOIN (SELECT seq AS first, response_id FROM plan WHERE state = 'same') target USING (first)
        WHERE NOT implied AND NOT EXISTS (
            FROM stored_verdicts old WHERE old.response_id = target.response_id AND old.grader = new.grader
            AND (old.digest = new.digest OR starts_with(old.grader, 'source'))
        );
    """)


def conflicts(connection: DuckDBPyConnection, *, replace: bool) -> list[Conflict]:
    """After `compare`: at most one for each source and opponent."""
    found = connection.execute(
        """
        SELECT source, other, arg_min(dataset, seq), arg_min(question_id, seq), count(*) FROM (
            SELECT b.seq, b.source, a.source AS other, b.dataset, b.question_id
            FROM incoming b JOIN incoming a ON a.seq = b.first
            WHERE NOT b.failed AND (a.digest <> b.digest OR (a.marks <> b.marks AND '' NOT IN (a.marks, b.marks)))
            UNION ALL
            SELECT seq, source, NULL, dataset, question_id FROM plan WHERE state = 'differs' AND NOT ?
        ) GROUP BY ALL ORDER BY ALL
        """,
        [replace],
    ).fetchall()
    return [Conflict(*row) for row in found]


def changes(connection: DuckDBPyConnection, *, replace: bool) -> Changes:
    """After `compare`. Replacing makes the imported datasets equal to the import, and leaves the others alone."""
    connection.execute("CREATE OR REPLACE TEMP TABLE dropped AS FROM absent WHERE ?", [replace])
    [counts] = connection.execute("""
        SELECT count(*) FILTER (state = 'new'), count(*) FILTER (state IN ('same', 'answered')),
            count(*) FILTER (state IN ('retried', 'differs')),
            (SELECT count(*) FROM dropped), (SELECT count(*) FROM late_verdicts)
        FROM plan
    """).fetchall()
    return Changes(*counts)


def accuracy(connection: DuckDBPyConnection, grader: str) -> tuple[float | None, int]:
    """After `compare`: the import's own micro accuracy, and how many responses `grader` has no verdict on."""
    [(percent, ungraded)] = connection.execute(
        """
        WITH latest AS (
            SELECT seq, arg_max_null(correct, (grader = 'review', position)) AS correct, true AS graded
            FROM staged_verdicts WHERE grader = ? OR (grader = 'review' AND correct IS NOT NULL) GROUP BY seq
        )
        SELECT 100 * avg(score), sum(ungraded) FROM (
            SELECT avg(correct::INTEGER) AS score, count(*) FILTER (graded IS NULL) AS ungraded
            FROM staged SEMI JOIN plan USING (seq) LEFT JOIN latest USING (seq)
            WHERE ranked GROUP BY dataset, question_id
        )
        """,
        [grader],
    ).fetchall()
    return percent, int(ungraded or 0)
