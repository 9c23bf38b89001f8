"""Store staged runs, each whole or not at all."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError
from leaderboard.records import Run
from leaderboard.store import reads
from leaderboard.store.database import Database, reserve
from leaderboard.store.engines import connected
from leaderboard.store.loading import merging
from leaderboard.store.loading.merging import VERDICT_DIGEST, Changes, Conflict
from leaderboard.store.loading.numbering import forget_unused_questions, number_questions
from leaderboard.store.loading.staging import Part
from leaderboard.store.rows import RESPONSE_COLUMNS, VERDICT_COLUMNS, to_json
from leaderboard.store.verdicts import settle

_BATCH_BYTES = 64 << 20
_BATCH_RUNS = 25


@dataclass(frozen=True)
class Staged:
    run: Run
    parts: Sequence[Part]


@dataclass(frozen=True)
class Preview:
    conflicts: list[Conflict]
    changes: Changes
    grader: str
    accuracy: float | None
    ungraded: int

    @property
    def changes_nothing(self) -> bool:
        return not (
            self.changes.added or self.changes.replaced or self.changes.dropped or self.changes.verdicts
        )


@contextmanager
def previewing(db: Database, folder: Path, *, replace: bool) -> Iterator[Callable[[Staged], Preview]]:
    """A function that tells what `commit` would do. It works outside the lock, and spills into `folder`."""
    with connected(None, folder, write=True) as scratch:
        primaries = {reads.run_key(run): run.primary_grader for run in reads.runs(db).itertuples()}

        def preview(staged: Staged) -> Preview:
            run, stored = staged.run, None
            if run.key in primaries:
                with db.reading() as connection:
                    stored = merging.read_stored(connection, run.key)
            grader = str(primaries[run.key] if stored and not replace else run.primary_grader)
            merging.compare(scratch, staged.parts, stored)
            return Preview(
                merging.conflicts(scratch, replace=replace),
                merging.changes(scratch, replace=replace),
                grader,
                *merging.accuracy(scratch, grader),
            )

        yield preview


def batches(runs: Iterable[Staged]) -> Iterator[list[Staged]]:
    """Small runs share a transaction, as opening the file costs more than storing one. Readers wait meanwhile."""
    batch: list[Staged] = []
    for staged in runs:
        size = sum(part.size for each in [*batch, staged] for part in each.parts)
        if batch and (size > _BATCH_BYTES or len(batch) == _BATCH_RUNS):
            yield batch
            batch = []
        batch.append(staged)
    if batch:
        yield batch


def commit(db: Database, batch: Sequence[Staged], *, replace: bool) -> None:
    with db.writing() as connection:
        for staged in batch:
            _store(connection, staged.run, staged.parts, replace=replace)


def _store(connection: DuckDBPyConnection, run: Run, parts: Sequence[Part], *, replace: bool) -> None:
    stored = merging.read_stored(connection, run.key)
    merging.compare(connection, parts, stored)
    if stored and merging.conflicts(connection, replace=replace):
        raise LeaderboardError(f"{run.key}: another command changed this run meanwhile; import it again")
    changes = merging.changes(connection, replace=replace)
    if changes.replaced or changes.dropped:
        _delete_superseded(connection, run.key.benchmark)
    run_id = _save_run(connection, run, stored.run_id if stored else None, replace=replace)
    number_questions(connection, run.key.benchmark, run_id)
    _insert_responses(connection, run_id, changes.added + changes.replaced)
    _insert_verdicts(connection, run_id)
    settle(connection, run_id)


def _delete_superseded(connection: DuckDBPyConnection, benchmark: str) -> None:
    gone = "SELECT response_id FROM plan WHERE state IN ('retried', 'differs') UNION ALL FROM dropped"
    connection.execute(f"DELETE FROM verdict_log WHERE response_id IN ({gone})")
    connection.execute(f"DELETE FROM responses WHERE response_id IN ({gone})")
    forget_unused_questions(connection, benchmark)


def _save_run(connection: DuckDBPyConnection, run: Run, run_id: int | None, *, replace: bool) -> int:
    now = datetime.now(UTC).isoformat(timespec="seconds")
    if run_id is None:
        run_id = reserve(connection, "run", 1)
        connection.execute(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [run_id, *run.key, run.primary_grader, run.origin, to_json(run.settings), now],
        )
        return run_id
    [(primary, origin, settings, other_datasets)] = connection.execute(
        """
        SELECT primary_grader, origin, settings,
            EXISTS (FROM responses WHERE run_id = $1 AND dataset NOT IN (SELECT dataset FROM plan))
        FROM runs WHERE run_id = $1
        """,
        [run_id],
    ).fetchall()
    if replace and not other_datasets:
        values = [run.primary_grader, run.origin, to_json(run.settings)]
    else:
        origins = dict.fromkeys([*origin.split("; "), *str(run.origin).split("; ")])
        values = [primary, "; ".join(origins), to_json(json.loads(settings) | run.settings)]
    connection.execute(
        "UPDATE runs SET primary_grader = ?, origin = ?, settings = ?, imported = ? WHERE run_id = ?",
        [*values, now, run_id],
    )
    return run_id


def _insert_responses(connection: DuckDBPyConnection, run_id: int, amount: int) -> None:
    connection.execute(
        """
        CREATE OR REPLACE TEMP TABLE fresh AS
        SELECT seq, question_no, ? + row_number() OVER (ORDER BY seq) - 1 AS response_id
        FROM plan JOIN numbered USING (dataset, question_id) WHERE state IN ('new', 'retried', 'differs')
        """,
        [reserve(connection, "response", amount)],
    )
    connection.execute(
        f"""
        INSERT INTO responses BY NAME
        SELECT response_id, ? AS run_id, question_no, {RESPONSE_COLUMNS} FROM staged JOIN fresh USING (seq)
        """,
        [run_id],
    )


def _insert_verdicts(connection: DuckDBPyConnection, run_id: int) -> None:
    # A response that came in two files keeps the verdicts of both, once each.
    [(amount,)] = connection.execute(f"""
        CREATE OR REPLACE TEMP TABLE fresh_verdicts AS
        SELECT seq, position, response_id, row_number() OVER (ORDER BY seq, position) - 1 AS place FROM (
            SELECT seq, position, coalesce(fresh.response_id, plan.response_id) AS response_id
            FROM (SELECT seq, position, implied, {VERDICT_DIGEST} AS digest FROM staged_verdicts)
            JOIN (SELECT seq, first, failed FROM incoming) USING (seq)
            JOIN (SELECT seq AS first, response_id FROM plan) plan USING (first)
            LEFT JOIN (SELECT seq AS first, response_id FROM fresh) fresh USING (first)
            LEFT JOIN (SELECT *, true AS late FROM late_verdicts) USING (seq, position)
            WHERE (fresh.response_id IS NOT NULL OR late) AND (seq = first OR NOT failed)
            QUALIFY seq = min(seq) OVER (PARTITION BY first, digest)
        )
    """).fetchall()
    connection.execute(
        f"""
        INSERT INTO verdict_log BY NAME
        SELECT ? + place AS verdict_id, response_id, ? AS run_id, {VERDICT_COLUMNS}
        FROM staged_verdicts JOIN fresh_verdicts USING (seq, position)
        """,
        [reserve(connection, "verdict", amount), run_id],
    )
