"""Figures from 0 to 100, restated on each row's own scale."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from leaderboard.analysis.statistics import Floats
from leaderboard.scales import scale_of


def with_means(board: pd.DataFrame) -> pd.DataFrame:
    """Add `mean`, with its interval and standard error, to rows that have an `accuracy` and a `scale`."""
    worst, unit = _ends(board.scale.tolist())
    low, high = np.sort([worst + unit * board[end].to_numpy() for end in ("low", "high")], axis=0)
    mean = worst + unit * board.accuracy
    return board.assign(mean=mean, mean_low=low, mean_high=high, mean_se=abs(unit) * board.se)


def with_mean_differences(pairs: pd.DataFrame) -> pd.DataFrame:
    """Add both runs' means and their difference, on each pair's own scale.

    Where lower is better, the better run A has a negative `mean_difference`.
    """
    worst, unit = _ends(pairs.scale.tolist())
    low, high = np.sort([unit * pairs[end].to_numpy() for end in ("low", "high")], axis=0)
    return pairs.assign(
        mean_a=worst + unit * pairs.accuracy_a,
        mean_b=worst + unit * pairs.accuracy_b,
        mean_difference=unit * pairs.difference,
        mean_low=low,
        mean_high=high,
        mean_se=abs(unit) * pairs.se,
    )


def _ends(scales: Sequence[str]) -> tuple[Floats, Floats]:
    """Each scale's worst value, and what one point of 100 is worth on it."""
    found = list(map(scale_of, scales))
    return np.array([scale.worst for scale in found], float), np.array([scale.span / 100 for scale in found])
