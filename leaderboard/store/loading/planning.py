"""Compare staged runs with what is stored: which responses are new, the same, or in conflict."""

import json
from collections import Counter, defaultdict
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
_CONTENT = """hash(
    question, choices, gold, ranked, tags::VARCHAR, prompt, examples::VARCHAR, response, steps::VARCHAR,
    transcript_digest, failure, verifier::VARCHAR, pictures::VARCHAR
)"""
_VERDICT = """hash(
    grader, score, scale, sure, status, extracted, reason, judge_model, reply, author, time, sample, corrected_gold
)"""
# A reply that was cut off gives way to one that was asked again with a higher cap on its tokens.
_CUT_OFF = "(usage ->> 'finish_reason') = 'length' OR (usage ->> 'max_tokens') IS NOT NULL"
_AFTER_CAP = "coalesce(try_cast(usage ->> 'asked_again_after' AS BIGINT), 0)"
_DIGESTS = f"""{_CONTENT} AS digest, hash(response) AS reply, hash(question, choices, gold) AS basis,
    coalesce(response, '') = '' AS blank, {_AFTER_CAP} AS after_cap"""
# A sample that a tool marks as an error has failed even if it has a reply. A judge's failed call does not count.
_FAILED = "coalesce(status = 'error' AND (blank OR grader ^@ 'source'), false)"
_STANDING_REVIEWS = f"""(
    SELECT response_id FROM {latest("grader = 'review'", "stored_verdicts")} WHERE score IS NOT NULL
    OR sample IS NOT NULL
)"""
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
    repeated: int  # read more than once, and stored once


@dataclass(frozen=True)
class Preview:
    changes: Changes
    grader: str
    accuracy: float | None  # of the imported responses alone, as a micro average
    accuracy_of_all: float | None  # the same, with the unscored as wrong
    ungraded: int  # ranked responses on which `grader` has no verdict
    unsure: int  # ranked responses whose verdict in effect is unsure
    passed_over: str | None  # the import's own primary grader, where the stored run keeps another
    new_primary: bool  # of a stored run
    new_settings: bool  # that take the place of a stored run's
    reviews_lost: int
    reviews_to_check: int  # they stay, but their question or gold answer has changed
    ids: int
    texts: int  # different questions among the `ids`
    scale: str | None  # of the verdicts of `grader`, if all have the same

    @property
    def changes_nothing(self) -> bool:
        changes = self.changes
        in_responses = changes.added or changes.replaced or changes.dropped or changes.verdicts
        return not (in_responses or self.new_primary or self.new_settings)


class Plan:
    """What storing some runs would do, as temporary tables.

    `batch` has a row for each run. Most responses are simply new, so `plan` lists only those whose key is
    met twice or whose run is already stored, and `verdict_plan` only their verdicts. `dropped` are the stored
    responses that replacing removes: it makes the imported datasets equal to the import. `surviving` are the
    stored verdicts that stay on the responses in `plan`. The states in `plan` are:

    new       not stored yet
    repeat    the import has this key in another row too, which stands for both
    same      stored already
    answered  a failed call, for which an answer is stored
    retried   takes the place of a failed call
    amended   the stored reply, with something else changed; it keeps its id and its reviews
    differs   another reply than the stored one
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
            SELECT stated.*, run_id, runs.primary_grader AS former, stated.primary_grader AS counting, false AS extended
            FROM stated LEFT JOIN runs USING ({RUN_KEY});
            SELECT run, run_id FROM batch WHERE run_id IS NOT NULL
        """).fetchall()
        self.run_ids: dict[int, int] = dict(known)  # of the runs that are stored already
        self.new_runs = sorted(self._keys.keys() - self.run_ids.keys())
        [(repeats,)] = connection.execute(f"""
            CREATE OR REPLACE TEMP TABLE repeated AS
            SELECT hash(run, {RESPONSE_KEY}) AS key FROM staged GROUP BY key HAVING count(*) > 1
        """).fetchall()
        connection.execute(_EMPTY_PLAN)
        self.all_new = not (known or repeats)  # then the plan stays empty
        if not self.all_new:
            stored = f"run_id IN {numbers_in(run_id for _, run_id in known)}"
            meets_another = f"""run IN {numbers_in(run for run, _ in known)}
                OR {bool(repeats)} AND hash(run, {RESPONSE_KEY}) IN (FROM repeated)"""
            connection.execute(_compared(stored, meets_another, replace))

    def conflicts(self) -> list[Conflict]:
        """At most one for each run, source and opponent, the earliest source first."""
        if self.all_new:
            return []
        found = self._connection.execute(f"""
            SELECT run, source, other, arg_min(dataset, seq), arg_min(question_id, seq), count(*) FROM (
                SELECT b.*, a.source AS other FROM plan b JOIN plan a ON a.seq = b.first
                WHERE NOT b.failed AND (a.digest <> b.digest OR a.marks <> b.marks)
                UNION ALL
                SELECT *, NULL FROM plan WHERE state IN ('amended', 'differs') AND NOT {self._replace}
            ) GROUP BY ALL ORDER BY source, run, other
        """).fetchall()
        return [Conflict(self._keys[run], *rest) for run, *rest in found]

    def reviews_lost(self) -> int:
        if self.all_new:
            return 0
        [(amount,)] = self._connection.execute(
            f"SELECT count(*) FROM removed SEMI JOIN {_STANDING_REVIEWS} USING (response_id)"
        ).fetchall()
        return int(amount)

    def previews(self) -> Iterator[tuple[RunKey, Preview]]:
        # The verdicts that the imported responses would have. Those that are stored come first.
        log = """(
            SELECT number AS verdict_id, coalesce(first, seq) AS response_id, run, grader, correct, score, sure,
                set_aside
            FROM staged_verdicts LEFT JOIN verdict_plan USING (run, number) WHERE kept IS NOT false
            UNION ALL SELECT verdict_id - (1::BIGINT << 62), seq, run, grader, correct, score, sure, set_aside
            FROM surviving
        )"""
        verdicts = (
            f"{latest('true', 'log')} JOIN (SELECT run, counting AS primary_grader FROM batch) USING (run)"
        )
        found = self._connection.execute(f"""
            WITH log AS MATERIALIZED {log}, questions AS (
                SELECT run, avg(if(ranked, score, NULL)) AS score, count(*) AS responses,
                    avg(if(ranked, coalesce(score, 0), NULL)) AS score_of_all,
                    count(if(ranked AND verdict_id IS NULL, 1, NULL)) AS ungraded,
                    count(if(ranked AND NOT sure, 1, NULL)) AS unsure,
                    min(hash(dataset, if(stem_key = 0, seq, stem_key), choices_key, gold_key, pictures_key)) AS text
                FROM staged LEFT JOIN {in_effect(verdicts)} ON response_id = seq
                LEFT JOIN (SELECT verdict_id, score, sure FROM log) USING (verdict_id)
                WHERE seq NOT IN (SELECT seq FROM plan WHERE state = 'repeat') GROUP BY run, dataset, question_id
            )
            SELECT run, counting, primary_grader, former, round(100 * avg(score), 10), sum(ungraded), sum(unsure),
                sum(responses), count(*), count(DISTINCT text), any_value(scale),
                round(100 * avg(score_of_all), 10)
            FROM batch JOIN questions USING (run) LEFT JOIN (
                SELECT run, grader AS counting, if(min(coalesce(scale, '')) = max(scale), max(scale), '') AS scale
                FROM staged_verdicts GROUP BY run, grader
            ) USING (run, counting) GROUP BY run, counting, primary_grader, former ORDER BY run
        """).fetchall()
        events, restated = self._events(), self._with_new_settings() if self._replace else ()
        for (
            run,
            grader,
            own,
            former,
            accuracy,
            ungraded,
            unsure,
            responses,
            ids,
            texts,
            scale,
            of_all,
        ) in found:
            n = events[run]
            unchanged, replaced = n["same"] + n["answered"], n["retried"] + n["amended"] + n["differs"]
            changes = Changes(
                responses - unchanged - replaced, unchanged, replaced, n["dropped"], n["verdict"], n["repeat"]
            )
            preview = Preview(
                changes=changes,
                grader=grader,
                accuracy=accuracy,
                accuracy_of_all=of_all,
                ungraded=ungraded,
                unsure=unsure,
                passed_over=None if own == grader else own,
                new_primary=former not in (None, grader),
                new_settings=run in restated,
                reviews_lost=n["lost"],
                reviews_to_check=n["check"],
                ids=ids,
                texts=texts,
                scale=scale or "",
            )
            yield self._keys[run], preview

    def _with_new_settings(self) -> set[int]:
        """The stored runs for which the import has a setting that they lack, or another value of one."""
        query = "SELECT run, runs.settings, batch.settings FROM batch JOIN runs USING (run_id)"
        found = self._connection.execute(query).fetchall() if self.run_ids else []
        return {run for run, old, new in found if not json.loads(new).items() <= json.loads(old).items()}

    def _events(self) -> defaultdict[int, Counter[str]]:
        """For each run, how many responses are in each state, and how many verdicts and reviews are affected."""
        events: defaultdict[int, Counter[str]] = defaultdict(Counter)
        if self.all_new:
            return events
        for run, event, amount in self._connection.execute(f"""
            SELECT run, event, count(*) FROM (
                SELECT run, state AS event FROM plan
                UNION ALL SELECT run, 'dropped' FROM dropped
                UNION ALL SELECT run, 'verdict' FROM verdict_plan WHERE kept AND late
                UNION ALL SELECT run, 'lost' FROM removed SEMI JOIN {_STANDING_REVIEWS} USING (response_id)
                UNION ALL SELECT run, 'check' FROM plan SEMI JOIN {_STANDING_REVIEWS} USING (response_id)
                WHERE state = 'amended' AND rebased
            ) GROUP BY ALL
        """).fetchall():
            events[run][event] = amount
        return events


_EMPTY_PLAN = """
    CREATE OR REPLACE TEMP TABLE plan (
        seq BIGINT, first BIGINT, run INTEGER, source INTEGER, dataset VARCHAR, question_id VARCHAR,
        digest UBIGINT, marks VARCHAR, failed BOOLEAN, response_id BIGINT, rebased BOOLEAN, state VARCHAR
    );
    CREATE OR REPLACE TEMP TABLE verdict_plan (
        number BIGINT, run INTEGER, first BIGINT, target BIGINT, late BOOLEAN, kept BOOLEAN
    );
    CREATE OR REPLACE TEMP TABLE surviving (
        run INTEGER, seq BIGINT, verdict_id BIGINT, grader VARCHAR, correct BOOLEAN, score DOUBLE, sure BOOLEAN,
        set_aside BOOLEAN
    );
"""


def _compared(stored: str, incoming: str, replace: bool) -> str:
    """SQL that fills the plan, from the stored and the staged responses that meet these conditions."""
    return f"""
        CREATE OR REPLACE TEMP TABLE stored AS
        SELECT run, response_id, {RESPONSE_KEY}, {_DIGESTS}, {_CUT_OFF} AS cut_off
        FROM (SELECT * REPLACE (coalesce(published_gold, gold) AS gold) FROM responses WHERE {stored})
        JOIN batch USING (run_id);

        CREATE OR REPLACE TEMP TABLE stored_verdicts AS
        SELECT response_id, verdict_id, grader, correct, score, sure, status, sample, set_aside, {_VERDICT} AS digest
        FROM verdict_log WHERE {stored};

        CREATE OR REPLACE TEMP TABLE incoming AS
        SELECT seq, run, source, {RESPONSE_KEY}, {_DIGESTS} FROM staged WHERE {incoming};

        CREATE OR REPLACE TEMP TABLE incoming_verdicts AS
        SELECT seq, number, implied, blank, grader, score, status, {_VERDICT} AS digest
        FROM staged_verdicts JOIN (SELECT seq, blank FROM incoming) USING (seq);

        INSERT INTO plan
        WITH marked AS (
            SELECT * REPLACE (coalesce(failed, false) AS failed) FROM incoming LEFT JOIN (
                SELECT seq, bool_or({_FAILED}) AS failed,
                    string_agg(concat(grader, '=', score) ORDER BY number) FILTER (grader ^@ 'source') AS marks
                FROM incoming_verdicts GROUP BY seq
            ) USING (seq)
        ), failed_before AS (
            SELECT response_id FROM stored JOIN stored_verdicts USING (response_id) WHERE {_FAILED}
        ), marked_otherwise AS (
            SELECT seq FROM incoming JOIN stored USING (run, {RESPONSE_KEY}) JOIN incoming_verdicts new USING (seq)
            JOIN stored_verdicts old USING (response_id, grader) WHERE grader ^@ 'source'
            GROUP BY seq, number HAVING NOT bool_or(new.score IS NOT DISTINCT FROM old.score)
        )
        -- Where a key comes twice, `first` is the row that stands for it: a reply before a failed call.
        SELECT seq, first_value(seq) OVER (PARTITION BY run, {RESPONSE_KEY} ORDER BY failed, seq) AS first,
            run, source, dataset, question_id, marked.digest, marks, failed, response_id,
            marked.basis <> stored.basis, CASE
                WHEN seq <> first THEN 'repeat'
                WHEN response_id IS NULL THEN 'new'
                WHEN cut_off AND marked.after_cap > stored.after_cap THEN 'retried'
                WHEN marked.digest = stored.digest AND seq NOT IN (FROM marked_otherwise) THEN 'same'
                WHEN response_id IN (FROM failed_before) AND (stored.blank OR NOT failed) THEN 'retried'
                WHEN failed AND marked.blank AND NOT stored.blank THEN 'answered'
                WHEN marked.reply = stored.reply THEN 'amended'
                ELSE 'differs'
            END
        FROM marked LEFT JOIN stored USING (run, {RESPONSE_KEY});

        -- A response that came twice keeps the verdicts of both copies, once each. One that is stored already
        -- gains those that it lacks, but never a second verdict from a `source` grader.
        INSERT INTO verdict_plan
        SELECT number, own.run, own.first, if(lead.state IN ('same', 'amended'), lead.response_id, NULL),
            lead.state = 'same',
            (own.seq = own.first OR NOT own.failed)
            AND own.seq = min(own.seq) OVER (PARTITION BY own.first, new.digest, own.failed)
            AND lead.state <> 'answered' AND NOT (lead.state = 'same' AND implied) AND NOT EXISTS (
                FROM stored_verdicts old WHERE old.response_id = lead.response_id AND old.grader = new.grader
                AND (lead.state = 'same' OR (lead.state = 'amended' AND old.grader = 'review'))
                AND (old.digest = new.digest OR old.grader ^@ 'source')
            )
        FROM incoming_verdicts new JOIN plan own USING (seq) JOIN plan lead ON lead.seq = own.first;

        -- While its question and gold answer are the same, a reply also keeps the verdicts of other graders.
        INSERT INTO surviving SELECT run, seq, verdict_id, grader, correct, score, sure, set_aside FROM plan
        JOIN stored_verdicts old USING (response_id)
        WHERE state IN ('same', 'answered') OR state = 'amended' AND (grader = 'review' OR NOT (
            rebased OR grader ^@ 'source'
            OR EXISTS (FROM incoming_verdicts new WHERE new.seq = plan.seq AND new.grader = old.grader)
        ));

        -- A stored run keeps its primary grader, unless all of it is replaced.
        UPDATE batch SET extended = true, counting = former WHERE run_id IS NOT NULL
        AND (NOT {replace} OR run IN (SELECT run FROM stored ANTI JOIN plan USING (run, dataset)));

        CREATE OR REPLACE TEMP TABLE dropped AS SELECT run, response_id FROM stored
        SEMI JOIN plan USING (run, dataset) ANTI JOIN plan USING (response_id) WHERE {replace};

        CREATE OR REPLACE TEMP VIEW removed AS
        FROM dropped UNION ALL SELECT run, response_id FROM plan WHERE state IN ('retried', 'differs');
    """
