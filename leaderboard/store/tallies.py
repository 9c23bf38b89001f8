"""A benchmark's counts as arrays of runs x questions: all that a board needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from leaderboard.records import IN_EFFECT, Counting
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.rows import RUN_KEY
from leaderboard.store.verdicts import VERDICT_COUNTS, graded

COUNTS = (
    "responses",
    "options",
    "scored",
    "correct",
    "no_answer",
    "truncated",
    "error",
    "disputed",
    "unsure",
    "unsure_correct",
    "credit",
)
_ROWS_AT_ONCE = 50
Counts = NDArray[Any]  # whole numbers, but for `credit`: the sum of the partial scores


@dataclass(frozen=True, eq=False)
class Tallies:
    """Rows follow `runs` and columns follow `questions`, which is sorted by dataset."""

    runs: pd.DataFrame  # with `scales`, by dataset
    questions: pd.DataFrame  # question_no, dataset, question_id, stem_key
    counts: dict[str, Counts]


def load_tallies(db: Database, benchmark: str, counting: Counting = IN_EFFECT) -> Tallies:
    """The counts of a benchmark's ranked responses."""
    tallies = _stored(db, benchmark, counting.grader or "")
    return _as_published(db, tallies, counting) if counting.as_published else tallies


def _stored(db: Database, benchmark: str, grader: str) -> Tallies:
    """One grader's tallies. Those of the verdicts in effect are stored under the empty name."""
    with db.reading() as connection:
        runs = connection.execute(
            f"""
            SELECT run_id, {RUN_KEY}, primary_grader,
                rules_version::DOUBLE AS rules_version
            FROM runs LEFT JOIN (
                SELECT run_id, min(rules_version) AS rules_version FROM tallies WHERE grader = ? GROUP BY run_id
            ) USING (run_id)
            WHERE benchmark = ? ORDER BY {RUN_KEY}
            """,
            [grader, benchmark],
        ).df()
        questions = connection.execute(
            """
            SELECT question_no, dataset, q.question_id, stem_key FROM questions q
            JOIN (SELECT question_no, min(stem_key) AS stem_key FROM question_keys GROUP BY 1) USING (question_no)
            WHERE benchmark = ? ORDER BY dataset, question_no
            """,
            [benchmark],
        ).df()
        columns = pd.Index(questions.question_no)
        rows = {run_id: row for row, run_id in enumerate(runs.run_id)}
        counts: dict[str, Counts] = {name: np.zeros((len(runs), len(questions)), np.uint8) for name in COUNTS}
        cell_type = np.min_scalar_type(len(runs) * len(questions))
        # A run that the grader has never seen still has its responses, all of them unjudged.
        these = f"run_id IN {numbers_in(rows)}"
        chosen = connection.execute(
            f"SELECT run_id, max(grader) FROM tallies WHERE {these} AND grader IN ('', ?) GROUP BY 1 ORDER BY 1",
            [grader],
        ).fetchall()
        for name in {name for _, name in chosen}:
            wanted = numbers_in(run_id for run_id, found in chosen if found == name)
            cells: dict[int, Counts] = {}  # by row of the table: its places in the flattened matrix
            for batch, numbers in _lists(connection, "question_no", name, wanted):
                starts = np.repeat([rows[run_id] * len(columns) for run_id in batch.run_ids], batch.lengths)
                places = (starts + columns.get_indexer(pd.Index(numbers))).astype(cell_type)
                cells |= dict(
                    zip(batch.row_ids, np.split(places, np.cumsum(batch.lengths)[:-1]), strict=True)
                )
            for count in COUNTS if name == grader else COUNTS[:2]:
                for batch, values in _lists(connection, count, name, wanted):
                    if values.dtype.kind == "f":
                        counts[count] = counts[count].astype(float, copy=False)
                    elif values.max() > np.iinfo(counts[count].dtype).max:
                        counts[count] = counts[count].astype(np.uint32)
                    if values.any():
                        np.put(counts[count], np.concatenate([cells[at] for at in batch.row_ids]), values)
        query = f"SELECT run_id, any_value(scales) FROM tallies WHERE {these} AND grader = ? GROUP BY run_id"
        scales = dict(connection.execute(query, [grader]).fetchall())
    runs["scales"] = pd.Series([scales.get(run_id) or {} for run_id in rows], dtype=object)
    return Tallies(runs, questions, counts)


def _as_published(db: Database, tallies: Tallies, counting: Counting) -> Tallies:
    """Count again the few cells that a correction or a review has touched."""
    these = f"run_id IN {numbers_in(tallies.runs.run_id)}"
    touched = f"""response_id IN (
        SELECT response_id FROM responses SEMI JOIN (
            FROM responses WHERE response_id IN (
                SELECT response_id FROM verdict_log WHERE {these} AND (grader = 'review' OR corrected_gold IS NOT NULL)
            )
        ) USING (run_id, question_no)
    )"""
    ids = numbers_in(number for (number,) in db.rows(f"SELECT response_id FROM responses WHERE {touched}"))
    marks = graded(f"response_id IN {ids}", counting)
    found = db.frame(
        f"SELECT run_id, question_no, {VERDICT_COUNTS} FROM {marks} WHERE ranked GROUP BY ALL",
    )
    rows = pd.Index(tallies.runs.run_id).get_indexer(pd.Index(found.pop("run_id")))
    columns = pd.Index(tallies.questions.question_no).get_indexer(pd.Index(found.pop("question_no")))
    for name in found.columns:
        if name == "credit" and found.credit.any():
            tallies.counts[name] = tallies.counts[name].astype(float)
        elif len(found) and found[name].max() > np.iinfo(np.uint8).max and name != "credit":
            tallies.counts[name] = tallies.counts[name].astype(np.uint32)
        tallies.counts[name][rows, columns] = found[name]
    return tallies


class _Batch(NamedTuple):
    row_ids: list[int]
    run_ids: list[int]
    lengths: list[int]


def _lists(
    connection: DuckDBPyConnection, column: str, grader: str, run_ids: str
) -> Iterator[tuple[_Batch, Counts]]:
    """Some rows of the table, and their lists end to end.

    One column at a time: all of them at once take over a gigabyte at ten million results.
    """
    wanted = f"grader = ? AND run_id IN {run_ids} AND len({column}) > 0"
    query = f"SELECT rowid, run_id, len({column}), {column} FROM tallies WHERE {wanted}"
    for batch in connection.sql(query, params=[grader]).to_arrow_table().to_batches(_ROWS_AT_ONCE):
        *about, lists = batch.columns
        yield _Batch(*(each.to_pylist() for each in about)), lists.flatten().to_numpy()
