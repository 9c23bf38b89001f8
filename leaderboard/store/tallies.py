"""A benchmark's counts as arrays of runs x questions: all that a board needs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leaderboard.records import IN_EFFECT, Counting
from leaderboard.store.database import Database, numbers_in
from leaderboard.store.rows import GRADERS, RUN_KEY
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
_OF_RESPONSES = ("responses", "options")  # the counts that do not depend on a grader
_ROWS_AT_ONCE = 200  # all of them at once take over a gigabyte at ten million results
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
            SELECT run_id, {RUN_KEY}, primary_grader, rules_version::DOUBLE AS rules_version,
                coalesce(graders, []) AS graders, settings
            FROM runs LEFT JOIN (
                SELECT run_id, min(if(grader = ?, rules_version, NULL)) AS rules_version, {GRADERS} AS graders
                FROM tallies GROUP BY run_id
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
        scales: dict[int, dict[str, str]] = {}
        # A run that the grader has never seen still has its responses, all of them unjudged.
        these = f"run_id IN {numbers_in(rows)}"
        found = connection.sql(
            f"""
            SELECT run_id, grader = $1 AS graded, scales, question_no, {", ".join(COUNTS)} FROM tallies
            WHERE {these} AND (
                grader = $1 OR grader = '' AND run_id NOT IN (SELECT run_id FROM tallies WHERE grader = $1)
            )
            """,
            params=[grader],
        ).to_arrow_reader(_ROWS_AT_ONCE)
        for batch in found:
            _fill(counts, batch, rows, columns)
            about = batch.select(["run_id", "graded", "scales"]).to_pylist()
            scales |= {row["run_id"]: dict(row["scales"]) for row in about if row["graded"] and row["scales"]}
    runs["scales"] = pd.Series([scales.get(run_id, {}) for run_id in rows], dtype=object)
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
        if (values := found[name].to_numpy()).any():
            tallies.counts[name] = _widened(tallies.counts[name], values)
        tallies.counts[name][rows, columns] = values
    return tallies


def _fill(counts: dict[str, Counts], batch: Any, rows: dict[int, int], columns: "pd.Index[int]") -> None:
    """Put an Arrow batch of rows of `tallies` into the matrices, each widened if its numbers need that."""
    lengths = np.diff(batch["question_no"].offsets)
    starts = np.repeat([rows[run_id] * len(columns) for run_id in batch["run_id"].to_pylist()], lengths)
    places = starts + columns.get_indexer(pd.Index(batch["question_no"].flatten().to_numpy()))
    graded = batch["graded"].to_numpy(zero_copy_only=False)
    for name in COUNTS:
        lists = batch[name]
        wanted = lists.is_valid().to_numpy(zero_copy_only=False) & (graded | (name in _OF_RESPONSES))
        values = (lists if wanted.all() else lists.filter(wanted)).flatten().to_numpy()
        if values.any():
            counts[name] = _widened(counts[name], values)
            np.put(counts[name], places if wanted.all() else places[np.repeat(wanted, lengths)], values)


def _widened(matrix: Counts, values: Counts) -> Counts:
    """The matrix, in a type that can hold these values too."""
    if values.dtype.kind == "f":
        return matrix.astype(float, copy=False)
    return matrix.astype(np.uint32, copy=False) if values.max() > np.iinfo(np.uint8).max else matrix
