"""Where one model stands."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from leaderboard.analysis.board import dataset_scores, rank, with_usage
from leaderboard.analysis.frames import for_lookup, where
from leaderboard.analysis.gap import gap
from leaderboard.analysis.scope import Scope, per_scope
from leaderboard.view import View


def standings(boards: Iterable[Scope], model: str) -> pd.DataFrame:
    """The model's runs, each ranked among the `rivals` on its `board`, which is a place in `boards`."""
    ranked = [_ranked(board, place) for place, board in enumerate(boards)]
    own = [where(rows, rows.model.to_numpy() == model) for rows in ranked]
    every = pd.concat(own, ignore_index=True) if own[1:] else own[0]
    return every.sort_values(["format", "accuracy"], ascending=False) if len(every) > 1 else every


@per_scope
def _ranked(board: Scope, place: int) -> pd.DataFrame:
    rows = with_usage(board, rank(board))
    return for_lookup(rows.assign(rivals=rows.place.count(), board=place))


def main_run(standings: pd.DataFrame, view: View) -> pd.Series:
    """The row of `standings` on the first board, or else the one that best fits the selected format and method."""
    if len(standings) == 1:
        return standings.iloc[0]
    fits = [
        (board == 0, format == view.format, method in (view.methods or ()))
        for board, format, method in zip(standings.board, standings.format, standings.method, strict=True)
    ]
    return standings.iloc[fits.index(max(fits))]


def gap_of(board: Scope, run: pd.Series) -> pd.DataFrame:
    """The row of `gap` for a run and its twin in the other format, if there is one."""
    gaps = gap(board.apart)
    return gaps[np.all([gaps[name].array == run[name] for name in ("model", "method", "label")], axis=0)]


def weakest_datasets(board: Scope, run: pd.Series) -> pd.DataFrame:
    """A run's datasets, the lowest score first, beside the mean of the `others` on the board."""
    scores = _beside_others(board)
    return where(scores, scores.run_id.to_numpy() == run["run_id"])


@per_scope
def _beside_others(board: Scope) -> pd.DataFrame:
    scores = dataset_scores(board)
    alike = scores.groupby("dataset").accuracy
    others = (alike.transform("sum") - scores.accuracy) / (alike.transform("count") - 1)
    scores = scores.assign(others=others, lead=scores.accuracy - others)
    return for_lookup(scores.sort_values(["run_id", "accuracy"]))
