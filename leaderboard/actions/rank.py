"""`leaderboard.rank`."""

from typing import Unpack

import pandas as pd

from leaderboard.actions.scope import open_scope
from leaderboard.analysis import board
from leaderboard.analysis.own_scale import with_means
from leaderboard.paths import Location
from leaderboard.view import Filters

INTERNAL = ["run_id", "place", "failed", "chance", "at_chance", "graded"]


def rank(*, db: Location | None = None, shared: bool = False, **filters: Unpack[Filters]) -> pd.DataFrame:
    """One row a run. With `shared`, only the questions that all the runs of a format have scored count."""
    return with_means(board.rank(open_scope(db, filters, shared=shared))).drop(columns=INTERNAL)
