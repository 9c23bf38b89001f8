"""`leaderboard.rank`."""

from typing import Unpack

import pandas as pd

from leaderboard.actions.scope import open_scope
from leaderboard.analysis import board
from leaderboard.paths import Location
from leaderboard.view import Filters

INTERNAL = ["run_id", "place", "failed", "chance", "at_chance"]


def rank(*, db: Location | None = None, shared: bool = False, **filters: Unpack[Filters]) -> pd.DataFrame:
    """One row a run. With `shared`, only the questions that all the runs of a format have scored count."""
    return board.rank(open_scope(db, filters, shared=shared)).drop(columns=INTERNAL)
