"""Runs and whole responses."""

import json
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

import pandas as pd
from duckdb import DuckDBPyConnection

from leaderboard.records import IN_EFFECT, Counting, Response, RunKey
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database, among
from leaderboard.store.queries.trials import FOR_AGENT
from leaderboard.store.rows import (
    GRADERS,
    RESPONSE_COLUMNS,
    RUN_KEY,
    VERDICT_COLUMNS,
    response_from,
    verdict_from,
)
from leaderboard.store.verdicts import counted

KEY_COLUMNS = list(RunKey._fields)
_PAGE_BYTES = 24 << 20
# About what a response takes in memory, in bytes.
WEIGHT = "2000 + coalesce(transcript_bytes, 0) + " + " + ".join(
    f"coalesce(strlen({text}), 0)"
    for text in ("prompt", "response", "question", "steps", "examples", "verifier")
)


def runs(db: Database, benchmark: str | None = None) -> pd.DataFrame:
    """The stored runs: run_id, the key, primary_grader, origin, settings (JSON text), imported and graders (a list)."""
    return (_runs(db) if benchmark is None else _runs_of(db, benchmark)).copy(deep=False)


@per_revision()
def _runs_of(db: Database, benchmark: str) -> pd.DataFrame:
    return _runs(db)[_runs(db).benchmark == benchmark].reset_index(drop=True)


def run_keys(runs: pd.DataFrame) -> list[RunKey]:
    return [RunKey(*key) for key in runs[KEY_COLUMNS].to_numpy()]


@per_revision()
def _runs(db: Database) -> pd.DataFrame:
    return db.frame(f"""
        SELECT runs.*, coalesce(graders, []) AS graders
        FROM runs LEFT JOIN (SELECT run_id, {GRADERS} AS graders FROM tallies GROUP BY run_id) USING (run_id)
        ORDER BY {RUN_KEY}
    """)


@per_revision()
def benchmarks(db: Database) -> list[str]:
    return list(dict.fromkeys(_runs(db).benchmark))


@per_revision()
def datasets(db: Database, benchmark: str) -> list[str]:
    found = db.rows("SELECT DISTINCT dataset FROM questions WHERE benchmark = ? ORDER BY 1", [benchmark])
    return [dataset for (dataset,) in found]


def run_key(row: Any) -> RunKey:
    """The key in a row of `runs`, whether a Series or a tuple from `itertuples`."""
    return RunKey(*(getattr(row, name) for name in KEY_COLUMNS))


def asked(db: Database, run: RunKey) -> set[tuple[str, str, int]]:
    """The dataset, question id and trial of each of a stored run's responses."""
    query = f"""
        SELECT dataset, question_id, trial FROM responses
        WHERE run_id IN (SELECT run_id FROM runs WHERE ({RUN_KEY}) = (?, ?, ?, ?, ?))
    """
    return set(db.rows(query, list(run)))


@per_revision()
def response_counts(db: Database) -> dict[int, int]:
    return dict(db.rows("SELECT run_id, count(*) FROM responses GROUP BY run_id"))


@per_revision()
def with_partial_credit(db: Database) -> set[tuple[int, str]]:
    """Each run and grader that has a verdict with partial credit."""
    return set(db.rows("SELECT run_id, grader FROM tallies WHERE partial > 0"))


@per_revision()
def source_metrics(db: Database, benchmark: str) -> dict[tuple[str, str], set[str]]:
    """For each dataset and format, the metrics that logs gave scores by, where they gave several."""
    found = db.rows(
        """
        SELECT dataset, format, list(DISTINCT grader[8:]) FROM (
            SELECT format, grader, unnest(question_no) AS question_no, unnest(scored) AS scored
            FROM tallies JOIN runs USING (run_id)
            WHERE benchmark = ? AND grader ^@ 'source:' AND NOT suffix(grader, ':graded')
        ) JOIN questions USING (question_no) WHERE scored > 0 GROUP BY ALL
        """,
        [benchmark],
    )
    return {(dataset, format): set(names) for dataset, format, names in found}


def iter_responses(db: Database, run_id: int) -> Iterator[Response]:
    """A run's responses in the order stored, with all their verdicts. No lock is held while the caller works."""
    pages = db.rows(
        f"""
        SELECT min(response_id), max(response_id) FROM (
            SELECT response_id, sum({WEIGHT}) OVER (ORDER BY response_id) // ? AS page
            FROM responses WHERE run_id = ?
        ) GROUP BY page ORDER BY page
        """,
        [_PAGE_BYTES, int(run_id)],
    )
    for first, last in pages:
        yield from _responses(db, f"run_id = {int(run_id)} AND response_id BETWEEN {first} AND {last}")


def responses_by_id(db: Database, ids: Sequence[int], counting: Counting = IN_EFFECT) -> list[Response]:
    """Whole responses in the order asked for, without those that are gone.

    `counting` decides each one's `counted` verdict.
    """
    found = {r.id: r for r in _responses(db, among("response_id", ids), counting)}
    return [found[number] for number in ids if number in found]


def bare_responses(db: Database, ids: Sequence[int]) -> dict[int, Response]:
    """By id, without their verdicts and transcripts, which take as long again to read."""
    with db.reading() as connection:
        return _bare(connection, among("response_id", ids), IN_EFFECT)


def _bare(connection: DuckDBPyConnection, condition: str, counting: Counting) -> dict[int, Response]:
    stored = connection.execute(f"SELECT run_id, primary_grader, {RUN_KEY} FROM runs").fetchall()
    rows = connection.execute(
        f"SELECT response_id, run_id, published_gold, {FOR_AGENT}, {RESPONSE_COLUMNS} "
        f"FROM responses WHERE {condition}"
    ).fetchall()
    keys = {run_id: RunKey(*key) for run_id, _, *key in stored}
    graders = {run_id: counting.grader or primary for run_id, primary, *_ in stored}
    found = {}
    for response_id, run_id, published_gold, for_agent, *cells in sorted(rows):
        response = found[response_id] = response_from(cells, keys[run_id], response_id, published_gold)
        response.counted_grader, response.for_agent = graders[run_id], for_agent
    return found


def _responses(db: Database, condition: str, counting: Counting = IN_EFFECT) -> list[Response]:
    with db.reading() as connection:
        found = _bare(connection, condition, counting)
        verdicts = connection.execute(
            f"SELECT verdict_id, response_id, {VERDICT_COLUMNS} FROM verdict_log WHERE {condition}"
        ).fetchall()
        turns = connection.execute(
            f"SELECT response_id, turn, message FROM transcripts WHERE {condition}"
        ).fetchall()
        counts = dict(connection.execute(f"FROM {counted(condition, counting)}").fetchall())
    for response_id, own in groupby(sorted(turns), itemgetter(0)):
        found[response_id].transcript = [json.loads(message) for *_, message in own]
    for verdict_id, response_id, *cells in sorted(verdicts):
        response = found[response_id]
        if verdict_id == counts.get(response_id):
            response.counted_place = len(response.verdicts)
        response.verdicts.append(verdict_from(cells))
    return list(found.values())
