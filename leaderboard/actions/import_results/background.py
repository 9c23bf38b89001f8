"""A dashboard's imports and fetches. Each runs in a thread, which outlives the page that started it."""

import threading
from collections.abc import Callable
from typing import NamedTuple

from leaderboard.actions.audit.background import give_way
from leaderboard.actions.import_results.report import ImportReport
from leaderboard.errors import LeaderboardError
from leaderboard.records import Progress
from leaderboard.store.database import Database

Work = Callable[[Progress], ImportReport]

_imports: dict[Database, list["BackgroundImport"]] = {}
_registry = threading.Lock()
_working = threading.Lock()  # one at a time, so that each is checked against what the one before it stored


class Step(NamedTuple):
    """What a `Progress` was last told."""

    doing: str
    done: int = 0
    total: int | None = None


class BackgroundImport(threading.Thread):
    def __init__(self, subject: str, work: Work) -> None:
        super().__init__(target=self._do, args=(work,), name="import", daemon=False)
        self.subject = subject  # what it imports, as the user knows it
        self.step = Step("Waiting for an earlier import")
        self.outcome: ImportReport | str | None = None  # once it has ended: its report, or why it has none
        self.is_announced = False  # whether a page has said that it ended

    def _do(self, work: Work) -> None:
        try:
            with _working:
                self._advance("Starting", 0, None)
                self.outcome = work(self._advance)
        except LeaderboardError as error:
            self.outcome = error.message
        except Exception as error:
            self.outcome = f"It stopped with a {type(error).__name__}. The server's terminal has the details."
            raise

    def _advance(self, doing: str, done: int, total: int | None) -> None:
        give_way()
        self.step = Step(doing, done, total)


def start_import(db: Database, subject: str, work: Work) -> BackgroundImport:
    """Start an import, and forget those that have ended."""
    job = BackgroundImport(subject, work)
    with _registry:
        _imports[db] = [*(each for each in imports_of(db) if each.outcome is None), job]
    job.start()
    return job


def imports_of(db: Database) -> list[BackgroundImport]:
    """The latest imports, running or ended, with the oldest first."""
    return _imports.get(db, [])


def forget_import(db: Database, job: BackgroundImport) -> None:
    with _registry:
        _imports[db] = [each for each in imports_of(db) if each is not job]
