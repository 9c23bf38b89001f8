"""The leaderboard: one row a run, with its interval and the range of ranks that the evidence allows."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from leaderboard.actions.selection import filter_runs, resolve
from leaderboard.analysis import statistics
from leaderboard.analysis.scores import Places, Scores, scores_for
from leaderboard.analysis.statistics import Sums, ratio
from leaderboard.store.database import Database
from leaderboard.view import View

COMPLETE = 0.9
DATASET = "dataset:"
RUN_COLUMNS = ["run_id", "benchmark", "model", "method", "format", "label", "grader"]
_MEASURES = ["accuracy", "low", "high", "se", "rank_best", "rank_worst", "questions"]
_COUNTS = ["responses", "unscored", "no_answer", "truncated", "coverage", "place"]


def rank(db: Database, selection: View) -> pd.DataFrame:
    """Formats are ranked apart. Partial runs follow the complete ones, with no `place` and no rank."""
    selection = resolve(db, selection)
    boards = [_board(scores, rows, selection) for scores, rows in _formats(db, selection)]
    if not boards:
        return pd.DataFrame(columns=[*RUN_COLUMNS, *_MEASURES, *_COUNTS])
    return boards[0] if len(boards) == 1 else pd.concat(boards, ignore_index=True)


def dataset_scores(db: Database, selection: View) -> pd.DataFrame:
    """One row for each run and dataset that it has scored, excluded datasets included."""
    selection = resolve(db, selection)
    frames = []
    for scores, rows in _formats(db, selection):
        shown = scores.shown(selection)
        found = statistics.accuracy(
            Sums(*(s[np.ix_(rows, shown)].reshape(-1, 1) for s in scores.sums)), "micro"
        )
        frames.append(
            pd.DataFrame(
                {
                    "run_id": np.repeat(scores.runs.run_id.to_numpy()[rows], len(shown)),
                    "dataset": [scores.datasets[place] for place in shown] * len(rows),
                    "accuracy": 100 * found.value,
                    "low": 100 * found.low,
                    "high": 100 * found.high,
                    "questions": found.n.astype(int),
                }
            )[found.n > 0]
        )
    empty = pd.DataFrame(columns=["run_id", "dataset", "accuracy", "low", "high", "questions"])
    return pd.concat(frames or [empty], ignore_index=True)


def with_datasets(db: Database, selection: View, board: pd.DataFrame) -> pd.DataFrame:
    """Add a column `dataset:NAME` for each dataset."""
    wide = dataset_scores(db, selection).pivot(index="run_id", columns="dataset", values="accuracy")
    return board.join(wide.add_prefix(DATASET), on="run_id")


def _formats(db: Database, selection: View) -> Iterator[tuple[Scores, Places]]:
    scores = scores_for(db, selection)
    runs = filter_runs(scores.runs, selection)
    asked = scores.totals["responses"][np.ix_(runs.index.to_numpy(int), scores.shown(selection))].sum(1) > 0
    for format in ("mcq", "open"):
        rows = runs.index.to_numpy()[asked & (runs.format.to_numpy() == format)]
        if len(rows):
            yield (scores.only(scores.scored[rows].all(0)) if selection.shared else scores), rows


def _board(scores: Scores, rows: Places, selection: View) -> pd.DataFrame:
    counted = scores.counted(selection)
    cells = np.ix_(rows, counted)
    sums = Sums(*(values[cells] for values in scores.sums))
    found = statistics.accuracy(sums, selection.average)
    offered = scores.by_dataset(scores.scored[rows].max(0))[counted]
    asked = scores.by_dataset(scores.counts["responses"][rows].max(0) > 0)[counted]
    complete = (sums.n >= COMPLETE * offered - 1e-9).all(1) & (found.n > 0)
    totals = {name: values[cells].sum(1).astype(int) for name, values in scores.totals.items()}

    best, worst, place = np.full((3, len(rows)), np.nan)
    if complete.any():
        best[complete], worst[complete] = _rank_ranges(scores, rows[complete], counted, selection)
        rivals = found.value[complete]
        place[complete] = 1 + (rivals[None, :] > rivals[:, None] + 1e-12).sum(1)

    order = np.lexsort((-np.nan_to_num(found.value, nan=-1), ~complete))
    columns = {name: scores.runs[name].array[rows] for name in RUN_COLUMNS} | {
        "accuracy": 100 * found.value,
        "low": 100 * found.low,
        "high": 100 * found.high,
        "se": 100 * found.se,
        "rank_best": pd.array(best, "Int64"),
        "rank_worst": pd.array(worst, "Int64"),
        "questions": found.n.astype(int),
        "responses": totals["responses"],
        "unscored": totals["responses"] - totals["scored"],
        "no_answer": totals["no_answer"],
        "truncated": totals["truncated"],
        "coverage": 100 * ratio(found.n, asked.sum()),
        "place": pd.array(place, "Int64"),
    }
    return pd.DataFrame({name: values[order] for name, values in columns.items()})


def _rank_ranges(scores: Scores, rows: Places, counted: Places, selection: View) -> tuple[Places, Places]:
    upper = np.triu_indices(len(rows), 1)
    sums = Sums(*(values[upper] for values in scores.differences(rows, counted)))
    binary = scores.is_binary(rows, counted)
    lead, p = np.zeros((2, len(rows), len(rows)))
    lead[upper] = statistics.mean(sums.n, sums.total, selection.average)
    p[upper] = statistics.p_value(sums, selection.average, binary[upper[0]] & binary[upper[1]])
    return statistics.rank_ranges(lead - lead.T, p + p.T)
