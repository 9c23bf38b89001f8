"""`leaderboard.rank`."""

from typing import Unpack, get_args

import pandas as pd

from leaderboard.actions import report_keys, trend
from leaderboard.actions.scope import open_scope
from leaderboard.actions.tags import slicing_by
from leaderboard.actions.trials import board_rates
from leaderboard.analysis import board, common_datasets, slices
from leaderboard.analysis.joining import asked_differently
from leaderboard.analysis.own_scale import with_means
from leaderboard.analysis.protocols import in_brief, unusual
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.trend import Axis
from leaderboard.errors import LeaderboardError, check_names, option
from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.view import RankFilters


def rank(
    *,
    db: Location | None = None,
    by: str | None = None,
    over: Axis | None = None,
    **filters: Unpack[RankFilters],
) -> pd.DataFrame:
    """Rank the runs, a row each. A model's runs on different datasets make one row.

    With `shared`, only the questions that all the runs of a format have scored count. `datasets_left_out` names
    those that too few runs have, and `asked_differently` those on which a row's method is not the usual one.
    `differences` says where its metric, judge, task version, shots or limit are not the other rows'.

    `input_tokens`, `output_tokens`, `seconds` and `cost` (in US dollars) are means for one response, and missing
    where unknown. `cost_estimated` says whether the cost comes from a list price.

    Where a run has trials, `pass_hat_k` gives pass^k for each k: how often all of k trials are right.

    With `by`, one row for each run and `value` of that `tag`, ranked among the rows of its value. It may also be
    `question_length` or `reply_length`.

    With `over`, which is "step" or "date", one row for each run and `dataset`, the earliest first. A run has
    `fallen` if it is significantly below an earlier one, and `first_fall` marks the first that has.
    """
    check_breakdown(by, over)
    scope = open_scope(db, filters, RankFilters, joined=True)
    if over:
        return with_means(trend.report(Database(db), common_datasets.boards(scope), over))[
            report_keys.rank_over(over)
        ]
    return with_means(ranked(Database(db), scope, by))[
        report_keys.RANK if by is None else report_keys.RANK_BY
    ]


def check_breakdown(by: str | None, over: str | None) -> None:
    check_names("axis", [over] if over else [], get_args(Axis))
    if by and over:
        raise LeaderboardError(
            f"choose one of {option('by')} and {option('over')}; {option('tag')} selects a slice"
        )


def _board(db: Database, scope: Scope) -> pd.DataFrame:
    rows, differences = board.with_usage(scope, board.rank(scope)), asked_differently(scope)
    left_out, odd = ", ".join(scope.rare), unusual(scope)
    rates = board_rates(db, scope)
    every = {
        scope.scores.runs.run_id[row]: dict(zip(own.k.tolist(), own.every.tolist(), strict=True))
        for row, own in rates.groupby("row")
    }
    return rows.assign(
        pass_hat_k=pd.Series(list(map(every.get, rows.run_id)), rows.index, object),
        differences=[in_brief(odd, run_id) for run_id in rows.run_id],
        asked_differently=[differences.get(run_id, "") for run_id in rows.run_id],
        datasets_left_out=left_out,
    )


def ranked(db: Database, scope: Scope, by: str | None) -> pd.DataFrame:
    boards = common_datasets.boards(scope)
    if by is None:
        found = [_board(db, each) for each in boards]
    else:
        found = [slices.rank_by(each, slicing_by(db, each, by, list(each.runs.index)), by) for each in boards]
    return pd.concat([rows for rows in found if len(rows)] or found[:1], ignore_index=True)
