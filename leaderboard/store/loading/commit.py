"""Store staged runs, each whole or not at all."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError
from leaderboard.records import Run, RunKey
from leaderboard.store.database import Database, reserve
from leaderboard.store.loading.numbering import forget_unused_questions, number_questions
from leaderboard.store.loading.planning import Conflict, Plan, Preview
from leaderboard.store.loading.staging import Stage
from leaderboard.store.rows import RESPONSE_COLUMNS, RUN_KEY, VERDICT_COLUMNS, to_json
from leaderboard.store.verdicts import settle

_BATCH_BYTES = 64 << 20


def batches(stage: Stage, runs: Iterable[Run]) -> Iterator[list[Run]]:
    """Small runs share one plan and one transaction. Readers wait meanwhile, so a batch is kept short."""
    batch: list[Run] = []
    total = 0
    for run in runs:
        size = stage.sizes[stage.runs[run.key]]
        if batch and total + size > _BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(run)
        total += size
    if batch:
        yield batch


def preview(
    db: Database, stage: Stage, runs: Sequence[Run], *, replace: bool
) -> tuple[dict[RunKey, Preview], list[Conflict]]:
    """What `commit` would do, and what stands in its way."""
    with db.reading(spill=stage.folder / "spill") as connection:
        plan = Plan(connection, stage, runs, replace)
        return dict(plan.previews()), plan.conflicts()


def commit(db: Database, stage: Stage, runs: Sequence[Run], *, replace: bool) -> None:
    with db.writing() as connection:
        for conflict in Plan(connection, stage, runs, replace).conflicts():
            raise LeaderboardError(
                f"{conflict.run}: another command changed this run meanwhile; import it again"
            )
        _delete_superseded(connection)
        run_ids = _save_runs(connection, replace)
        number_questions(connection)
        _insert(connection)
        settle(connection, run_ids)


def _delete_superseded(connection: DuckDBPyConnection) -> None:
    gone = "SELECT response_id FROM plan WHERE state IN ('retried', 'differs') UNION SELECT response_id FROM dropped"
    if connection.execute(f"{gone} LIMIT 1").fetchall():
        for table in ("verdict_log", "responses"):
            connection.execute(f"DELETE FROM {table} WHERE response_id IN ({gone})")
        forget_unused_questions(connection)


def _save_runs(connection: DuckDBPyConnection, replace: bool) -> list[int]:
    """A stored run keeps its primary grader and adds to its origins and settings, unless all of it is replaced."""
    extended = connection.execute(f"""
        SELECT run, runs.primary_grader, runs.origin || '; ' || batch.origin, runs.settings, batch.settings
        FROM batch JOIN runs USING (run_id)
        WHERE NOT {replace} OR run IN (SELECT run FROM stored ANTI JOIN plan USING (run, dataset))
    """).fetchall()
    for run, primary, origins, old, new in extended:
        connection.execute(
            "UPDATE batch SET primary_grader = ?, origin = ?, settings = ? WHERE run = ?",
            [
                primary,
                "; ".join(dict.fromkeys(origins.split("; "))),
                to_json(json.loads(old) | json.loads(new)),
                run,
            ],
        )
    first = _reserved(connection, "run", "run", "batch WHERE run_id IS NULL")
    saved = connection.execute(
        f"""
        DELETE FROM runs WHERE run_id IN (SELECT run_id FROM batch);
        UPDATE batch SET run_id = {first} + run WHERE run_id IS NULL;
        INSERT INTO runs SELECT run_id, {RUN_KEY}, primary_grader, origin, settings, ? FROM batch RETURNING run_id
        """,
        [datetime.now(UTC).isoformat(timespec="seconds")],
    ).fetchall()
    return [run_id for (run_id,) in saved]


def _insert(connection: DuckDBPyConnection) -> None:
    response = _reserved(connection, "response", "seq", "staged")
    verdict = _reserved(connection, "verdict", "number", "staged_verdicts")
    connection.execute(f"""
        INSERT INTO responses BY NAME
        SELECT {response} + seq AS response_id, run_id, question_no, {RESPONSE_COLUMNS} FROM numbered
        WHERE seq NOT IN (SELECT seq FROM plan WHERE state IN ('repeat', 'same', 'answered'));

        INSERT INTO verdict_log BY NAME
        SELECT {verdict} + number AS verdict_id, coalesce(target, {response} + coalesce(first, seq)) AS response_id,
            run_id, {VERDICT_COLUMNS}
        FROM staged_verdicts JOIN (SELECT run, run_id FROM batch) USING (run)
        LEFT JOIN verdict_plan USING (run, number) WHERE kept IS NOT false;
    """)


def _reserved(connection: DuckDBPyConnection, counter: str, column: str, rows: str) -> int:
    """What to add to the column's numbers to make them new ids."""
    [(low, high)] = connection.execute(f"SELECT min({column}), max({column}) FROM {rows}").fetchall()
    return 0 if low is None else reserve(connection, counter, high - low + 1) - int(low)
