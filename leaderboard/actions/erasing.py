"""Delete what Marksheet's other files hold of data that leaves the database."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from leaderboard import scratch
from leaderboard.auditing.cache import cached_files
from leaderboard.errors import LeaderboardError
from leaderboard.models.journal import Journal
from leaderboard.records import RunKey
from leaderboard.store import facts, reads
from leaderboard.store.database import Database


@contextmanager
def erasing(benchmarks: Collection[str]) -> Iterator[None]:
    """Around a write that deletes from these benchmarks, delete their audits' caches and killed imports' files.

    It is done first, as a killed command cannot be repeated once its write is stored; and again
    afterwards, as an audit may have run meanwhile.
    """
    scratch.clear_abandoned()
    _delete(cached_files(benchmarks))
    yield
    _delete(cached_files(benchmarks))


def erase_journals(db: Database, removed: Collection[RunKey]) -> None:
    """Delete the journals of unfinished jobs that asked for these runs, or about their benchmarks' questions.

    That of another run stays, as its replies were paid for, unless none of its benchmark remains.
    """
    stored = set(reads.run_keys(reads.runs(db)))
    benchmarks, renames = {key.benchmark for key in removed}, facts.renames(db)
    emptied = benchmarks - {key.benchmark for key in stored.difference(removed)}
    in_any_format = {key._replace(format="mcq") for key in removed}  # one job asks in both

    def is_removed(key: RunKey) -> bool:
        if key.benchmark in (emptied if key.model else benchmarks):
            return True
        return key._replace(model=renames.get(key.model, key.model), format="mcq") in in_any_format

    _delete([path for path, about in Journal.of_jobs(db.path) if not about or any(map(is_removed, about))])


def _delete(files: list[Path]) -> None:
    for file in files:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise LeaderboardError(
                f"{file}: it may hold the text that is to be removed, and cannot be deleted ({error.strerror})"
            ) from None
