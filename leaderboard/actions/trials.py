"""What repeated trials say of some runs."""

from collections.abc import Sequence

import pandas as pd

from leaderboard.analysis.scope import Scope
from leaderboard.analysis.trials import own_rates, pass_rates
from leaderboard.store.database import Database
from leaderboard.store.queries.outcomes import runs_with_trials, trial_counts


def trial_rates(db: Database, scope: Scope, rows: Sequence[int]) -> pd.DataFrame:
    """`pass_rates` for those of these rows of the scores that have trials."""
    return pass_rates(scope, counts) if (counts := _counts(db, scope, rows)) else pd.DataFrame()


def board_rates(db: Database, scope: Scope) -> pd.DataFrame:
    """`own_rates` for a board's rows."""
    return own_rates(scope, _counts(db, scope, scope.rows().tolist()))


def _counts(db: Database, scope: Scope, rows: Sequence[int]) -> dict[int, pd.DataFrame]:
    return {
        row: pd.concat(
            [trial_counts(db, run_id, scope.view.counting) for run_id in run_ids], ignore_index=True
        )
        for row in rows
        if scope.scores.counts["responses"][row].max(initial=0) > 1  # which spares most boards a query
        and not runs_with_trials(db).isdisjoint(run_ids := scope.scores.run_ids(row))
    }
