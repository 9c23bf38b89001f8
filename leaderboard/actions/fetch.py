"""List the catalogue, or download one entry and import it."""

from collections.abc import Callable
from pathlib import Path

import pandas as pd

from leaderboard.actions import starter
from leaderboard.actions.import_results import imported_runs
from leaderboard.actions.import_results.report import ImportReport, import_and_report
from leaderboard.errors import LeaderboardError, option
from leaderboard.formats.fetching import downloads
from leaderboard.formats.fetching.catalogue import CATALOGUE, STARTER, find_entry
from leaderboard.formats.options import ReadOptions
from leaderboard.paths import Location
from leaderboard.records import Progress
from leaderboard.store import reads
from leaderboard.store.database import Database

_LISTED = ("name", "benchmark", "about", "size", "licence", "citation", "caveats", "url", "commit")


def fetch(
    name: str | None = None,
    *,
    db: Location | None = None,
    source: Location | None = None,
    replace: bool = False,
    yes: bool = False,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Import published results, from `source` if given, and return a row a run. Without a name, list them."""
    if name is None:
        if source is not None:
            raise LeaderboardError(f"say what {source} is a copy of: {', '.join(CATALOGUE)}")
        return listing(Database(db))
    report = fetch_and_report(Database(db), name, source=source, replace=replace, yes=yes, progress=progress)
    return imported_runs(report.summary)


def listing(db: Database) -> pd.DataFrame:
    stored = reads.benchmarks(db)
    return pd.DataFrame(
        {column: getattr(entry, column) for column in _LISTED}
        | {"cached": downloads.cached(entry) is not None, "imported": entry.benchmark in stored}
        for entry in CATALOGUE.values()
    )


def fetch_and_report(
    db: Database,
    name: str,
    *,
    source: Location | None = None,
    replace: bool = False,
    yes: bool | Callable[[str], bool] = False,
    progress: Progress | None = None,
) -> ImportReport:
    """Download one entry and import it. A file that fails is listed in the summary; if all do, it raises."""
    entry = find_entry(name)
    if entry.name == STARTER:
        if source is not None or replace:
            raise LeaderboardError(
                f"the starter results ship with Marksheet; leave out {option('source')} and {option('replace')}"
            )
        return ImportReport(starter.load(db))
    copy = downloads.local_copy(entry, progress or (lambda *_: None)) if source is None else Path(source)
    report = import_and_report(
        db, [copy], ReadOptions(files=entry.files, replace=replace), yes=yes, progress=progress
    )
    if not report.summary.read:
        raise LeaderboardError(report.summary.failed[0])
    report.summary.failed += downloads.failures(copy)
    return report
