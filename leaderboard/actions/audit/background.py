"""A dashboard's audits, and the flags that they raise. Each runs once for a state of the data, in a thread."""

import threading
import time
from collections import OrderedDict
from typing import Literal, overload

from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.evidence import cached_evidence
from leaderboard.auditing.report import CHECKS, Flags, Report, run_checks
from leaderboard.store.database import Database
from leaderboard.view import View

_MOST_FINISHED = 4  # audits that stay in memory

_jobs: OrderedDict[tuple[Database, str, str | None], "Job"] = OrderedDict()
_registry = threading.Lock()
_working = threading.Lock()  # one audit at a time, which bounds the memory


class Job(threading.Thread):
    def __init__(self, db: Database, selection: View, revision: str) -> None:
        super().__init__(name="audit", daemon=False)
        self.revision, self.check = revision, next(iter(CHECKS))
        self._source = (db, selection)
        self._outcome: Report | Exception | None = None

    @property
    def done(self) -> bool:
        return self._outcome is not None

    @property
    def failed(self) -> bool:
        return isinstance(self._outcome, Exception)

    def run(self) -> None:
        try:
            with _working, cached_evidence(*self._source) as evidence:
                evidence.tick = give_way
                report = run_checks(evidence, self._starting)
            self._outcome = report
        except Exception as error:
            self._outcome = error

    def report(self) -> Report:
        """Wait for the audit and return its report, or raise what it raised."""
        self.join()
        if not isinstance(self._outcome, Report):
            raise self._outcome or RuntimeError("the audit was stopped")
        return self._outcome

    def _starting(self, check: str) -> None:
        self.check = check


def job_for(db: Database, benchmark: str, grader: str | None = None, *, retry: bool = False) -> Job:
    """The audit of the data as it stands, started if need be; or an older one that has yet to finish."""
    key, revision = (db, benchmark, grader), db.revision()
    with _registry:
        job = _jobs.get(key)
        if job is None or (job.done and job.revision != revision) or (retry and job.failed):
            job = _jobs[key] = Job(db, View(benchmark, grader=grader), revision)
            job.start()
        _jobs.move_to_end(key)
        for old in [key for key, each in _jobs.items() if each.done][:-_MOST_FINISHED]:
            del _jobs[old]
        return job


def current_report(db: Database, benchmark: str, grader: str | None = None) -> Report:
    """An audit that began no earlier than the latest write before this call."""
    revision = db.revision()
    job = job_for(db, benchmark, grader, retry=True)
    if job.revision != revision:
        job.join()
        job = job_for(db, benchmark, grader, retry=True)
    return job.report()


def give_way() -> None:
    """Let the pages' threads run, and stop when the program ends.

    Python waits for that, as the job is no daemon: one that is inside DuckDB at exit takes the process down.
    """
    if not threading.main_thread().is_alive():
        raise SystemExit
    time.sleep(0)


@overload
def flags(
    db: Database, benchmark: str, grader: str | None = None, *, wait: Literal[True] = True
) -> Flags: ...
@overload
def flags(db: Database, benchmark: str, grader: str | None = None, *, wait: bool) -> Flags | None: ...
def flags(db: Database, benchmark: str, grader: str | None = None, *, wait: bool = True) -> Flags | None:
    """The rows that the audit marks, and the questions that it offers to leave out.

    Without `wait`, None until the audit of the current data has finished in the background.
    """
    if wait:
        return undismissed(db, current_report(db, benchmark, grader)).flags
    job = job_for(db, benchmark, grader)
    return undismissed(db, job.report()).flags if job.done and not job.failed else None
