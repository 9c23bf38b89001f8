"""The results that ship with Marksheet: small open models on small sets of questions."""

import threading
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import cache

import pandas as pd
import pyarrow.parquet as pq

from leaderboard.actions.import_results.job import ImportSummary, importing
from leaderboard.errors import LeaderboardError
from leaderboard.formats.options import ReadOptions
from leaderboard.paths import DATA_DIR
from leaderboard.store import facts, reads
from leaderboard.store.cache import per_revision
from leaderboard.store.database import Database

BENCHMARK = "starter"
LABELLED = "model-labelled"  # the grader of its open answers: the rules where they are sure, else a label
_FOLDER = DATA_DIR / "starter"
_FIGURES = [DATA_DIR / "published-figures.csv", DATA_DIR / "aliases.csv"]
_first_launch = threading.Lock()


def load(db: Database) -> ImportSummary:
    """The starter results, their models' details and the published figures."""
    paths = [*sorted(_FOLDER.glob("*.parquet")), _FOLDER / "models.csv", *_FIGURES]
    with importing(db) as job:
        job.read_paths(paths, ReadOptions())
        if failed := job.check().failed:
            raise LeaderboardError(failed[0])
        job.store()
        job.score_as_stored()
    return job.summary


def load_at_first_launch(
    db: Database, waiting: Callable[[], AbstractContextManager[object]] = nullcontext
) -> None:
    """Fill a database that does not exist yet. It is built aside, so an interrupted launch starts again."""
    if db.exists():
        return
    with waiting(), _first_launch:
        if not db.exists():
            db.create_from(load)


@per_revision()
def shipped_runs(db: Database) -> pd.DataFrame:
    """The stored runs that came from here. A user's own runs can share their benchmarks."""
    runs, renamed = reads.runs(db), facts.renames(db)
    keys = {(benchmark, renamed.get(model, model), *rest) for benchmark, model, *rest in _keys()}
    return runs.loc[[key in keys for key in reads.run_keys(runs)]]


@cache
def _keys() -> list[tuple[str, ...]]:
    tables = (pq.read_table(path, columns=reads.KEY_COLUMNS) for path in _FOLDER.glob("*.parquet"))
    rows = (row for table in tables for row in table.group_by(reads.KEY_COLUMNS).aggregate([]).to_pylist())
    return [tuple(row[name] or "" for name in reads.KEY_COLUMNS) for row in rows]
