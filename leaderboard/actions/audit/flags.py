"""What the audit tells the leaderboard: which rows to mark, and which questions to offer to leave out."""

from typing import Literal, overload

from leaderboard.actions.audit.acting import undismissed
from leaderboard.actions.audit.background import current_report, job_for
from leaderboard.auditing.report import Flags
from leaderboard.store.database import Database


@overload
def flags(
    db: Database, benchmark: str, grader: str | None = None, *, wait: Literal[True] = True
) -> Flags: ...
@overload
def flags(db: Database, benchmark: str, grader: str | None = None, *, wait: bool) -> Flags | None: ...
def flags(db: Database, benchmark: str, grader: str | None = None, *, wait: bool = True) -> Flags | None:
    """Without `wait`, None until the audit of the current data has finished in the background."""
    if wait:
        return undismissed(db, current_report(db, benchmark, grader)).flags
    job = job_for(db, benchmark, grader)
    return undismissed(db, job.report()).flags if job.done and not job.failed else None
