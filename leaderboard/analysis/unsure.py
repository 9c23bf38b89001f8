"""How many of the verdicts that the rules are unsure of would have to be overturned to change a result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from leaderboard.analysis import statistics
from leaderboard.analysis.paired import Pair
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.scores import Places
from leaderboard.analysis.statistics import TIE

# The shares of unsure verdicts that people overturned on two labelled sets: see docs/measurements.md.
REJECTIONS_OVERTURNED, ACCEPTANCES_OVERTURNED = (0.29, 0.41), (0.01, 0.05)


class Stake(NamedTuple):
    """A distance between two runs, and the unsure verdicts that it rests on. All are shares of full marks."""

    distance: float
    accepted: float  # by the run ahead
    rejected: float  # by the run behind

    @property
    def slack(self) -> float:
        """What is left of the distance if these verdicts are overturned as often as people overturned any."""
        return (
            self.distance
            - ACCEPTANCES_OVERTURNED[1] * self.accepted
            - REJECTIONS_OVERTURNED[1] * self.rejected
        )

    @property
    def is_within_reach(self) -> bool:
        return bool(self.accepted + self.rejected > TIE and self.slack <= TIE)


class Doubts(NamedTuple):
    unsure: int
    verdicts: int  # all that count
    leads: list[tuple[str, str, Stake]]  # in each format: the first model, its likeliest rival, and the lead


def doubts(scope: Scope, board: pd.DataFrame) -> Doubts:
    """Count the unsure verdicts in rows of `board.rank`, and weigh each lead against them."""
    unsure, ranked = int(board.unsure.sum()), board[board.place.notna()].sort_values("place")
    boards = [ranked[ranked.run_id.isin(each.runs.run_id)] for each in scope.boards] if unsure else []
    leads = [_lead(scope, rows) for rows in boards if len(rows) > 1]
    return Doubts(unsure, int((board.responses - board.unscored).sum()), leads)


def _lead(scope: Scope, ranked: pd.DataFrame) -> tuple[str, str, Stake]:
    score, accepted, rejected = _shares(scope, scope.rows_of(ranked.run_id))
    stakes = {row: Stake(score[0] - score[row], accepted[0], rejected[row]) for row in range(1, len(ranked))}
    rival = min(stakes, key=lambda row: (not stakes[row].is_within_reach, stakes[row].slack))
    return ranked.model.iloc[0], ranked.model.iloc[rival], stakes[rival]


def between(scope: Scope, pair: Pair, points: float) -> Stake:
    """The stake where the first run of a pair is `points` of 100 ahead of the second."""
    _, accepted, rejected = _shares(scope, pair)
    return Stake(points / 100, accepted[0], rejected[1])


def gap_range(scope: Scope, gaps: pd.DataFrame) -> tuple[float, float]:
    """The mean of these format gaps, if the open answers' unsure rejections or acceptances are overturned.

    Each end takes the highest rate at which people overturned such verdicts.
    """
    _, accepted, rejected = _shares(scope, scope.rows_of(gaps.open_run))
    low = gaps.gap - 100 * REJECTIONS_OVERTURNED[1] * rejected
    return low.mean(), (gaps.gap + 100 * ACCEPTANCES_OVERTURNED[1] * accepted).mean()


def _shares(scope: Scope, rows: Sequence[int] | Places) -> list[statistics.Floats]:
    """For these runs: the score, the part of it that is unsure, and the part of the rest that is."""
    scores, cells = scope.scores, np.ix_(np.array(rows), scope.counted)
    totals = scores.sums.total, *scores.unsure_shares
    return [statistics.mean(scores.sums.n[cells], total[cells], scope.average) for total in totals]
