"""A filter change, against a pandas groupby and pivot over rows in memory, followed by the same tests."""

import sys

import numpy as np
import pandas as pd

from benchmarks import generated
from benchmarks.filter_race import race
from leaderboard.actions.scope import scope_of
from leaderboard.analysis import board, gap, statistics
from leaderboard.analysis.statistics import Floats, Sums
from leaderboard.store.database import Database
from leaderboard.view import View


def rows_in_memory(db: Database) -> pd.DataFrame:
    """Categories and floats, which is pandas at its fastest."""
    with db.reading() as connection:
        query = "SELECT model, format, dataset, question_id, correct::DOUBLE AS correct FROM results"
        rows: pd.DataFrame = connection.sql(query).to_arrow_table().to_pandas(strings_to_categorical=True)
    return rows


def pivoted(rows: pd.DataFrame, format: str, datasets: list[str]) -> list[Floats]:
    """For each dataset, questions x models."""
    chosen = rows[(rows.format == format) & rows.dataset.isin(datasets)]
    means = chosen.groupby(["dataset", "question_id", "model"], observed=True).correct.mean()
    wide = means.unstack("model")
    return [np.asarray(wide.loc[name], float) for name in datasets]


def sums_of(parts: list[Floats]) -> Sums:
    terms = [((~np.isnan(x)).sum(0), np.nansum(x, 0), np.nansum(x * x, 0)) for x in parts]
    return Sums.of(np.stack(column, -1) for column in zip(*terms, strict=True))


def pandas_board(rows: pd.DataFrame, datasets: list[str]) -> Floats:
    parts = pivoted(rows, "open", datasets)
    found, upper, grams = (
        statistics.accuracy(sums_of(parts), "macro"),
        np.triu_indices(parts[0].shape[1], 1),
        [],
    )
    for part in parts:
        x, present = np.nan_to_num(part), (~np.isnan(part)).astype(float)
        total, squares = x.T @ present, (x * x).T @ present
        grams.append(
            [m[upper] for m in (present.T @ present, total - total.T, squares + squares.T - 2 * x.T @ x)]
        )
    differences = Sums.of(np.stack(column, -1) for column in zip(*grams, strict=True))
    lead, p = np.zeros((2, len(found.value), len(found.value)))
    lead[upper] = statistics.mean(differences.n, differences.total, "macro")
    p[upper] = statistics.p_value(differences, "macro", True)
    best, worst = statistics.rank_ranges(statistics.decide_pairs(lead - lead.T, p + p.T))
    return np.sort([100 * found.low, best, worst])


def pandas_gap(rows: pd.DataFrame, datasets: list[str]) -> Floats:
    pairs = zip(pivoted(rows, "mcq", datasets), pivoted(rows, "open", datasets), strict=True)
    differences = sums_of([mcq - open for mcq, open in pairs])
    found = statistics.difference(differences, "macro")
    return np.sort([100 * found.low, statistics.p_value(differences, "macro", True)])


def our_board(db: Database, datasets: list[str]) -> Floats:
    found = board.rank(scope_of(db, View(generated.BENCHMARK, datasets, format="open")))
    return np.sort([found[name].to_numpy(float) for name in ("low", "rank_best", "rank_worst")])


def our_gap(db: Database, datasets: list[str]) -> Floats:
    found = gap.gap(scope_of(db, View(generated.BENCHMARK, datasets)))
    return np.sort([found[name].to_numpy(float) for name in ("low", "p_value")])


def report(questions: int) -> None:
    db = generated.database(questions)
    rows = rows_in_memory(db)
    print(f"{len(rows):,} generated results")
    print("  board:", race(lambda names: our_board(db, names), lambda names: pandas_board(rows, names)))
    print("  gap:  ", race(lambda names: our_gap(db, names), lambda names: pandas_gap(rows, names)))


def main() -> None:
    for questions in map(int, sys.argv[1:] or (generated.TENTH, generated.FULL)):
        report(questions)


if __name__ == "__main__":
    main()
