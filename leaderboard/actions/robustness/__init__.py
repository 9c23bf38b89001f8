"""`leaderboard.robustness`."""

from typing import Unpack

import pandas as pd

from leaderboard.actions import report_keys
from leaderboard.actions.robustness.study import Study
from leaderboard.actions.scope import open_scope
from leaderboard.analysis.robustness.aspects import SCORED
from leaderboard.errors import LeaderboardError, option
from leaderboard.paths import Location
from leaderboard.store.database import Database
from leaderboard.view import Filters


def robustness(
    *,
    db: Location | None = None,
    by: str | None = None,
    tasks: bool = False,
    selection_bias: bool = False,
    **filters: Unpack[Filters],
) -> pd.DataFrame:
    """Measure each run's robustness score and its four aspects, beside chance. NaN means not measured.

    `by` puts one aspect or tag in place of the four. `tasks` lists each task's gap instead, and
    `selection_bias` each option label of the multiple-choice runs. `attrs["aspects"]` names what `by` can be.
    """
    study = Study(Database(db), open_scope(db, filters))
    frame = report(study, by, tasks=tasks, selection_bias=selection_bias)
    frame.attrs["aspects"] = [aspect.name for aspect in study.available]
    return frame


def report(study: Study, by: str | None, *, tasks: bool, selection_bias: bool) -> pd.DataFrame:
    if not selection_bias:
        wanted = SCORED if by is None else [study.named(by)]
        if tasks:
            return study.task_gaps(wanted)[report_keys.ROBUSTNESS_TASKS]
        return study.scores(wanted)[report_keys.robustness([each.name for each in SCORED if each in wanted])]
    if by or tasks:
        raise LeaderboardError(
            f"{option('selection_bias')} is a report of its own; leave out {option('by')} and {option('tasks')}"
        )
    runs = study.biases().to_dict("records")
    rows = [run | label for run in runs for label in run["bias"].labels.to_dict("records")]
    return pd.DataFrame(rows, columns=report_keys.SELECTION_BIAS)
