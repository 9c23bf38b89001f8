"""Runs over time: their scores in order, with the falls and the changes of protocol."""

from itertools import pairwise

import pandas as pd

from leaderboard.actions.differences import Differences, differences_between
from leaderboard.analysis import trend
from leaderboard.analysis.scope import Scope
from leaderboard.analysis.trend import OVERALL, Axis
from leaderboard.errors import LeaderboardError, option
from leaderboard.store.database import Database
from leaderboard.text import count


def over_time(db: Database, scope: Scope, over: Axis) -> pd.DataFrame:
    """`trend.history`, with each run's `protocol_change` since the run before."""
    every = trend.series_of(scope, over)
    changes = {
        later: _in_brief(differences_between(db, scope, (int(earlier), int(later))))
        for series in every
        for earlier, later in pairwise(series.rows)
    }
    lines = trend.history(scope, every)
    return lines.assign(protocol_change=[changes.get(row, "") for row in lines.row])


def _in_brief(found: Differences) -> str:
    """Name what changed. The values are left to Compare, as one may be a prompt that a site must not show."""
    said = list(
        dict.fromkeys(f"new {each.setting.replace('_', ' ')}" for each in found.settings if each.is_known)
    )
    return "; ".join(said + ([count(found.prompts.changed, "new prompt")] if found.prompts else []))


def with_series(boards: list[Scope], over: Axis) -> list[Scope]:
    """Those of the boards on which some model has runs at several steps, or dates. Raises if there is none."""
    if found := [scope for scope in boards if trend.series_of(scope, over)]:
        return found
    raise LeaderboardError(
        f"{option('over')} {over}: no model here has runs at several {over}s; "
        f"import results that have a `{over}` column, under one model's name"
    )


def report(db: Database, boards: list[Scope], over: Axis) -> pd.DataFrame:
    """A row for each run and dataset. The run's overall score stands in columns of its own."""
    lines = pd.concat([over_time(db, scope, over) for scope in with_series(boards, over)], ignore_index=True)
    times = [
        time.isoformat() if over == "date" else int(time) if time % 1 == 0 else time for time in lines.time
    ]
    lines[over] = times
    lines["fallen_from"] = lines.earlier.map(dict(zip(lines.row, times, strict=True)))
    is_overall = lines.dataset == OVERALL
    overall = lines[is_overall].set_index("run_id")
    return (
        lines[~is_overall]
        .reset_index(drop=True)
        .assign(
            overall=lambda rows: rows.run_id.map(overall.accuracy),
            overall_fallen=lambda rows: rows.run_id.isin(overall.index[overall.fallen]),
        )
    )
