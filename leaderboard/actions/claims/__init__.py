"""`leaderboard.claims`."""

from typing import Unpack

import pandas as pd

from leaderboard.actions import report_keys
from leaderboard.actions.claims import causes, leads, reproductions
from leaderboard.actions.claims.finder import Finder
from leaderboard.errors import LeaderboardError, option
from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.view import ClaimFilters, view_of


def claims(
    a: str | None = None, b: str | None = None, *, db: Location | None = None, **filters: Unpack[ClaimFilters]
) -> pd.DataFrame:
    """Set each reported figure beside its reproductions; or, given two models, check A's lead over B.

    Runs are counted as their benchmark defines, unless `average` or `unscored` is given.
    """
    finder = Finder(Database(db), view_of(filters, ClaimFilters))
    if a is not None and b is not None:
        return leads.leads(finder, a, b)[report_keys.LEADS]
    if a is not None or b is not None:
        raise LeaderboardError(f"{a or b}: name a second model to compare it with, or use {option('model')}")
    rows = causes.with_causes(finder.db, reproductions.claims(finder))
    return rows[report_keys.CLAIMS]
