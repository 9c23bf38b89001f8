"""What a user can do about findings: dismiss one, or overrule the verdicts that are wrong on their face."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from leaderboard.actions.correct.entries import signed
from leaderboard.auditing import dismissing
from leaderboard.auditing.findings import Finding
from leaderboard.auditing.report import Report
from leaderboard.errors import LeaderboardError
from leaderboard.records import REVIEW, Counting, Dismissal, Response, Verdict
from leaderboard.store import corrections, facts, reads, reviews
from leaderboard.store.database import Database
from leaderboard.store.verdicts import add_verdicts


def undismissed(db: Database, report: Report) -> Report:
    keys = frozenset(corrections.dismissals(db, report.benchmark))
    left_out = corrections.left_out(db, report.benchmark)
    return dismissing.without(report, keys, left_out) if keys or left_out else report


def dismiss(db: Database, benchmark: str, check: str, finding: Finding, author: str, reason: str) -> None:
    place = (finding.question.dataset, finding.question.question_id) if finding.question else ("", "")
    key = dismissing.key_of(check, finding)
    facts.save_facts(db, [Dismissal(benchmark, *place, key, finding.detail, False, **signed(author, reason))])


def restore(db: Database, benchmark: str, key: str, author: str) -> None:
    if (dismissal := corrections.dismissals(db, benchmark).get(key)) is None:
        raise LeaderboardError("this finding is no longer dismissed")
    facts.save_facts(db, [replace(dismissal, undone=True, **signed(author, "", undo=True))])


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
        if response.counted.correct is not None and not reviews.counting(reviews.standing(response.verdicts))
    ]


def overrule(db: Database, previewed: Sequence[tuple[Response, bool]], author: str, reason: str) -> None:
    """Store the previewed reversals, all or none. They share one time, by which `undo_overruling` finds them."""
    signature = signed(author, reason)
    now = reads.responses_by_id(db, [response.id or 0 for response, _ in previewed])
    if now != [response for response, _ in previewed]:
        raise LeaderboardError("some of these responses have changed since the preview; look at it again")
    add_verdicts(db, [(r.id or 0, Verdict(REVIEW, correct, **signature)) for r, correct in previewed])


def undo_overruling(db: Database, benchmark: str, time: str, author: str) -> int:
    """Take back the overrides of that moment that are still in effect. Returns their number."""
    found, signature = corrections.overrides(db, benchmark), signed(author, "", undo=True)
    found = found[found.time == time]
    signature["reason"] = "Undid the overrides that were made together."
    add_verdicts(db, [(int(at), Verdict(REVIEW, None, **signature)) for at in found.response_id])
    return len(found)
