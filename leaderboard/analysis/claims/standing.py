"""Where runs that were measured here stand among a benchmark's published models. No rank spans the two."""

from dataclasses import dataclass

import pandas as pd

from leaderboard.analysis import board
from leaderboard.analysis.board import DATASET
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import places


@dataclass(frozen=True)
class Standing:
    """In both frames, `accuracy` is the mean of `datasets`. It is missing for a run that lacks one of them."""

    measured: pd.DataFrame  # rows of `board.rank`, with their datasets, and without their ranks
    published: pd.DataFrame  # rows of `boards.board`, the best first, each with its `place` among these alone
    datasets: list[str]
    lacking: list[str]  # the published datasets that no run has
    scope: Scope  # that of the measured figures


def standing(scope: Scope, run_ids: pd.Series, published: pd.DataFrame) -> Standing | None:
    """Set some open runs beside a published board, on the datasets of that board which they were asked."""
    scope = scope.apart.selecting(format="open", average="macro")
    run_ids = run_ids[run_ids.isin(scope.runs.run_id)]
    offered = [str(key).removeprefix(DATASET) for key in published if str(key).startswith(DATASET)]
    asked = scope.datasets_asked(scope.rows_of(run_ids))
    if not (datasets := [name for name in offered if name in asked]):
        return None
    scope, columns = scope.selecting(datasets=datasets), [DATASET + name for name in datasets]
    ranked = board.with_datasets(scope, board.rank(scope))
    measured = ranked[ranked.run_id.isin(run_ids)].drop(columns=["place", "rank_best", "rank_worst"])
    measured.loc[measured.reindex(columns=columns).isna().any(axis=1), ["accuracy", "low", "high"]] = None

    lacking = [name for name in offered if name not in asked]
    overall = published[columns].mean(axis=1, skipna=False) if lacking else published.overall
    rows = published.assign(benchmark=scope.benchmark, accuracy=overall).dropna(subset="accuracy")
    rows = rows.sort_values("accuracy", ascending=False).drop(columns=[DATASET + name for name in lacking])
    return Standing(
        measured, rows.assign(place=pd.array(list(places(rows.accuracy)), "Int64")), datasets, lacking, scope
    )
