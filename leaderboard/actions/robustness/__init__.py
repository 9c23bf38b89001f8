"""The Python function behind `leaderboard robustness`."""

from typing import Unpack

import pandas as pd

from leaderboard.analysis.robustness import aspects, breakdown
from leaderboard.analysis.robustness import selection_bias as bias
from leaderboard.analysis.robustness.score import score_board
from leaderboard.errors import LeaderboardError
from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.view import Filters, view_of


def robustness(
    *,
    db: Location | None = None,
    by: str | None = None,
    tasks: bool = False,
    selection_bias: bool = False,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """One row a run: the score, its four aspects, and what chance alone would give. NaN is not measured.

    `by` puts one aspect or tag in place of the four. `tasks` lists each task's gap instead, and
    `selection_bias` each option label of the multiple-choice runs. `attrs["aspects"]` names what `by` can be.
    """
    database, selection = Database(db), view_of(filters)
    if selection_bias and (by or tasks):
        raise LeaderboardError("--selection-bias is a report of its own; leave out --by and --tasks")
    wanted = aspects.SCORED if by is None else [aspects.named(database, selection, by)]
    if selection_bias:
        runs = bias.summary(database, selection)
        overall = runs[["run_ids", "every_order", "some_order", "mean_order", "rotated"]]
        frame = bias.by_label(database, selection).merge(overall, on="run_ids")
    else:
        frame = (breakdown.task_gaps if tasks else score_board)(database, selection, wanted)
    frame = frame.drop(columns="run_ids")
    frame.attrs["aspects"] = [aspect.name for aspect in aspects.available(database, selection)]
    return frame
