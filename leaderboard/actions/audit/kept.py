"""Keep an audit's steps between audits, in the user's cache. The database is only read."""

import sys
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path

from leaderboard.actions.audit.evidence import stored_evidence
from leaderboard.actions.audit.shelf import Shelf
from leaderboard.auditing.keeping import Keeper, digest
from leaderboard.auditing.material import Evidence
from leaderboard.paths import cache_dir
from leaderboard.store.database import Database
from leaderboard.store.queries.run_stamps import run_stamps
from leaderboard.view import View


@contextmanager
def kept_evidence(db: Database, view: View) -> Iterator[Evidence]:
    """As `stored_evidence`, with the steps of earlier audits that no write has touched since."""
    revision = db.revision()
    evidence, stamps = stored_evidence(db, view), run_stamps(db, str(view.benchmark))
    path = cache_dir() / "audits" / digest((str(db.path), view.benchmark, view.grader))[:32]
    if db.revision() != revision:  # the runs and their stamps may not match
        yield evidence
        return
    runs = {run.id: run for run in evidence.runs}
    current: dict[int | None, str] = {at: digest((_code(), run.key, stamps[at])) for at, run in runs.items()}
    current[None] = digest((_code(), [(at, stamps[at].texts) for at in runs]))
    with closing(Shelf(path, current.values())) as shelf:  # an audit that is stopped goes on from there
        evidence.keeper = Keeper(current, runs, shelf, lambda: db.revision() == revision)
        yield evidence


@cache
def _code() -> str:
    """Changes with any code that can change a finding."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    libraries = [version(name) for name in ("duckdb", "numpy", "pandas", "rapidfuzz")]
    return digest((sys.version, libraries, [zlib.crc32(source.read_bytes()) for source in sources]))
