"""A filter change on a board whose every result has tokens, seconds and a cost, against pandas.

The database holds generated tallies and no responses, so it is quick to make, and a filter has none to read.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from benchmarks import generated
from benchmarks.board_speed import pandas_board
from benchmarks.filter_race import DATASETS, race
from leaderboard.actions.scope import scope_of
from leaderboard.analysis import board
from leaderboard.analysis.usage import MEASURES
from leaderboard.store.database import Database
from leaderboard.store.rows import QUESTIONS_IN_ROW
from leaderboard.view import View

RUNS = 2 * generated.MODELS


def generated_rows(questions: int) -> pd.DataFrame:
    rng, size = np.random.default_rng(0), RUNS * questions
    run, question = np.divmod(np.arange(size, dtype=np.int32), questions)
    columns = {
        "model": pd.Categorical(run // 2),
        "format": pd.Categorical.from_codes(run % 2, pd.Index(["mcq", "open"])),
        "dataset": pd.Categorical.from_codes(question % len(DATASETS), pd.Index(DATASETS)),
        "question_id": pd.Categorical(question),
        "correct": (rng.random(size) < 0.3 + 0.002 * run).astype(float),
        **{name: rng.integers(1, 4000, size).astype(float) for name in MEASURES[:2]},
        **{name: rng.random(size) for name in MEASURES[2:]},
    }
    return pd.DataFrame(columns)


def store(db: Database, rows: pd.DataFrame, questions: int) -> None:
    def lists(values: object, size: int = questions) -> pa.Array:
        return pa.ListArray.from_arrays([*range(0, questions, size), questions], pa.array(values))

    numbers, ones, zeros = (lists(each) for each in (np.arange(questions), [1] * questions, [0] * questions))
    with db.writing() as connection:
        connection.execute(f"""
            INSERT INTO runs BY NAME SELECT range AS run_id, '{generated.BENCHMARK}' AS benchmark,
                printf('%03d', range // 2) AS model, ['mcq', 'open'][range % 2 + 1] AS format, '' AS method,
                '' AS label, 'source' AS primary_grader, '' AS origin, '{{}}' AS settings, '' AS imported
            FROM range({RUNS});
            INSERT INTO questions BY NAME SELECT range AS question_no, '{generated.BENCHMARK}' AS benchmark,
                'dataset-' || range % {len(DATASETS)} AS dataset, range AS question_id FROM range({questions});
            INSERT INTO question_keys SELECT range, range, range + 1, 0, 0, 0 FROM range({questions});
        """)
        columns = connection.execute("DESCRIBE tallies").fetchall()
    blank = {name: zeros for name, kind, *_ in columns if kind == "INTEGER[]"}
    blank |= {"question_no": numbers, "responses": ones, "scored": ones, "grader": [""], "partial": [0]}
    runs = [rows[run * questions :][:questions] for run in range(RUNS)]
    for first in range(0, RUNS, 20):
        with db.writing() as connection:
            for run in range(first, first + 20):
                connection.register(
                    "made", pa.table(blank | {"run_id": [run], "correct": lists(runs[run].correct)})
                )
                connection.execute("INSERT INTO tallies BY NAME FROM made")
    with db.writing() as connection:  # in one transaction, as a migration writes them
        for run, own in enumerate(runs):
            for name in MEASURES:
                used = {
                    "question_no": np.arange(questions),
                    "total": own[name],
                    "known": np.ones(questions, int),
                }
                connection.register(
                    "made", pa.table({key: lists(used[key], QUESTIONS_IN_ROW) for key in used})
                )
                connection.execute("INSERT INTO usage_tallies SELECT ?, ?, *, false FROM made", [run, name])


def report(questions: int, folder: Path) -> None:
    db, rows = Database(folder / f"{questions}.duckdb"), generated_rows(questions)
    store(db, rows, questions)

    def ours(datasets: list[str]) -> pd.DataFrame:
        scope = scope_of(db, View(generated.BENCHMARK, datasets, format="open"))
        return board.with_usage(scope, board.rank(scope)).sort_values("model")[MEASURES]

    def theirs(datasets: list[str]) -> pd.DataFrame:
        pandas_board(rows, datasets)
        return rows[(rows.format == "open") & rows.dataset.isin(datasets)].groupby("model")[MEASURES].mean()

    scope, start = scope_of(db, View(generated.BENCHMARK)), time.process_time()
    held = sum(
        part.nbytes for run in scope.spending().amounts.values() for parts in run.values() for part in parts
    )
    loading = time.process_time() - start
    print(f"{len(rows):,} generated results: usage loads in {loading:.1f} s, and takes {held / 1e6:.0f} MB")
    print(" ", race(ours, theirs, filters=3, tolerance=1e-6))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for questions in map(int, sys.argv[1:] or (generated.FULL,)):
            report(questions, Path(folder))


if __name__ == "__main__":
    main()
