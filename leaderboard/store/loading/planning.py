"""Compare staged runs with what is stored: which responses are new, the same, or in conflict."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pyarrow as pa
from duckdb import DuckDBPyConnection

from leaderboard.records import Run, RunKey
from leaderboard.store.database import numbers_in
from leaderboard.store.loading.staging import Stage
from leaderboard.store.rows import RESPONSE_KEY, RUN_KEY, to_arrow, to_json
from leaderboard.store.verdicts import in_effect, latest

# Usage is left out: the same reply is the same response, however long it took.
_CONTENT = "hash(question, choices, gold, ranked, tags::VARCHAR, prompt, examples::VARCHAR, response, steps::VARCHAR)"
_VERDICT = "hash(grader, score, sure, status, extracted, reason, judge_model, reply, author, time, sample)"
_BLANK = "coalesce(response, '') = ''"
# A reply that was cut off gives way to one that was asked again with a higher cap on its tokens.
_CUT_OFF = "(usage ->> 'finish_reason') = 'length' OR (usage ->> 'max_tokens') IS NOT NULL"
_AFTER_CAP = "coalesce(try_cast(usage ->> 'asked_again_after' AS BIGINT), 0)"
_RUN_TEXTS = dict.fromkeys((*RunKey._fields, "primary_grader", "origin", "settings"), pa.string())


@dataclass(frozen=True)
class Conflict:
    run: RunKey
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

    def __bool__(self) -> bool:
        return bool(self.added or self.replaced or self.dropped or self.verdicts)


@dataclass(frozen=True)
class Preview:
    changes: Changes
    grader: str
    accuracy: float | None  # of the imported responses alone, as a micro average
    ungraded: int  # ranked responses on which `grader` has no verdict
    unsure: int  # ranked responses whose verdict in effect is unsure


class Plan:
    """What storing some runs would do, as temporary tables.

    `batch` has a row for each run. Most responses are simply new, so `plan` lists only those whose key is
    met twice or whose run is already stored, and `verdict_plan` only their verdicts. `dropped` are the stored
    responses that replacing removes: it makes the imported datasets equal to the import.
    """

    def __init__(
        self, connection: DuckDBPyConnection, stage: Stage, runs: Sequence[Run], replace: bool
    ) -> None:
        self._connection, self._replace = connection, replace
        self._keys = {stage.runs[run.key]: run.key for run in runs}
        stage.show(connection, self._keys)
        rows = [(stage.runs[r.key], *r.key, r.primary_grader, r.origin, to_json(r.settings)) for r in runs]
        connection.register("stated", to_arrow(rows, {"run": pa.int32()} | _RUN_TEXTS))
        known = connection.execute(f"""
            CREATE OR REPLACE TEMP TABLE batch AS
            SELECT stated.*, run_id,
                coalesce(if({replace}, NULL, runs.primary_grader), stated.primary_grader) AS counting
            FROM stated LEFT JOIN runs USING ({RUN_KEY});
            SELECT run, run_id FROM batch WHERE run_id IS NOT NULL
        """).fetchall()
        [(repeats,)] = connection.execute(f"""
            CREATE OR REPLACE TEMP TABLE repeated AS
            SELECT hash(run, {RESPONSE_KEY}) AS key FROM staged GROUP BY key HAVING count(*) > 1
        """).fetchall()
        stored = f"run_id IN {numbers_in(run_id for _, run_id in known)}"
        meets_another = f"""run IN {numbers_in(run for run, _ in known)}
            OR {bool(repeats)} AND hash(run, {RESPONSE_KEY}) IN (FROM repeated)"""
        connection.execute(f"""
            CREATE OR REPLACE TEMP TABLE stored AS
            SELECT run, response_id, {RESPONSE_KEY}, {_CONTENT} AS digest, {_BLANK} AS blank,
                {_CUT_OFF} AS cut_off, {_AFTER_CAP} AS after_cap
            FROM (FROM responses WHERE {stored}) JOIN batch USING (run_id);

            CREATE OR REPLACE TEMP TABLE stored_verdicts AS
            SELECT response_id, grader, correct, status, {_VERDICT} AS digest FROM verdict_log WHERE {stored};
        """)
        connection.execute(_compared(meets_another, replace) if known or repeats else _ALL_NEW)

    def conflicts(self) -> list[Conflict]:
        """At most one for each run, source and opponent, the earliest source first."""
        found = self._connection.execute(f"""
            SELECT run, source, other, arg_min(dataset, seq), arg_min(question_id, seq), count(*) FROM (
                SELECT b.*, a.source AS other FROM plan b JOIN plan a ON a.seq = b.first
                WHERE NOT b.failed AND (a.digest <> b.digest OR a.marks <> b.marks)
                UNION ALL
                SELECT *, NULL FROM plan WHERE state = 'differs' AND NOT {self._replace}
            ) GROUP BY ALL ORDER BY source, run, other
        """).fetchall()
        return [Conflict(self._keys[run], *rest) for run, *rest in found]

    def previews(self) -> Iterator[tuple[RunKey, Preview]]:
        log = "(SELECT *, number AS verdict_id, seq AS response_id FROM staged_verdicts)"
        verdicts = (
            f"{latest('true', log)} JOIN (SELECT run, counting AS primary_grader FROM batch) USING (run)"
        )
        found = self._connection.execute(f"""
            WITH questions AS (
                SELECT run, count(*) FILTER (coalesce(state, 'new') = 'new') AS added,
                    count(*) FILTER (state IN ('same', 'answered')) AS unchanged,
                    count(*) FILTER (state IN ('retried', 'differs')) AS replaced,
                    avg(score) FILTER (ranked) AS score,
                    count(*) FILTER (ranked AND verdict_id IS NULL) AS ungraded,
                    count(*) FILTER (ranked AND NOT sure) AS unsure
                FROM staged LEFT JOIN (SELECT seq, state FROM plan) USING (seq)
                LEFT JOIN {in_effect(verdicts)} ON response_id = seq
                LEFT JOIN (SELECT verdict_id, score, sure FROM {log}) USING (verdict_id)
                WHERE state IS DISTINCT FROM 'repeat' GROUP BY run, dataset, question_id
            )
            SELECT run, counting, 100 * avg(score), sum(ungraded), sum(unsure),
                sum(added), sum(unchanged), sum(replaced),
                (SELECT count(*) FROM dropped WHERE dropped.run = batch.run),
                (SELECT count(*) FROM verdict_plan v WHERE v.run = batch.run AND kept AND target IS NOT NULL)
            FROM batch JOIN questions USING (run) GROUP BY run, counting ORDER BY run
        """).fetchall()
        for run, grader, accuracy, ungraded, unsure, *changes in found:
            yield self._keys[run], Preview(Changes(*changes), grader, accuracy, ungraded, unsure)


_ALL_NEW = """
    CREATE OR REPLACE TEMP TABLE plan (
        seq BIGINT, first BIGINT, run INTEGER, source INTEGER, dataset VARCHAR, question_id VARCHAR,
        digest UBIGINT, marks VARCHAR, failed BOOLEAN, response_id BIGINT, state VARCHAR
    );
    CREATE OR REPLACE TEMP TABLE verdict_plan (number BIGINT, run INTEGER, first BIGINT, target BIGINT, kept BOOLEAN);
    CREATE OR REPLACE TEMP TABLE dropped (run INTEGER, response_id BIGINT);
"""


def _compared(condition: str, replace: bool) -> str:
    """SQL that fills the plan with the staged responses that meet the condition."""
    return f"""
        {_ALL_NEW}
        CREATE OR REPLACE TEMP TABLE incoming AS
        SELECT seq, run, source, {RESPONSE_KEY}, {_CONTENT} AS digest, {_BLANK} AS blank, {_AFTER_CAP} AS after_cap
        FROM staged WHERE {condition};

        CREATE OR REPLACE TEMP TABLE incoming_verdicts AS
        SELECT seq, number, implied, grader, correct, status, {_VERDICT} AS digest
        FROM staged_verdicts SEMI JOIN incoming USING (seq);

        INSERT INTO plan
        WITH marked AS (
            SELECT *, coalesce(blank AND erred, false) AS failed FROM incoming LEFT JOIN (
                SELECT seq, bool_or(status = 'error') AS erred,
                    string_agg(concat(grader, '=', correct) ORDER BY number) FILTER (grader ^@ 'source') AS marks
                FROM incoming_verdicts GROUP BY seq
            ) USING (seq)
        ), marked_otherwise AS (
            SELECT seq FROM incoming JOIN stored USING (run, {RESPONSE_KEY}) JOIN incoming_verdicts new USING (seq)
            JOIN stored_verdicts old USING (response_id, grader) WHERE grader ^@ 'source'
            GROUP BY seq, number HAVING NOT bool_or(new.correct IS NOT DISTINCT FROM old.correct)
        )
        -- Where a key comes twice, `first` is the row that stands for it: a reply before a failed call.
        SELECT seq, first_value(seq) OVER (PARTITION BY run, {RESPONSE_KEY} ORDER BY failed, seq) AS first,
            run, source, dataset, question_id, marked.digest, marks, failed, response_id, CASE
                WHEN seq <> first THEN 'repeat'
                WHEN response_id IS NULL THEN 'new'
                WHEN cut_off AND marked.after_cap > stored.after_cap THEN 'retried'
                WHEN marked.digest = stored.digest AND seq NOT IN (FROM marked_otherwise) THEN 'same'
                WHEN stored.blank AND response_id IN (SELECT response_id FROM stored_verdicts WHERE status = 'error')
                    THEN 'retried'
                WHEN failed AND NOT stored.blank THEN 'answered'
                ELSE 'differs'
            END
        FROM marked LEFT JOIN stored USING (run, {RESPONSE_KEY});

        -- A response that came twice keeps the verdicts of both copies, once each. One that is stored already
        -- gains those that it lacks, but never a second verdict from a `source` grader.
        INSERT INTO verdict_plan
        SELECT number, own.run, own.first, if(lead.state = 'same', lead.response_id, NULL) AS target,
            (own.seq = own.first OR NOT own.failed)
            AND own.seq = min(own.seq) OVER (PARTITION BY own.first, new.digest, own.failed)
            AND CASE lead.state WHEN 'answered' THEN false WHEN 'same' THEN NOT implied AND NOT EXISTS (
                FROM stored_verdicts old WHERE old.response_id = lead.response_id AND old.grader = new.grader
                AND (old.digest = new.digest OR old.grader ^@ 'source')
            ) ELSE true END
        FROM incoming_verdicts new JOIN plan own USING (seq) JOIN plan lead ON lead.seq = own.first;

        INSERT INTO dropped SELECT run, response_id FROM stored
        SEMI JOIN plan USING (run, dataset) ANTI JOIN plan USING (response_id) WHERE {replace};
    """
