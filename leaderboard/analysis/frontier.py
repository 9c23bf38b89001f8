"""Score against what it takes: the Pareto frontier, and the least that gives the best run's score."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from leaderboard.analysis import paired
from leaderboard.analysis.board import COMPLETE
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import ALPHA, TIE
from leaderboard.analysis.usage import KNOWN

MEASURES = ("cost", "seconds", "output_tokens", "parameters")


@dataclass(frozen=True)
class Bargain:
    """The run that takes the least, of those that a paired test cannot tell from the best."""

    best: pd.Series
    run: pd.Series | None  # None if every run that has the measure is behind
    pair: pd.Series | None  # the best minus the run; None where they are the same


def measured(board: pd.DataFrame, measure: str) -> pd.DataFrame:
    """The ranked runs that have the measure for nearly all their responses, the least first, with `on_frontier`."""
    is_known = board[measure].notna() & (board.get(KNOWN + measure, 100) >= 100 * COMPLETE - TIE)
    rows = board[board.place.notna() & is_known].sort_values([measure, "accuracy"], ascending=[True, False])
    amount, score = rows[measure].to_numpy(float), rows.accuracy.to_numpy(float).round(9)
    no_worse = (amount <= amount[:, None]) & (score >= score[:, None])
    return rows.assign(on_frontier=~np.any(no_worse & ~no_worse.T, axis=1))


def bargain(scope: Scope, board: pd.DataFrame, measure: str) -> Bargain:
    """The test is Compare's. A correction for the number of runs would only let worse ones through."""
    best = board[board.place.notna()].iloc[0]
    for _, run in measured(board, measure).iterrows():
        if run.run_id == best.run_id:
            return Bargain(best, run, None)
        pair = paired.overall(scope, [(scope.row_of(best.run_id), scope.row_of(run.run_id))]).iloc[0]
        if pair.pairs and not pair.p_value <= ALPHA:
            return Bargain(best, run, pair)
    return Bargain(best, None, None)
