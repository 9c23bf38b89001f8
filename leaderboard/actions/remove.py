"""`leaderboard.remove`."""

from typing import Unpack

import pandas as pd

from leaderboard.actions.erasing import erase_journals, erasing
from leaderboard.actions.selection import select_runs
from leaderboard.changes import Dismissal, OnQuestion
from leaderboard.errors import LeaderboardError, option
from leaderboard.paths import Location
from leaderboard.store import editing, facts, reads
from leaderboard.store.database import Database
from leaderboard.view import RunFilters, view_of


def remove(
    *, db: Location | None = None, dry_run: bool = False, **filters: Unpack[RunFilters]
) -> pd.DataFrame:
    """Delete whole runs, with their verdicts, and return their keys. Their text is erased from the disk."""
    view = view_of(filters, RunFilters)
    if not any(filters.values()):
        filter_names = ", ".join(map(option, ("benchmark", "model", "method", "format")))
        raise LeaderboardError(f"say which runs to remove, with {filter_names} or {option('label')}")
    database = Database(db)
    runs = select_runs(database, view)
    if runs.empty:
        raise LeaderboardError("no run matches all of these filters; `leaderboard rank` lists the runs")
    removed = runs[reads.KEY_COLUMNS].assign(responses=runs.run_id.map(reads.response_counts(database)))
    if not dry_run:
        remove_runs(database, runs.run_id.tolist())
    return removed


def changes_lost(db: Database, removed: pd.DataFrame) -> int:
    """The corrections and dismissals that go with the last runs of their benchmarks."""
    stored = reads.runs(db).benchmark.value_counts()
    emptied = [
        str(name) for name, runs in removed.benchmark.value_counts().items() if runs == stored[str(name)]
    ]
    return sum(
        len(facts.log(db, name).standing(kind)) for name in emptied for kind in (OnQuestion, Dismissal)
    )


def remove_runs(db: Database, run_ids: list[int]) -> None:
    """Delete runs, and leave their text in none of Marksheet's files."""
    runs = reads.runs(db)
    keys = reads.run_keys(runs[runs.run_id.isin(run_ids)])
    with erasing({key.benchmark for key in keys}):
        erase_journals(db, keys)
        editing.remove_runs(db, run_ids)
