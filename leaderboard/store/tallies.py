"""A benchmark's counts as arrays of runs x questions: all that a board needs."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from leaderboard.store.database import Database
from leaderboard.store.rows import RUN_KEY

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
Counts = NDArray[Any]  # whole numbers, but for `credit`: the sum of the partial scores


@dataclass(frozen=True, eq=False)
class Tallies:
    """Rows follow `runs` and columns follow `questions`, which is sorted by dataset."""

    runs: pd.DataFrame  # with `scales`, by dataset
    questions: pd.DataFrame  # question_no, dataset, question_id, stem_key
    counts: dict[str, Counts]


def load_tallies(db: Database, benchmark: str, grader: str | None) -> Tallies:
    """Counts of ranked responses, under one grader or (None) the verdicts in effect."""
    with db.reading() as connection:
        runs = connection.execute(
            f"""
            SELECT run_id, {RUN_KEY}, primary_grader,
                rules_version::DOUBLE AS rules_version
            FROM runs LEFT JOIN (SELECT run_id, rules_version FROM tallies WHERE grader = ?) USING (run_id)
            WHERE benchmark = ? ORDER BY {RUN_KEY}
            """,
            [grader or "", benchmark],
        ).df()
        questions = connection.execute(
            """
            SELECT question_no, dataset, q.question_id, min(stem_key) AS stem_key
            FROM questions q JOIN question_keys USING (question_no) WHERE benchmark = ?
            GROUP BY ALL ORDER BY dataset, question_no
            """,
            [benchmark],
        ).df()
        columns = pd.Index(questions.question_no)
        rows = {run_id: row for row, run_id in enumerate(runs.run_id)}
        counts: dict[str, Counts] = {name: np.zeros((len(runs), len(questions)), np.uint8) for name in COUNTS}
        # A run that the grader has never seen still has its responses, all of them unjudged.
        chosen = connection.execute(
            "SELECT run_id, max(grader) FROM tallies WHERE run_id IN ? AND grader IN ('', ?) GROUP BY 1 ORDER BY 1",
            [list(rows), grader or ""],
        ).fetchall()
        for name in {name for _, name in chosen}:
            wanted = [run_id for run_id, found in chosen if found == name]
            places = {
                run_id: columns.get_indexer(pd.Index(numbers)).astype(np.int32)
                for run_id, numbers in _lists(connection, "question_no", name, wanted)
            }
            for count in COUNTS if name == (grader or "") else COUNTS[:2]:
                for run_id, values in _lists(connection, count, name, wanted):
                    if values.dtype.kind == "f":
                        counts[count] = counts[count].astype(float, copy=False)
                    elif values.max() > np.iinfo(counts[count].dtype).max:
                        counts[count] = counts[count].astype(np.uint32)
                    counts[count][rows[run_id], places[run_id]] = values
        scales = dict(
            connection.execute(
                "SELECT run_id, scales FROM tallies WHERE run_id IN ? AND grader = ?",
                [list(rows), grader or ""],
            ).fetchall()
        )
    runs["scales"] = pd.Series([scales.get(run_id) or {} for run_id in rows], dtype=object)
    return Tallies(runs, questions, counts)


def _lists(
    connection: DuckDBPyConnection, column: str, grader: str, run_ids: list[int]
) -> Iterator[tuple[int, Counts]]:
    """One column at a time: all of them at once take over a gigabyte at ten million results."""
    query = f"SELECT run_id, {column} FROM tallies WHERE grader = ? AND run_id IN ? AND {column} IS NOT NULL"
    found = connection.sql(query, params=[grader, run_ids]).to_arrow_table()
    for run_id, values in zip(found["run_id"].to_pylist(), found[column], strict=True):
        yield run_id, values.values.to_numpy()
