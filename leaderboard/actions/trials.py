"""What repeated trials say of some runs."""

from collections.abc import Sequence

import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.trials import pass_rates
from leaderboard.store.database import Database
from leaderboard.store.queries.outcomes import runs_with_trials
from leaderboard.store.queries.trials import trial_counts


def trial_rates(db: Database, scope: Scope, rows: Sequence[int]) -> pd.DataFrame:
    """`pass_rates` for those of these rows of the scores that have trials."""
    run_ids = {row: int(scope.scores.runs.run_id[row]) for row in rows}
    counts = {
        row: trial_counts(db, run_id, scope.view.grader)
        for row, run_id in run_ids.items()
        if run_id in runs_with_trials(db)
    }
    return pass_rates(scope, counts) if counts else pd.DataFrame()
