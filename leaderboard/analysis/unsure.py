"""Whether the verdicts that the rules are unsure of could change a board's order."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.statistics import TIE


class Doubts(NamedTuple):
    unsure: int
    verdicts: int  # all that count
    has_rivals: bool  # whether there is an order to change
    places: list[int]  # of the runs whose order could change


def doubts(scope: Scope, board: pd.DataFrame) -> Doubts:
    """Count the unsure verdicts in rows of `board.rank`, and find the places that they could change."""
    unsure, ranked = int(board.unsure.sum()), board[board.place.notna()]
    rivals = [rows for each in scope.boards if len(rows := ranked[ranked.run_id.isin(each.runs.run_id)]) > 1]
    places = [place for rows in rivals if unsure for place in _could_move(scope, rows).place]
    return Doubts(unsure, int((board.responses - board.unscored).sum()), bool(rivals), places)


def _could_move(scope: Scope, ranked: pd.DataFrame) -> pd.DataFrame:
    """The rows of one format's board that could pass, or be passed by, another if unsure verdicts were overturned.

    It takes the worst case: all of one run's go against it, and all of the other's in its favour.
    """
    scores = scope.scores
    cells = np.ix_(np.array([scope.row_of(run_id) for run_id in ranked.run_id]), scope.counted)
    n, total = scores.sums.n[cells], scores.sums.total[cells]
    right, wrong = (shares[cells] for shares in scores.unsure_shares)
    floor, ceiling = (statistics.mean(n, each, scope.average) for each in (total - right, total + wrong))
    reaches = ceiling[:, None] > floor[None, :] + TIE
    crosses = reaches & reaches.T
    np.fill_diagonal(crosses, False)
    return ranked.iloc[np.flatnonzero(crosses.any(1))]
