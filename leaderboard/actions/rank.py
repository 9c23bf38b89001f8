"""`leaderboard.rank`."""

from typing import Unpack

import pandas as pd

from leaderboard.actions.scope import open_scope
from leaderboard.actions.tags import slicing_by
from leaderboard.analysis import board, slices, usage
from leaderboard.analysis.own_scale import with_means
from leaderboard.analysis.scope import Scope
from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.view import Filters

INTERNAL = ["run_id", "place", "beaten_by_first", "failed", "chance", "at_chance", "graded", *usage.INTERNAL]


def rank(
    *, db: Location | None = None, shared: bool = False, by: str | None = None, **filters: Unpack[Filters]
) -> pd.DataFrame:
    """One row a run. With `shared`, only the questions that all the runs of a format have scored count.

    `input_tokens`, `output_tokens`, `seconds` and `cost` (in US dollars) are means for one response, and missing
    where unknown. `cost_estimated` says whether the cost comes from a list price.

    With `by`, one row for each run and `value` of that `tag`, ranked among the rows of its value. It may also be
    `question_length` or `reply_length`.
    """
    return with_means(ranked(Database(db), open_scope(db, filters, shared=shared), by)).drop(columns=INTERNAL)


def ranked(db: Database, scope: Scope, by: str | None) -> pd.DataFrame:
    if by is None:
        return board.with_usage(scope, board.rank(scope))
    return slices.rank_by(scope, slicing_by(db, scope, by, list(scope.runs.index)), by)
