"""`leaderboard.sql`."""

import pandas as pd

from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.store.queries.user_sql import run_query


def sql(query: str, *, db: Location | None = None) -> pd.DataFrame:
    """Run one read-only query over the views `results`, `verdicts` and `parts`."""
    return run_query(Database(db), query)
