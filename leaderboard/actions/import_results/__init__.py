"""`leaderboard.import_results`."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from io import IOBase
from itertools import chain, count
from os import PathLike
from pathlib import Path
from typing import Unpack, cast

import pandas as pd

from leaderboard.actions.import_results.job import ImportSummary, importing
from leaderboard.actions.import_results.notes import condensed_failures
from leaderboard.errors import LeaderboardError, check_keywords, spelled
from leaderboard.formats.files.memory_tables import MemoryTable, save_table
from leaderboard.formats.options import ImportOptions, ReadOptions
from leaderboard.paths import Location
from leaderboard.store.database import Database


def import_results(
    *paths: Location | MemoryTable | Iterable[Location | MemoryTable],
    db: Location | None = None,
    yes: bool = False,
    dry_run: bool = False,
    **options: Unpack[ImportOptions],
) -> pd.DataFrame:
    """Import files, folders, archives, pandas or Arrow tables, or lists of them, and return a row for each run read.

    The options are the flags of `leaderboard import`, with `columns={"gold": "solution"}` for `--map`.
    If a file fails, this raises once the others are stored. If replacing would delete reviews, nothing is
    stored unless `yes` is true.
    """
    check_keywords(options, ImportOptions)
    if not (given := list(_one_by_one(paths))):
        raise LeaderboardError("import_results got nothing to import; name a file, a folder or a table")
    with importing(Database(db), replace=options.get("replace", False)) as job:
        job.read_paths(list(_as_files(given, job.stage.folder)), cast(ReadOptions, options))
        job.check()
        if not dry_run:
            job.confirm(yes)
            job.store()
    return imported_runs(job.summary)


def _one_by_one(given: Iterable[object]) -> Iterator[Location | MemoryTable]:
    for each in given:
        if isinstance(each, str | PathLike | MemoryTable):
            yield each
        elif isinstance(each, Iterable) and not isinstance(each, Mapping | bytes | IOBase):
            yield from _one_by_one(each)
        else:
            raise LeaderboardError(
                f"import_results takes paths and tables, and got {type(each).__name__}; "
                "for records, pass pandas.DataFrame(records)"
            )


def _as_files(given: Iterable[Location | MemoryTable], scratch: Path) -> Iterator[Path]:
    names = chain(["table"], (f"table-{number}" for number in count(2)))
    for each in given:
        yield save_table(each, scratch / next(names)) if isinstance(each, MemoryTable) else Path(each)


def imported_runs(summary: ImportSummary) -> pd.DataFrame:
    """A row for each run, with the summary's notes in `attrs["notes"]`. Raises if a source failed."""
    if summary.failed:
        raise LeaderboardError("; ".join(condensed_failures(summary.failed)))
    frame = pd.DataFrame({**key._asdict(), **asdict(run.changes)} for key, run in summary.runs.items())
    frame.attrs["notes"] = list(map(spelled, [*summary.warnings, *summary.notes]))
    return frame
