"""Store staged runs, each whole or not at all."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from duckdb import DuckDBPyConnection

from leaderboard.errors import LeaderboardError
from leaderboard.records import Run, RunKey
from leaderboard.store.database import Database, numbers_in, reserve
from leaderboard.store.editing import reword_questions
from leaderboard.store.engines import quoted
from leaderboard.store.loading.numbering import Unpaired, forget_unused_questions, number_questions
from leaderboard.store.loading.planning import Conflict, Plan, Preview
from leaderboard.store.loading.staging import Stage
from leaderboard.store.pictures import forget_unused_pictures
from leaderboard.store.reviews import ask_to_look_again, set_aside
from leaderboard.store.rows import RESPONSE_COLUMNS, RESPONSE_KEY, RUN_KEY, VERDICT_COLUMNS, to_json
from leaderboard.store.usage import tally_usage
from leaderboard.store.verdicts import in_effect, latest, settle

_BATCH_BYTES = 320 << 20
# Joined as written, the texts stream through. The planner underrates their number, and would hold them all.
_AS_WRITTEN = "SET disabled_optimizers = 'join_order,build_side_probe_side'"


def batches(stage: Stage, runs: Iterable[Run]) -> Iterator[list[Run]]:
    """Small runs share one plan and one transaction. Readers wait meanwhile, which bounds a batch."""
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


def sources_that_reuse_ids(db: Database, stage: Stage, runs: Sequence[Run]) -> list[tuple[int, int]]:
    """Pairs of sources that give a run the same id, with no sign that they mean the same question."""
    with db.reading(spill=stage.folder / "spill") as connection:
        stage.show(connection, [stage.runs[run.key] for run in runs])
        return connection.execute(f"""
            SELECT DISTINCT a.source, b.source FROM staged a JOIN staged b USING (run, {RESPONSE_KEY})
            WHERE a.source < b.source AND (a.stem_key = 0 OR a.stem_key <> b.stem_key)
        """).fetchall()


def commit(
    db: Database, stage: Stage, runs: Sequence[Run], *, replace: bool, reviews_lost: int, erase: bool
) -> list[Unpaired]:
    """Store these runs in one transaction. `reviews_lost` is how many reviews the user has agreed to lose.

    With `erase`, nothing stays in the file of the responses that they replace.
    """
    with db.writing(erase=erase) as connection:
        plan = Plan(connection, stage, runs, replace)
        if (conflicts := plan.conflicts()) or plan.reviews_lost() > reviews_lost:
            run = conflicts[0].run if conflicts else runs[0].key
            raise LeaderboardError(f"{run}: another command changed this run meanwhile; import it again")
        rebased = _clear_the_way(connection) if plan.run_ids else []
        run_ids = _save_runs(connection, plan)
        numbered, unpaired = number_questions(connection)
        response = reserve(connection, "response", stage.responses)
        _insert(connection, numbered, run_ids, response, reserve(connection, "verdict", stage.verdicts))
        for path in stage.turn_files(stage.runs[run.key] for run in runs):
            _insert_turns(connection, path, response)
        set_aside(connection, f"run_id IN {numbers_in(run_ids)}")
        ask_to_look_again(connection, rebased)
        settle(connection, run_ids)
        if replace:  # the new source may know the date or the server
            connection.execute("""
                DELETE FROM prices
                WHERE (run_id, dataset) IN (SELECT run_id, dataset FROM staged JOIN batch USING (run))
            """)
        tally_usage(connection, run_ids)
        if erase:
            reword_questions(connection)
            forget_unused_pictures(connection)
        return unpaired


def _clear_the_way(connection: DuckDBPyConnection) -> list[int]:
    """Take out the stored runs' rows and the responses that the import supersedes.

    A run that is extended adds to its origins and settings. Returns the responses that come back with
    another question or gold answer.
    """
    gone = "SELECT response_id FROM removed UNION SELECT response_id FROM plan WHERE state = 'amended'"
    if connection.execute(f"{gone} LIMIT 1").fetchall():
        connection.execute(f"""
            DELETE FROM verdict_log WHERE response_id IN ({gone}) AND verdict_id NOT IN (SELECT verdict_id
            FROM surviving);
            DELETE FROM transcripts WHERE response_id IN ({gone});
            DELETE FROM responses WHERE response_id IN ({gone});
        """)
        forget_unused_questions(connection)
    for run, origins, old, new in connection.execute("""
        SELECT run, runs.origin || '; ' || batch.origin, runs.settings, batch.settings
        FROM batch JOIN runs USING (run_id) WHERE extended
    """).fetchall():
        origin, settings = "; ".join(dict.fromkeys(origins.split("; "))), json.loads(old) | json.loads(new)
        connection.execute(
            "UPDATE batch SET origin = ?, settings = ? WHERE run = ?", [origin, to_json(settings), run]
        )
    rebased = connection.execute("""
        DELETE FROM runs WHERE run_id IN (SELECT run_id FROM batch);
        SELECT response_id FROM plan WHERE state = 'amended' AND rebased
    """).fetchall()
    return [response_id for (response_id,) in rebased]


def _save_runs(connection: DuckDBPyConnection, plan: Plan) -> list[int]:
    """Write the batch's rows of `runs`, and return their ids."""
    if new := plan.new_runs:
        first = reserve(connection, "run", new[-1] - new[0] + 1) - new[0]
        connection.execute(f"UPDATE batch SET run_id = {first} + run WHERE run_id IS NULL")
    saved = connection.execute(
        f"INSERT INTO runs SELECT run_id, {RUN_KEY}, counting, origin, settings, ? FROM batch RETURNING run_id",
        [datetime.now(UTC).isoformat()],  # to the microsecond, as `run_stamps` tells imports apart by it
    ).fetchall()
    return [run_id for (run_id,) in saved]


def _insert(
    connection: DuckDBPyConnection, numbered: str, run_ids: list[int], response: int, verdict: int
) -> None:
    """Insert the `numbered` responses and their verdicts, whose new ids start at `response` and `verdict`.

    Responses go in with their verdict in effect, as updating it afterwards would write them twice.
    """
    these = f"run_id IN {numbers_in(run_ids)}"
    connection.execute(f"""
        INSERT INTO verdict_log BY NAME
        SELECT {verdict} + number AS verdict_id, coalesce(target, {response} + coalesce(first, seq)) AS response_id,
            run_id, {VERDICT_COLUMNS}
        FROM staged_verdicts JOIN (SELECT run, run_id FROM batch) USING (run)
        LEFT JOIN verdict_plan USING (run, number) WHERE kept IS NOT false;

        {_AS_WRITTEN};
        INSERT INTO responses BY NAME
        SELECT response_id, run_id, question_no, verdict_id, {RESPONSE_COLUMNS} FROM (
            {_to_insert(numbered, response)}
        ) LEFT JOIN {in_effect(f"{latest(these)} JOIN runs USING (run_id)")} USING (response_id);
        RESET disabled_optimizers;
    """)


def _insert_turns(connection: DuckDBPyConnection, path: str, response: int) -> None:
    """Insert the transcripts that one staged file holds of the batch's responses."""
    connection.execute(f"""
        {_AS_WRITTEN};
        INSERT INTO transcripts SELECT response_id, run_id, turn, message
        FROM read_parquet({quoted(path)}, hive_partitioning = false)
        JOIN (SELECT seq, response_id, run FROM ({_to_insert("staged", response)})) USING (seq)
        JOIN batch USING (run);
        RESET disabled_optimizers;
    """)


def _to_insert(staged: str, response: int) -> str:
    """SQL for the staged responses that are to be stored, each with its id."""
    return f"""
        SELECT if(state = 'amended', response_id, {response} + seq) AS response_id, own.*
        FROM {staged} own LEFT JOIN (SELECT seq, state, response_id FROM plan) USING (seq)
        WHERE state IS NULL OR state NOT IN ('repeat', 'same', 'answered')
    """


def stored_scores(
    db: Database, stage: Stage, runs: Sequence[RunKey], left_out: Iterable[int], unscored: str
) -> dict[RunKey, float | None]:
    """The micro accuracy that the staged responses have now that they are stored, without these questions."""
    found = {}
    with db.reading(spill=stage.folder / "spill") as connection:
        for run in runs:
            stage.show(connection, [stage.runs[run]])
            [(found[run],)] = connection.execute(
                f"""
                SELECT 100 * avg(coalesce(score, {0 if unscored == "wrong" else "NULL"})) FROM (
                    FROM responses SEMI JOIN staged USING ({RESPONSE_KEY})
                    WHERE run_id = (SELECT run_id FROM runs WHERE ({RUN_KEY}) = (?, ?, ?, ?, ?))
                    AND ranked AND question_no NOT IN {numbers_in([-1, *left_out])}
                ) LEFT JOIN verdict_log USING (verdict_id)
                """,
                list(run),
            ).fetchall()
    return found
