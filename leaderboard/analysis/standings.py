"""Where one model stands."""

from collections.abc import Iterable

import pandas as pd

from leaderboard.analysis.board import dataset_scores, rank, with_usage
from leaderboard.analysis.scope import Scope
from leaderboard.view import View


def standings(boards: Iterable[Scope], model: str) -> pd.DataFrame:
    """The model's runs, each ranked among the `rivals` on its `board`, which is a place in `boards`."""
    ranked = [with_usage(scope, rank(scope)) for scope in boards]
    counted = [rows.assign(rivals=rows.place.count(), board=place) for place, rows in enumerate(ranked)]
    every = pd.concat(counted, ignore_index=True)
    return every[every.model == model].sort_values(["format", "accuracy"], ascending=False)


def main_run(standings: pd.DataFrame, view: View) -> pd.Series:
    """The row of `standings` on the first board, or else the one that best fits the selected format and method."""
    fit = (
        4 * (standings.board == 0)
        + 2 * (standings.format == view.format)
        + standings.method.isin(view.methods or ())
    )
    return standings.iloc[int(fit.to_numpy().argmax())]


def weakest_datasets(board: Scope, run: pd.Series) -> pd.DataFrame:
    """A run's datasets, the lowest score first, beside the mean of the `others` on the board."""
    scores = dataset_scores(board)
    own = scores.run_id == run["run_id"]
    others = scores[~own].groupby("dataset").accuracy.mean().rename("others")
    found: pd.DataFrame = scores[own].join(others, on="dataset")
    return found.assign(lead=found.accuracy - found.others).sort_values("accuracy", ignore_index=True)
