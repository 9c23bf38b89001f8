"""`leaderboard.import_results`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import pandas as pd

from leaderboard.actions.import_results.job import ImportSummary, import_paths
from leaderboard.errors import LeaderboardError
from leaderboard.formats.base import ReadOptions
from leaderboard.paths import Location
from leaderboard.records import Format
from leaderboard.store.database import Database


def import_results(
    *paths: Location,
    db: Location | None = None,
    benchmark: str | None = None,
    model: str | None = None,
    dataset: str | None = None,
    format: Format | None = None,
    method: str | None = None,
    label: str | None = None,
    columns: Mapping[str, str] | None = None,
    metric: str | None = None,
    threshold: float | None = None,
    replace: bool = False,
    dry_run: bool = False,
) -> pd.DataFrame:
    """One row for each run read. Raises if a file fails, once the others are stored."""
    options = ReadOptions(benchmark, model, dataset, format, method, label, columns or {}, metric, threshold)
    summary = import_paths(
        Database(db), [Path(path) for path in paths], options, replace=replace, dry_run=dry_run
    )
    return imported_runs(summary)


def imported_runs(summary: ImportSummary) -> pd.DataFrame:
    if summary.failed:
        raise LeaderboardError("; ".join(summary.failed))
    frame = pd.DataFrame({**key._asdict(), **asdict(run.changes)} for key, run in summary.runs.items())
    frame.attrs["notes"] = summary.notes
    return frame
