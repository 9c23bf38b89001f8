"""`leaderboard.import_results`."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Literal

import pandas as pd

from leaderboard.actions.import_results.job import ImportSummary, importing
from leaderboard.actions.import_results.notes import condensed_failures
from leaderboard.errors import LeaderboardError, spelled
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
    scale: str | None = None,
    questions: Location | None = None,
    repeats: Literal["trials"] | None = None,
    wide: bool = False,
    replace: bool = False,
    yes: bool = False,
    dry_run: bool = False,
) -> pd.DataFrame:
    """One row for each run read. Raises if a file fails, once the others are stored.

    If replacing would delete reviews, nothing is stored unless `yes` is true.
    """
    options = ReadOptions(
        benchmark=benchmark,
        model=model,
        dataset=dataset,
        format=format,
        method=method,
        label=label,
        columns=columns or {},
        metric=metric,
        threshold=threshold,
        scale=scale,
        questions=questions,
        repeats=repeats,
        wide=wide,
    )
    with importing(Database(db), replace=replace) as job:
        job.read_paths([Path(path) for path in paths], options)
        job.check()
        if not dry_run:
            job.confirm(yes)
            job.store()
    return imported_runs(job.summary)


def imported_runs(summary: ImportSummary) -> pd.DataFrame:
    if summary.failed:
        raise LeaderboardError("; ".join(condensed_failures(summary.failed)))
    frame = pd.DataFrame({**key._asdict(), **asdict(run.changes)} for key, run in summary.runs.items())
    frame.attrs["notes"] = list(map(spelled, [*summary.warnings, *summary.notes]))
    return frame
