"""Keep an audit's steps between audits, in the user's cache. The database is only read."""

import pickle
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path

from leaderboard.actions.audit.evidence import stored_evidence
from leaderboard.auditing.keeping import Keeper, Steps, digest
from leaderboard.auditing.material import Evidence
from leaderboard.paths import cache_dir
from leaderboard.store.database import Database
from leaderboard.store.queries.run_stamps import run_stamps
from leaderboard.view import View

_MOST_FILES = 32  # one for each database, benchmark and grader


@contextmanager
def kept_evidence(db: Database, view: View) -> Iterator[Evidence]:
    """As `stored_evidence`, with the steps of earlier audits that no write has touched since."""
    revision = db.revision()
    evidence, stamps = stored_evidence(db, view), run_stamps(db, str(view.benchmark))
    path = cache_dir() / "audits" / digest((str(db.path), view.benchmark, view.grader))[:32]
    if db.revision() != revision:  # the runs and their stamps may not match
        yield evidence
        return
    whole: dict[int | None, str] = {run.id: digest((run.key, stamps.get(run.id))) for run in evidence.runs}
    texts = digest([(run.id, run.key, run.id in stamps and stamps[run.id].texts) for run in evidence.runs])
    runs = {run.id: run for run in evidence.runs}
    evidence.keeper = Keeper(whole | {None: texts}, runs, _load(path), lambda: db.revision() == revision)
    try:
        yield evidence
    finally:  # an audit that was stopped goes on from here
        if evidence.keeper.changed:
            _save(path, evidence.keeper.steps)


def _load(path: Path) -> Steps:
    """Nothing, if the file is absent, damaged or from other code."""
    with suppress(OSError):
        heading, _, content = path.read_bytes().partition(b"\n")
        if heading == _heading(content):
            steps: Steps = pickle.loads(content)
            return steps
    return {}


def _save(path: Path, steps: Steps) -> None:
    """Where the cache cannot be written, the next audit starts afresh."""
    draft, content = path.with_name(uuid.uuid4().hex), pickle.dumps(steps)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft.write_bytes(b"\n".join([_heading(content), content]))
        draft.replace(path)
        for old in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_MOST_FILES]:
            old.unlink()


def _heading(content: bytes) -> bytes:
    return f"{_code()} {zlib.crc32(content)}".encode()


@cache
def _code() -> str:
    """Changes with any code that can change a finding."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    libraries = [version(name) for name in ("duckdb", "numpy", "pandas", "rapidfuzz")]
    return digest((sys.version, libraries, [zlib.crc32(source.read_bytes()) for source in sources]))
