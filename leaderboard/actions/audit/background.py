"""A dashboard's audits: each runs once for a state of the data, in a thread, while the pages go on."""

import threading
import time
from collections import OrderedDict

from leaderboard.actions.audit.kept import kept_evidence
from leaderboard.auditing.report import CHECKS, Report, run_checks
from leaderboard.store.database import Database
from leaderboard.view import View

_MOST_KEPT = 4  # finished audits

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
            with _working, kept_evidence(*self._source) as evidence:
                evidence.tick = _give_way
                report = run_checks(evidence, self._starting)
            self._outcome = report
        except Exception as error:
            self._outcome = error

    def report(self) -> Report:
        """Waits for it, and raises what the audit raised."""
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
        for old in [key for key, each in _jobs.items() if each.done][:-_MOST_KEPT]:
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


def _give_way() -> None:
    """Let the pages' threads run, and stop when the program ends.

    Python waits for that, as the job is no daemon: one that is inside DuckDB at exit takes the process down.
    """
    if not threading.main_thread().is_alive():
        raise SystemExit
    time.sleep(0)
