"""What a user can do about findings: dismiss one, or overrule the verdicts that are wrong on their face."""

from collections.abc import Sequence

import pandas as pd

from leaderboard.actions.reviews import history, last_of, review
from leaderboard.actions.signing import explained
from leaderboard.auditing import dismissing
from leaderboard.auditing.findings import Finding
from leaderboard.auditing.report import Report
from leaderboard.changes import Dismissal, Log
from leaderboard.records import Counting, Response
from leaderboard.store import changes, corrections, facts, reads, reviews
from leaderboard.store.database import Database


def undismissed(db: Database, report: Report) -> Report:
    dismissals = tuple(facts.log(db, report.benchmark).standing(Dismissal))
    if not ((left_out := corrections.left_out(db, report.benchmark)) or dismissals):
        return report
    return dismissing.without(
        report, dismissals, tuple(facts.first_key(db, run.key) for run in report.runs), left_out
    )


def dismiss(
    db: Database,
    benchmark: str,
    check: str,
    finding: Finding,
    author: str,
    reason: str,
    seen: Log | None = None,
) -> bool:
    """Returns whether the dismissal is new. Raises if the finding or its questions have changed since `seen`."""
    first = {run.id: facts.first_key(db, run.key) for run in finding.runs}
    entry = dismissing.dismissal_of(benchmark, check, finding, first, explained(author, reason))
    with db.writing() as connection:
        log = changes.read(connection)[benchmark]
        seen = seen or log
        for asked in filter(None, (finding.question, finding.other)):
            log.require_seen(asked.number, seen.last(asked.number))
        return changes.record(connection, entry, seen.last(entry.target))


def wrong_verdicts(report: Report, findings: pd.DataFrame) -> list[Finding]:
    """Of these rows of `Report.findings`, those that show which way a verdict should have gone."""
    plain = findings[(findings.check == "judge_error") & (findings.severity == "high")]
    return [report.listed[place][1] for place in plain.index]


def reversals(db: Database, findings: Sequence[Finding], grader: str | None) -> list[tuple[Response, bool]]:
    """Each response with the verdict that it would get. One that a person has reviewed is left alone."""
    ids = dict.fromkeys(finding.response_id for finding in findings if finding.response_id is not None)
    return [
        (response, not response.counted.correct)
        for response in reads.responses_by_id(db, list(ids), Counting(grader))
        if response.counted.correct is not None
        and not reviews.counting(history(response).standing(reviews.Review))
    ]


def overrule(db: Database, previewed: Sequence[tuple[Response, bool]], author: str, reason: str) -> None:
    """Store the previewed reversals, all or none. They share one signature, and so are undone together."""
    signature = explained(author, reason)
    entries = [review(response.id or 0, correct, signature) for response, correct in previewed]
    seen = {response.id or 0: last_of(response)[1] for response, _ in previewed}
    reviews.record(db, entries, seen)
